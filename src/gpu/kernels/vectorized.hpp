// Rows whose sides are aligned alike: an item is one word of the widest size that fits.
#pragma once

#include "gpu/kernels/addressing.hpp"

namespace pitchcopy::kernels {

template <uint32_t Unit, uint32_t Depth, class Offset>
PC_KERNEL_CODE void copy_vectorized(const CopyView &view, uint32_t task) {
    each_thread([&](uint32_t thread) {
        const CopyDescriptor &desc = view.desc;
        const uint32_t first = task * (block_threads * Depth) + thread;
        const uint32_t items = desc.items;
        if (first >= items)
            return;

        // Items past the end repeat the last, so that no load waits behind a branch.
        uint32_t row[Depth];
        Offset dst[Depth], src[Depth];
        PC_UNROLL
        for (uint32_t item = 0; item < Depth; ++item) {
            row[item] = least(first + item * block_threads, items - 1);
            // NOLINTNEXTLINE(bugprone-misplaced-widening-cast): row_bytes has 32 bits
            dst[item] = src[item] = static_cast<Offset>(divide(row[item], desc.per_row) * Unit);
        }
        add_row_offsets(view, row, dst, src);

        const uint64_t dst_base = desc.dst;
        Word<Unit> value[Depth];
        PC_UNROLL
        for (uint32_t item = 0; item < Depth; ++item)
            value[item] = load<Unit>(desc.src + src[item]);
        PC_UNROLL
        for (uint32_t item = 0; item < Depth; ++item) {
            if (first + item * block_threads < items)
                store<Unit>(dst_base + dst[item], value[item]);
        }
    });
}

} // namespace pitchcopy::kernels
