// From an item's number to its addresses. A machine header comes before this and every body.
#pragma once

#include "gpu/kernels/descriptors.hpp"
#include "gpu/kernels/word.hpp"

namespace pitchcopy::kernels {

// A CopyDescriptor and its parts, wherever they lie.
struct CopyView {
    const CopyDescriptor &desc;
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
PC_KERNEL_CODE void add_row_offsets(const CopyView &view, uint32_t (&row)[Depth],
                                    Offset (&dst)[Depth], Offset (&src)[Depth]) {
    const uint32_t rank = view.desc.rank;
    PC_ROLLED
    for (uint32_t number = 0; number < rank; ++number) {
        const Axis axis = view.axes[number];
        const bool outermost = number + 1 == rank && view.offsets == nullptr;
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
    if (view.offsets != nullptr) {
        PC_UNROLL
        for (uint32_t item = 0; item < Depth; ++item) {
            const Offsets copy = view.offsets[row[item]];
            dst[item] += static_cast<Offset>(copy.dst);
            src[item] += static_cast<Offset>(copy.src);
        }
    }
}

// An aligned word may hang over an end of the allocation, and is then read byte by byte.
PC_KERNEL_CODE bool is_readable(const CopyDescriptor &desc, uint64_t begin, uint64_t end) {
    return begin >= desc.readable_begin && end <= desc.readable_end;
}

} // namespace pitchcopy::kernels
