// From an item's number to its addresses. A machine header comes before this and every body.
#pragma once

#include "cuda/kernels/word.hpp"
#include "cuda/kernels/work.hpp"

namespace pitchcopy::kernels {

// A Work and its parts, wherever they lie.
struct Task {
    const Work &work;
    const Axis *axes;
    const Tile *tile;
    const Offsets *offsets; // or null
};

template <class Number>
PC_KERNEL_CODE Number least(Number left, Number right) {
    return left < right ? left : right;
}

// Leaves the quotient in `number`, and gives the remainder.
PC_KERNEL_CODE uint32_t divide(uint32_t &number, Divisor by) {
    const uint32_t quotient = (multiply_high(number, by.magic) + number) >> bit_width(by.value - 1);
    const uint32_t remainder = number - quotient * by.value;
    number = quotient;
    return remainder;
}

// Adds the offsets of `Depth` rows to `dst` and `src`. Axes are the outer loop, so that each is
// fetched once.
template <uint32_t Depth, class Offset>
PC_KERNEL_CODE void walk(const Task &task, uint32_t (&row)[Depth], Offset (&dst)[Depth],
                         Offset (&src)[Depth]) {
    const uint32_t rank = task.work.rank;
    PC_ROLLED
    for (uint32_t number = 0; number < rank; ++number) {
        const Axis axis = task.axes[number];
        const bool outermost = number + 1 == rank && task.offsets == nullptr;
        const auto step = [&](uint32_t item, uint32_t index) {
            dst[item] += static_cast<Offset>(index) * static_cast<Offset>(axis.dst);
            src[item] += static_cast<Offset>(index) * static_cast<Offset>(axis.src);
        };
        if (outermost) {
            PC_UNROLL
            for (uint32_t item = 0; item < Depth; ++item)
                step(item, row[item]);
        } else {
            PC_UNROLL
            for (uint32_t item = 0; item < Depth; ++item)
                step(item, divide(row[item], axis.extent));
        }
    }
    if (task.offsets != nullptr) {
        PC_UNROLL
        for (uint32_t item = 0; item < Depth; ++item) {
            const Offsets copy = task.offsets[row[item]];
            dst[item] += static_cast<Offset>(copy.dst);
            src[item] += static_cast<Offset>(copy.src);
        }
    }
}

// An aligned word may hang over an end of the allocation, and is then read byte by byte.
PC_KERNEL_CODE bool is_readable(const Work &work, uint64_t begin, uint64_t end) {
    return begin >= work.readable_begin && end <= work.readable_end;
}

} // namespace pitchcopy::kernels
