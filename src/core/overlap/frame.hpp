// A Frame is a choice of four coordinates in which a strided region has a tight bounding box: its
// address, and its address modulo three lengths, such as the row pitch and the slice stride.
// Regions whose boxes are apart in any coordinate share no byte. Plain values, used by one search's
// thread.
#pragma once

#include "core/overlap/regions.hpp"

namespace pitchcopy::overlap {

constexpr size_t dimensions = 4;

// A modulus for each dimension. The first is `unbounded`, and 1 marks one that is not in use.
using Frame = std::array<uint64_t, dimensions>;

using Bounds = std::array<Interval, dimensions>;

struct Box {
    Bounds bounds;
    Region region;
};

inline bool touch(const Frame &frame, const Bounds &a, const Bounds &b) {
    for (size_t dimension = 0; dimension < dimensions; ++dimension)
        if (apart(a[dimension], b[dimension], frame[dimension]))
            return false;
    return true;
}

// Successive turns are spread evenly, yet in step with no period that the boxes may have.
inline const Box &probe(std::span<const Box> boxes, size_t turn) {
    const uint64_t fraction = static_cast<uint32_t>(turn * 0x9e3779b9U);
    return boxes[fraction * boxes.size() >> 32];
}

constexpr size_t sample_size = 12;

// Samples both sets, and picks the moduli, among their strides and those strides' common factors,
// that part most pairs. They descend. A poor choice costs time, never exactness.
Frame choose_frame(Search &search, std::span<const Box> a, std::span<const Box> b);

// Fills in the bounds.
void place(const Search &search, const Frame &frame, std::span<Box> boxes);

} // namespace pitchcopy::overlap
