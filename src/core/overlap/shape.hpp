// A Shape is the set of bytes that one side of a copy touches, whatever their order. This has the
// exact test of whether two shapes share a byte, and a cheap one that can only say that they do
// not. Plain values and pure functions, for any thread.
#pragma once

#include "core/overlap/sum.hpp"

namespace pitchcopy::overlap {

// Both ends are included, so that an interval may end at the last address.
struct Interval {
    uint64_t low, high;
};

inline bool meet(Interval a, Interval b) {
    return a.low <= b.high && b.low <= a.high;
}

inline Interval range_of(const Transfer &transfer, const Side &side) {
    const ByteRange bytes = byte_range(transfer, side);
    return {side.address + static_cast<uint64_t>(bytes.begin),
            side.address + static_cast<uint64_t>(bytes.end) - 1};
}

// What an array side touches along bytes (0), rows (1) or slices (2).
inline Interval array_range(const Transfer &transfer, const Side &side, uint32_t axis) {
    const uint64_t extent = axis == 0 ? transfer.row_bytes : transfer.extent[axis - 1];
    return {side.origin[axis], side.origin[axis] + extent - 1};
}

// Measured from its lowest byte, so flips and broadcasts are gone.
struct Shape {
    uint64_t row_bytes;
    uint64_t last; // the offset of the highest byte
    uint32_t rank;
    std::array<Term, PC_MAX_RANK> axes; // ascending, and longer than the row; then zeros

    bool operator==(const Shape &) const = default;
};

inline std::span<const Term> axes_of(const Shape &shape) {
    return {shape.axes.data(), shape.rank};
}

Shape shape_of(const Transfer &transfer, const Side &side) noexcept;

// The addresses are those of the lowest bytes.
Overlap share_a_byte(const Shape &a, uint64_t a_address, const Shape &b, uint64_t b_address,
                     Budget &budget) noexcept;

// The range of a shape's addresses modulo some length. Modulo the pitch, that is a tile's columns;
// modulo the slice stride, a box's rows. Regions whose projections are apart share no byte,
// whatever the modulus.
class Projection {
public:
    Projection() = default;
    Projection(const Shape &shape, uint64_t modulus) noexcept;

    // `low` is below the modulus. `high` passes it if the projection wraps round.
    [[nodiscard]] Interval at(uint64_t address) const {
        if (width_ >= modulus_ - 1)
            return {0, modulus_ - 1};
        const uint64_t start = address < modulus_ ? address : address % modulus_;
        const uint64_t low = start >= behind_ ? start - behind_ : start + modulus_ - behind_;
        return {low, low + width_};
    }

private:
    uint64_t modulus_ = 1, behind_ = 0, width_ = 0;
};

// For projections and their hulls. With `unbounded` as the modulus, for plain intervals.
constexpr uint64_t unbounded = UINT64_MAX;
inline bool apart(Interval a, Interval b, uint64_t modulus) {
    return (a.high < b.low && b.high - a.low < modulus) ||
           (b.high < a.low && a.high - b.low < modulus);
}

} // namespace pitchcopy::overlap
