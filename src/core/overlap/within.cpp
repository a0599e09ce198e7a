// Overlap within one copy.
#include "core/overlap/shape.hpp"

namespace pitchcopy {
namespace {

using namespace overlap;

// Two rows collide if their indices differ by some d, not all zero, with |d . stride| less than a
// row. Take the last axis on which d is not zero: by symmetry d is positive there, and on each
// earlier axis d + most runs from 0 to 2 * most.
[[gnu::noinline]] Overlap rows_collide(const Transfer &transfer) {
    if (bytes_per_copy(transfer) - 1 > shape_of(transfer, transfer.dst).last)
        return Overlap::found;
    Budget budget;
    Sum earlier;
    uint64_t last = transfer.row_bytes - 1;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        const Term term{magnitude(transfer.dst.stride[axis]), transfer.extent[axis] - 1};
        if (term.most > 0 && term.step <= last) {
            Sum sum = earlier;
            sum.add({term.step, term.most - 1});
            const uint64_t high = last - term.step;
            const Overlap result =
                sum.reaches(minus_or_zero(high, 2 * (transfer.row_bytes - 1)), high, budget);
            if (result != Overlap::none)
                return result;
        }
        earlier.add({term.step, 2 * term.most});
        last += term.step * term.most;
    }
    return Overlap::none;
}

[[gnu::noinline]] Overlap sides_share_a_byte(const Transfer &transfer, uint64_t dst, uint64_t src) {
    Budget budget;
    return share_a_byte(shape_of(transfer, transfer.dst), dst, shape_of(transfer, transfer.src),
                        src, budget);
}

bool same_texels(const Transfer &transfer) {
    if (!is_array(transfer.dst) || !is_array(transfer.src) ||
        transfer.dst.address != transfer.src.address)
        return false;
    for (uint32_t axis = 0; axis < 3; ++axis)
        if (!meet(array_range(transfer, transfer.dst, axis),
                  array_range(transfer, transfer.src, axis)))
            return false;
    return true;
}

} // namespace

Overlap writes_twice(const Transfer &transfer) noexcept {
    if (is_array(transfer.dst))
        return Overlap::none;
    uint64_t covered = transfer.row_bytes;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        const uint64_t step = magnitude(transfer.dst.stride[axis]);
        if (step < covered && transfer.extent[axis] > 1)
            return rows_collide(transfer);
        covered += step * (transfer.extent[axis] - 1);
    }
    return Overlap::none;
}

Overlap reads_what_it_writes(const Transfer &transfer) noexcept {
    if (is_array(transfer.dst) || is_array(transfer.src))
        return same_texels(transfer) ? Overlap::found : Overlap::none;
    const Interval dst = range_of(transfer, transfer.dst);
    const Interval src = range_of(transfer, transfer.src);
    return meet(dst, src) ? sides_share_a_byte(transfer, dst.low, src.low) : Overlap::none;
}

Overlap touches(const Transfer &transfer, const Side &side, uint64_t offset, uint64_t address,
                uint64_t bytes) noexcept {
    const Interval unmoved = range_of(transfer, side);
    const Interval range{unmoved.low + offset, unmoved.high + offset};
    if (!meet(range, {address, address + bytes - 1}))
        return Overlap::none;
    Budget budget;
    return share_a_byte(shape_of(transfer, side), range.low, {bytes, bytes - 1, 0, {}}, address,
                        budget);
}

} // namespace pitchcopy
