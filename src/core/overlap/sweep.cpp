#include "core/overlap/sweep.hpp"

#include "core/overlap/boxes.hpp"
#include "core/overlap/sort.hpp"

#include <algorithm>

namespace pitchcopy::overlap {
namespace {

constexpr size_t few_to_compare = 3;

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
    sort_by_low(group);
    const auto boxes = make_scratch<Box>(group.size());
    for (size_t box = 0; box < group.size(); ++box)
        boxes[box].region = group[box].region;
    return search_linear_boxes(search, {boxes.get(), group.size()});
}

bool part(Search &search, std::span<Entry> entries, uint32_t strides_used) {
    sort_by_low(entries);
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

bool sweep(Search &search, std::span<Entry> entries) {
    return part(search, entries, 0);
}

} // namespace pitchcopy::overlap
