// The set of bytes that one side of a copy touches, whatever their order.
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
    const Reach bytes = reach(transfer, side);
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

// A shape seen modulo some length: modulo the pitch, a tile is its columns; modulo the slice
// stride, a box is its rows. Regions whose shadows are apart share no byte, whatever the modulus.
class Shadow {
public:
    Shadow() = default;
    Shadow(const Shape &shape, uint64_t modulus) noexcept;

    // `low` is below the modulus. `high` passes it if the shadow wraps round.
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

// For shadows and their hulls. With `unbounded` as the modulus, for plain intervals.
constexpr uint64_t unbounded = UINT64_MAX;
inline bool apart(Interval a, Interval b, uint64_t modulus) {
    return (a.high < b.low && b.high - a.low < modulus) ||
           (b.high < a.low && a.high - b.low < modulus);
}

} // namespace pitchcopy::overlap
