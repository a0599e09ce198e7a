// Sorts address ranges by where they begin. It reorders the caller's items, on the calling thread.
// An item is anything for which `low_of(item)` gives that address.
#pragma once

#include "core/huge_pages.hpp"
#include "core/overlap/shape.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace pitchcopy::overlap {

inline constexpr size_t few_to_sort = 24;
inline constexpr int most_radix_bits = 12; // the counters stay in the first-level cache

inline uint64_t low_of(const Interval &range) {
    return range.low;
}

// `to` may be the items' own place.
template <class Item>
void insertion_sort(std::span<Item> from, Item *to) {
    for (size_t next = 0; next < from.size(); ++next) {
        const Item item = from[next];
        size_t slot = next;
        for (; slot > 0 && low_of(to[slot - 1]) > low_of(item); --slot)
            to[slot] = to[slot - 1];
        to[slot] = item;
    }
}

// A radix sort from the highest bits in which the addresses differ, several times faster than
// std::sort on shuffled ones. `spare` has room for all the items.
template <class Item>
void radix_sort(std::span<Item> items, Item *spare) {
    uint64_t least = UINT64_MAX;
    uint64_t greatest = 0;
    for (const Item &item : items) {
        least = std::min(least, low_of(item));
        greatest = std::max(greatest, low_of(item));
    }
    if (least == greatest)
        return;
    const int bits = std::min(most_radix_bits, static_cast<int>(std::bit_width(items.size())));
    const int shift = std::max(0, static_cast<int>(std::bit_width(greatest - least)) - bits);
    std::vector<uint32_t> slots(((greatest - least) >> shift) + 1);
    for (const Item &item : items)
        ++slots[(low_of(item) - least) >> shift];
    uint32_t begin = 0;
    for (uint32_t &slot : slots)
        begin += std::exchange(slot, begin);
    for (const Item &item : items)
        spare[slots[(low_of(item) - least) >> shift]++] = item;

    begin = 0;
    for (const uint32_t end : slots) {
        if (end - begin > few_to_sort)
            radix_sort(std::span(spare + begin, end - begin), items.data());
        begin = end;
    }
    insertion_sort(std::span(spare, items.size()), items.data());
}

template <class Item>
void sort_by_low(std::span<Item> items) {
    if (std::ranges::is_sorted(items, {}, [](const Item &item) { return low_of(item); }))
        return;
    if (items.size() <= few_to_sort)
        insertion_sort(items, items.data());
    else
        radix_sort(items, make_scratch<Item>(items.size()).get());
}

} // namespace pitchcopy::overlap
