#include "core/overlap/shape.hpp"

namespace pitchcopy::overlap {

Shape shape_of(const Transfer &transfer, const Side &side) noexcept {
    std::array<Term, PC_MAX_RANK> sorted;
    uint32_t count = 0;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        const Term term{magnitude(side.stride[axis]), transfer.extent[axis] - 1};
        if (term.most == 0)
            continue;
        uint32_t slot = count++;
        for (; slot > 0 && sorted[slot - 1].step > term.step; --slot)
            sorted[slot] = sorted[slot - 1];
        sorted[slot] = term;
    }

    Shape shape{transfer.row_bytes, transfer.row_bytes - 1, 0, {}};
    for (const Term &term : std::span(sorted.data(), count)) {
        shape.last += term.step * term.most;
        if (term.step <= shape.row_bytes)
            shape.row_bytes += term.step * term.most;
        else
            shape.axes[shape.rank++] = term;
    }
    return shape;
}

// Counting a's bytes up from its lowest and b's down from its highest makes every term positive.
Overlap share_a_byte(const Shape &a, uint64_t a_address, const Shape &b, uint64_t b_address,
                     Budget &budget) noexcept {
    if (!meet({a_address, a_address + a.last}, {b_address, b_address + b.last}))
        return Overlap::none;
    Sum sum;
    for (const Term &term : axes_of(a))
        sum.add(term);
    for (const Term &term : axes_of(b))
        sum.add(term);
    const uint64_t distance = b_address + b.last - a_address;
    return sum.reaches(minus_or_zero(distance, a.row_bytes + b.row_bytes - 2), distance, budget);
}

Projection::Projection(const Shape &shape, uint64_t modulus) noexcept
    : modulus_(modulus), width_(shape.row_bytes - 1) {
    for (const Term &term : axes_of(shape)) {
        const uint64_t forward = term.step % modulus;
        const uint64_t backward = modulus - forward;
        if (backward < forward)
            behind_ += backward * term.most;
        else
            width_ += forward * term.most;
    }
    width_ += behind_;
}

} // namespace pitchcopy::overlap
