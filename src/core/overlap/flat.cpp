// Overlap among flat copies, where ranges that meet do share a byte. Only the bare ranges are
// sorted, to keep them small; the copies are looked up once a shared byte has been found.
#include "core/overlap/overlap.hpp"
#include "core/overlap/sort.hpp"

#include <algorithm>
#include <optional>

namespace pitchcopy {
namespace {

using namespace overlap;

constexpr Clash no_flat_clash{Overlap::none, PC_NO_INDEX, PC_NO_INDEX};

// What a copy does to a range. A copy onto itself only keeps one.
enum class Use { read, write, keep };

std::optional<Interval> range_used(const FlatCopy &copy, Use use) {
    if ((copy.dst == copy.src) != (use == Use::keep))
        return std::nullopt;
    const uint64_t address = use == Use::read ? copy.src : copy.dst;
    return Interval{address, address + copy.bytes - 1};
}

// Those that meet `bounds`, in `room`, which can hold one for each copy.
std::span<Interval> sorted_ranges(std::span<const FlatCopy> copies, Use use, Interval bounds,
                                  Interval *room) {
    size_t count = 0;
    for (const FlatCopy &copy : copies) {
        if (const std::optional<Interval> range = range_used(copy, use);
            range && meet(*range, bounds))
            room[count++] = *range;
    }
    sort_by_low(std::span(room, count));
    return {room, count};
}

std::optional<uint64_t> byte_written_twice(std::span<const Interval> writes) {
    const auto first = std::ranges::adjacent_find(writes, meet);
    return first != writes.end() ? std::optional(first[1].low) : std::nullopt;
}

// Both are sorted.
std::optional<uint64_t> byte_in_both(std::span<const Interval> writes,
                                     std::span<const Interval> others) {
    auto write = writes.begin();
    for (const Interval other : others) {
        while (write != writes.end() && write->high < other.low)
            ++write;
        if (write != writes.end() && write->low <= other.high)
            return std::max(write->low, other.low);
    }
    return std::nullopt;
}

// The first copy that uses the byte so. There is one.
const FlatCopy *first_user(std::span<const FlatCopy> copies, uint64_t byte, Use use) {
    return &*std::ranges::find_if(copies, [&](const FlatCopy &copy) {
        const std::optional<Interval> range = range_used(copy, use);
        return range && meet(*range, {byte, byte});
    });
}

// Between a copy that writes the byte, and one that makes `use` of it.
Clash clash_at(std::span<const FlatCopy> copies, std::optional<uint64_t> byte, Use use) {
    if (!byte)
        return no_flat_clash;
    const FlatCopy *writer = first_user(copies, *byte, Use::write);
    const auto through_writer = static_cast<size_t>(writer - copies.data()) + 1;
    const FlatCopy *other =
        first_user(use == Use::write ? copies.subspan(through_writer) : copies, *byte, use);
    return {Overlap::found, std::max(writer->index, other->index),
            std::min(writer->index, other->index)};
}

} // namespace

FlatClashes find_flat_clashes(std::span<const FlatCopy> copies) {
    Interval written{UINT64_MAX, 0}, read{UINT64_MAX, 0};
    bool writes_ascend = true, any_kept = false;
    for (const FlatCopy &copy : copies) {
        writes_ascend &= copy.dst > written.high;
        any_kept |= copy.dst == copy.src;
        written = {std::min(written.low, copy.dst),
                   std::max(written.high, copy.dst + copy.bytes - 1)};
        read = {std::min(read.low, copy.src), std::max(read.high, copy.src + copy.bytes - 1)};
    }
    const bool reads_matter = meet(written, read);
    if (writes_ascend && !reads_matter)
        return {no_flat_clash, no_flat_clash};

    const auto room = make_scratch<Interval>(copies.size() * (reads_matter ? 2 : 1));
    const std::span<Interval> writes = sorted_ranges(copies, Use::write, written, room.get());
    const auto clash_with = [&](Use use) {
        const std::span<Interval> others =
            sorted_ranges(copies, use, written, room.get() + copies.size());
        return clash_at(copies, byte_in_both(writes, others), use);
    };
    Clash twice = clash_at(copies, byte_written_twice(writes), Use::write);
    if (twice.overlap == Overlap::none && any_kept)
        twice = clash_with(Use::keep);
    if (twice.overlap != Overlap::none || !reads_matter)
        return {twice, no_flat_clash};
    return {no_flat_clash, clash_with(Use::read)};
}

} // namespace pitchcopy
