#include "core/overlap/sweep.hpp"

#include "core/overlap/boxes.hpp"
#include "core/overlap/scratch.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace pitchcopy::overlap {
namespace {

constexpr size_t few_to_sort = 24;
constexpr size_t few_to_compare = 3;
constexpr int most_radix_bits = 12; // the counters stay in the first-level cache

void insertion_sort(std::span<const Entry> from, Entry *to) {
    for (size_t next = 0; next < from.size(); ++next) {
        const Entry entry = from[next];
        size_t slot = next;
        for (; slot > 0 && to[slot - 1].key.low > entry.key.low; --slot)
            to[slot] = to[slot - 1];
        to[slot] = entry;
    }
}

// A radix sort from the highest bits in which the keys differ, several times faster than
// std::sort on shuffled addresses. `spare` has room for all the entries.
void radix_sort(std::span<Entry> entries, Entry *spare) {
    uint64_t least = UINT64_MAX;
    uint64_t greatest = 0;
    for (const Entry &entry : entries) {
        least = std::min(least, entry.key.low);
        greatest = std::max(greatest, entry.key.low);
    }
    if (least == greatest)
        return;
    const int bits = std::min(most_radix_bits, static_cast<int>(std::bit_width(entries.size())));
    const int shift = std::max(0, static_cast<int>(std::bit_width(greatest - least)) - bits);
    std::vector<uint32_t> slots(((greatest - least) >> shift) + 1);
    for (const Entry &entry : entries)
        ++slots[(entry.key.low - least) >> shift];
    uint32_t begin = 0;
    for (uint32_t &slot : slots)
        begin += std::exchange(slot, begin);
    for (const Entry &entry : entries)
        spare[slots[(entry.key.low - least) >> shift]++] = entry;

    begin = 0;
    for (const uint32_t end : slots) {
        if (end - begin > few_to_sort)
            radix_sort({spare + begin, end - begin}, entries.data());
        begin = end;
    }
    insertion_sort({spare, entries.size()}, entries.data());
}

// False if a projection wraps round, and so may join the last group to the first.
bool key_by_projection(const Search &search, std::span<Entry> entries, uint64_t modulus) {
    uint64_t origin = UINT64_MAX;
    for (const Entry &entry : entries)
        origin = std::min(origin, entry.region.address);
    Projector project(search, modulus, origin);
    for (Entry &entry : entries) {
        entry.key = project(entry.region);
        if (entry.key.high >= modulus)
            return false;
    }
    return true;
}

bool part(Search &search, std::span<Entry> entries, uint32_t strides_used);

bool search_group(Search &search, std::span<Entry> group, uint32_t strides_used) {
    if (group.size() <= few_to_compare) {
        for (size_t later = 1; later < group.size(); ++later)
            for (const Entry &earlier : group.first(later))
                if (compare_exactly(search, earlier.region, group[later].region))
                    return true;
        return false;
    }
    const Shape &shape = search.shapes[group.front().region.shape];
    if (strides_used < shape.rank &&
        key_by_projection(search, group, shape.axes[shape.rank - 1 - strides_used].step))
        return part(search, group, strides_used + 1);

    for (Entry &entry : group)
        entry.key = range_of(search, entry.region);
    sort_by_key(group);
    const auto boxes = make_scratch<Box>(group.size());
    for (size_t box = 0; box < group.size(); ++box)
        boxes[box].region = group[box].region;
    return search_linear_boxes(search, {boxes.get(), group.size()});
}

bool part(Search &search, std::span<Entry> entries, uint32_t strides_used) {
    sort_by_key(entries);
    for (size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
        uint64_t high = entries[begin].key.high;
        uint32_t writes = entries[begin].region.writes;
        for (end = begin + 1; end < entries.size() && entries[end].key.low <= high; ++end) {
            high = std::max(high, entries[end].key.high);
            writes |= entries[end].region.writes;
        }
        if (end - begin > 1 && writes != 0 &&
            search_group(search, entries.subspan(begin, end - begin), strides_used))
            return true;
    }
    return false;
}

} // namespace

void sort_by_key(std::span<Entry> entries) {
    const auto before = [](const Entry &a, const Entry &b) { return a.key.low < b.key.low; };
    if (std::is_sorted(entries.begin(), entries.end(), before))
        return;
    if (entries.size() <= few_to_sort)
        insertion_sort(entries, entries.data());
    else
        radix_sort(entries, make_scratch<Entry>(entries.size()).get());
}

bool sweep(Search &search, std::span<Entry> entries) {
    return part(search, entries, 0);
}

} // namespace pitchcopy::overlap
