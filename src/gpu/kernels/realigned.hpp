// Rows whose sides are aligned differently: an item is one aligned 16-byte word of the destination,
// cut from the two aligned words of the source that hold it. Neighbours share those in the cache.
#pragma once

#include "gpu/kernels/addressing.hpp"

namespace pitchcopy::kernels {

// By value: a choice between two elements of an array would move the array out of registers.
PC_KERNEL_CODE uint32_t pick(uint32_t bit, uint32_t if_set, uint32_t if_clear) {
    return bit != 0 ? if_set : if_clear;
}

// Sixteen bytes of low:high, from byte `shift`.
PC_KERNEL_CODE Quad cut(const Quad &low, const Quad &high, uint32_t shift) {
    uint32_t part[8] = {low.part[0],  low.part[1],  low.part[2],  low.part[3],
                        high.part[0], high.part[1], high.part[2], high.part[3]};
    PC_UNROLL
    for (uint32_t index = 0; index < 6; ++index)
        part[index] = pick(shift & 8, part[index + 2], part[index]);
    PC_UNROLL
    for (uint32_t index = 0; index < 5; ++index)
        part[index] = pick(shift & 4, part[index + 1], part[index]);
    Quad result;
    PC_UNROLL
    for (uint32_t index = 0; index < 4; ++index)
        result.part[index] = funnel(part[index], part[index + 1], (shift & 3) * 8);
    return result;
}

template <uint32_t Bytes>
PC_KERNEL_CODE void store_if(bool wanted, uint64_t address, const Quad &word, uint32_t &begin,
                             uint32_t end) {
    if (!wanted || begin + Bytes > end)
        return;
    const uint32_t low = pick(begin & 8, word.part[2], word.part[0]);
    const uint32_t high = pick(begin & 8, word.part[3], word.part[1]);
    if constexpr (Bytes == 8) {
        store<8>(address + begin, join(low, high));
    } else {
        const uint32_t part = pick(begin & 4, high, low);
        store<Bytes>(address + begin, static_cast<Word<Bytes>>(part >> (begin & 3) * 8));
    }
    begin += Bytes;
}

// Bytes [begin, end) of a word, in aligned pieces that grow and then shrink.
PC_KERNEL_CODE void store_part(uint64_t address, const Quad &word, uint32_t begin, uint32_t end) {
    store_if<1>((begin & 1) != 0, address, word, begin, end);
    store_if<2>((begin & 2) != 0, address, word, begin, end);
    store_if<4>((begin & 4) != 0, address, word, begin, end);
    store_if<8>(true, address, word, begin, end);
    store_if<4>(true, address, word, begin, end);
    store_if<2>(true, address, word, begin, end);
    store_if<1>(true, address, word, begin, end);
}

template <uint32_t Depth, class Offset>
PC_KERNEL_CODE void copy_realigned(const CopyView &view, uint32_t task) {
    each_thread([&](uint32_t thread) {
        const CopyDescriptor &desc = view.desc;
        const uint32_t first = task * (block_threads * Depth) + thread;
        const uint32_t items = desc.items;
        if (first >= items)
            return;

        uint32_t row[Depth], column[Depth];
        Offset dst[Depth] = {}, src[Depth] = {};
        PC_UNROLL
        for (uint32_t item = 0; item < Depth; ++item) {
            row[item] = least(first + item * block_threads, items - 1);
            column[item] = divide(row[item], desc.per_row);
        }
        add_row_offsets(view, row, dst, src);

        uint64_t to[Depth], from[Depth];
        int32_t begin[Depth], end[Depth];
        bool inside[Depth];
        Quad low[Depth] = {}, high[Depth] = {};
        PC_UNROLL
        for (uint32_t item = 0; item < Depth; ++item) {
            const uint64_t dst_row = desc.dst + dst[item];
            const auto in_row = static_cast<int32_t>(column[item] * 16 - dst_row % 16);
            to[item] = dst_row + in_row;
            from[item] = desc.src + src[item] + in_row;
            begin[item] = in_row < 0 ? -in_row : 0;
            end[item] = first + item * block_threads < items
                            ? least(static_cast<int32_t>(desc.row_bytes) - in_row, 16)
                            : 0;
            // Both words hold a byte of the row, so both are mapped. They may be the same word.
            const uint64_t low_at = (from[item] + begin[item]) / 16 * 16;
            const uint64_t high_at = (from[item] + end[item] - 1) / 16 * 16;
            inside[item] = end[item] > 0 && is_readable(desc, low_at, high_at + 16);
            if (inside[item]) {
                low[item] = load<16>(low_at);
                high[item] = load<16>(high_at);
            }
        }
        PC_UNROLL
        for (uint32_t item = 0; item < Depth; ++item) {
            const Quad word = cut(low[item], high[item], from[item] % 16);
            if (!inside[item]) {
                PC_ROLLED
                for (int32_t byte = begin[item]; byte < end[item]; ++byte)
                    store<1>(to[item] + byte, load<1>(from[item] + byte));
            } else if (end[item] - begin[item] == 16) {
                store<16>(to[item], word);
            } else {
                store_part(to[item], word, begin[item], end[item]);
            }
        }
    });
}

} // namespace pitchcopy::kernels
