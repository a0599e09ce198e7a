// Overlap among flat copies, where ranges that meet do share a byte.
#include "core/overlap/scratch.hpp"
#include "core/overlap/sweep.hpp"

#include <algorithm>

namespace pitchcopy {
namespace {

using namespace overlap;

constexpr Clash no_flat_clash{Overlap::none, PC_NO_INDEX, PC_NO_INDEX};

// What a copy does to a range; kept in Region::shape, which a flat range has no other use for.
enum Use : uint32_t { range_read, range_written, range_kept, use_count };

Entry entry_for(const FlatCopy &copy, uint64_t address, Use use) {
    return {{address, address + copy.bytes - 1},
            {address, use, static_cast<uint32_t>(copy.index) & INT32_MAX, use == range_written}};
}

// `earlier` may be null, and does not begin after `entry`.
void note_if_meeting(Clash &clash, const Entry *earlier, const Entry &entry) {
    if (earlier == nullptr || earlier->key.high < entry.key.low || clash.overlap != Overlap::none)
        return;
    const uint64_t one = earlier->region.index, other = entry.region.index;
    clash = {Overlap::found, std::max(one, other), std::min(one, other)};
}

FlatClashes scan_sorted(std::span<const Entry> entries) {
    FlatClashes found{no_flat_clash, no_flat_clash};
    std::array<const Entry *, use_count> furthest{}; // of each use, the range that ends last
    uint64_t high = 0;
    for (const Entry &entry : entries) {
        const uint32_t use = entry.region.shape;
        if (entry.key.low <= high) {
            note_if_meeting(use == range_read ? found.read_and_written : found.written_twice,
                            furthest[range_written], entry);
            if (use == range_written) {
                note_if_meeting(found.written_twice, furthest[range_kept], entry);
                note_if_meeting(found.read_and_written, furthest[range_read], entry);
            }
            if (furthest[use] != nullptr && furthest[use]->key.high >= entry.key.high)
                continue;
        }
        furthest[use] = &entry;
        high = std::max(high, entry.key.high);
    }
    return found;
}

} // namespace

FlatClashes find_flat_clashes(std::span<const FlatCopy> copies) {
    Interval written{UINT64_MAX, 0}, read{UINT64_MAX, 0};
    bool writes_ascend = true;
    for (const FlatCopy &copy : copies) {
        writes_ascend &= copy.dst > written.high;
        written = {std::min(written.low, copy.dst),
                   std::max(written.high, copy.dst + copy.bytes - 1)};
        read = {std::min(read.low, copy.src), std::max(read.high, copy.src + copy.bytes - 1)};
    }
    const bool reads_matter = meet(written, read);
    if (writes_ascend && !reads_matter)
        return {no_flat_clash, no_flat_clash};

    const auto entries = make_scratch<Entry>(copies.size() * (reads_matter ? 2 : 1));
    size_t count = 0;
    for (const FlatCopy &copy : copies) {
        const bool kept = copy.dst == copy.src;
        entries[count++] = entry_for(copy, copy.dst, kept ? range_kept : range_written);
        if (reads_matter && !kept)
            entries[count++] = entry_for(copy, copy.src, range_read);
    }
    sort_by_key({entries.get(), count});
    return scan_sorted({entries.get(), count});
}

} // namespace pitchcopy
