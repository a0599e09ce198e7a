// The indexed body: gathers and scatters whose indices are in device memory. An item is one word of
// one block of one buffer. Each thread reads and checks its own items' indices, so no value can
// lead outside the blocks that the host has checked.
#pragma once

#include "core/index_rules.hpp"
#include "gpu/kernels/addressing.hpp"

namespace pitchcopy::kernels {

PC_KERNEL_CODE int64_t load_signed(uint64_t address, uint32_t size) {
    return size == 4 ? int64_t{static_cast<int32_t>(load<4>(address))}
                     : static_cast<int64_t>(load<8>(address));
}

// This launch's pairs, less those past a count in device memory.
PC_KERNEL_CODE uint32_t pairs_to_copy(const IndexedCopy &copy) {
    if (copy.count_address == 0)
        return copy.pairs;
    const int64_t count = load_signed(copy.count_address, copy.count_size);
    return count <= copy.first_pair
               ? 0
               : static_cast<uint32_t>(least<int64_t>(count - copy.first_pair, copy.pairs));
}

PC_KERNEL_CODE int64_t load_index(const IndexList &list, uint32_t pair) {
    return list.values == 0
               ? pair
               : load_signed(list.values + uint64_t{pair} * list.value_size, list.value_size);
}

// The block that a loaded index names; or padding_index or bad_index, which are negative.
PC_KERNEL_CODE int64_t checked_block(const IndexList &list, int64_t value, uint32_t pair,
                                     uint32_t flags) {
    const int64_t block = block_of(value, list.limit, list.values == 0 ? 0 : flags);
    return block >= 0 && list.by_position ? pair : block;
}

template <uint32_t Unit>
PC_KERNEL_CODE void copy_indexed(const IndexedCopy &copy, const Offsets *buffers, uint32_t items,
                                 uint32_t task) {
    constexpr uint32_t depth = indexed_depth;
    each_thread([&](uint32_t thread) {
        const uint32_t first = task * indexed_task_items + thread;
        if (first >= items)
            return;

        // All the indices are loaded before any is used. Items past the end repeat the last.
        uint32_t row[depth], buffer[depth], pair[depth];
        int64_t dst_index[depth], src_index[depth];
        PC_UNROLL
        for (uint32_t item = 0; item < depth; ++item) {
            uint32_t number = least(first + item * block_threads, items - 1);
            row[item] = divide(number, copy.per_block);
            buffer[item] = divide(number, copy.buffers);
            pair[item] = copy.first_pair + number;
            dst_index[item] = load_index(copy.dst, pair[item]);
            src_index[item] = load_index(copy.src, pair[item]);
        }

        bool wanted[depth];
        uint64_t dst[depth], src[depth];
        PC_UNROLL
        for (uint32_t item = 0; item < depth; ++item) {
            const int64_t to = checked_block(copy.dst, dst_index[item], pair[item], copy.flags);
            const int64_t from = checked_block(copy.src, src_index[item], pair[item], copy.flags);
            const bool exists = first + item * block_threads < items;
            wanted[item] = exists && to >= 0 && from >= 0;
            // A rejected pair is counted once, by the thread that holds its very first word.
            if (exists && !wanted[item] && to != padding_index && from != padding_index &&
                copy.rejected_address != 0 && row[item] == 0 && buffer[item] == 0)
                increment(copy.rejected_address);
            const uint64_t column = uint64_t{divide(row[item], copy.desc.per_row)} * Unit;
            const Offsets block_0 = buffers[buffer[item]];
            dst[item] = block_0.dst + static_cast<uint64_t>(to) * copy.dst.stride + column;
            src[item] = block_0.src + static_cast<uint64_t>(from) * copy.src.stride + column;
        }
        add_row_offsets(CopyView{copy.desc, copy.axes, nullptr, nullptr}, row, dst, src);

        Word<Unit> value[depth] = {};
        PC_UNROLL
        for (uint32_t item = 0; item < depth; ++item) {
            if (wanted[item])
                value[item] = load<Unit>(src[item]);
        }
        PC_UNROLL
        for (uint32_t item = 0; item < depth; ++item) {
            if (wanted[item])
                store<Unit>(dst[item], value[item]);
        }
    });
}

} // namespace pitchcopy::kernels
