// Transposes, flips, fills and narrow rows: a block reads a tile into shared memory as the source
// has it, in whole words, and gathers from there the words that the destination wants.
#pragma once

#include "gpu/kernels/addressing.hpp"

namespace pitchcopy::kernels {

// One tile of a CopyDescriptor, cut short at the edges.
struct Patch {
    uint64_t dst;
    uint64_t first_line; // the lowest byte of the source's first line
    uint32_t lines, line_bytes;
    uint32_t origin; // where unit (0, 0, 0) lies in shared memory
    uint32_t a_count, b_count;
};

template <uint32_t Unit>
PC_KERNEL_CODE Patch find_patch(const CopyView &view, uint32_t number) {
    const Tile &tile = *view.tile;
    uint32_t outer[1] = {number};
    const uint32_t a_first = divide(outer[0], view.desc.per_row) * tile.a.size;
    const uint32_t b_first = divide(outer[0], tile.b_tiles) * tile.b.size;
    int64_t dst[1] = {a_first * tile.a.dst + b_first * tile.b.dst};
    int64_t src[1] = {a_first * tile.a.src + b_first * tile.b.src};
    add_row_offsets(view, outer, dst, src);

    Patch patch{};
    patch.dst = view.desc.dst + dst[0];
    patch.a_count = least(tile.a.size, tile.a.extent - a_first);
    patch.b_count = least(tile.b.size, tile.b.extent - b_first);
    patch.lines = 1;
    patch.line_bytes = Unit;
    uint32_t below = 0;
    const auto include = [&](const TileAxis &axis, uint32_t count) {
        const int32_t span = axis.shared * static_cast<int32_t>(count - 1);
        if (axis.steps_lines != 0) {
            patch.lines = count;
        } else {
            patch.line_bytes += span < 0 ? -span : span;
            below += span < 0 ? -span : 0;
        }
    };
    include(tile.c, tile.c.size);
    include(tile.a, patch.a_count);
    include(tile.b, patch.b_count);
    patch.first_line = view.desc.src + src[0] - below;
    patch.origin = 16 + static_cast<uint32_t>(patch.first_line % 16) + below;
    return patch;
}

// The line pitch keeps each byte's alignment only up to the unit, or four bytes, since a multiple
// of sixteen would put a column on few banks.
template <uint32_t Unit>
PC_KERNEL_CODE void put_shared(uint32_t position, const Quad &word) {
    if (Unit == 16 || position % 16 == 0) {
        shared<16>(position) = word;
    } else {
        PC_UNROLL
        for (uint32_t index = 0; index < 4; ++index)
            shared<4>(position + index * 4) = word.part[index];
    }
}

// One aligned word of the source, and its place in shared memory.
struct Fetch {
    bool wanted;
    uint64_t address;
    uint32_t position;
};

PC_KERNEL_CODE Fetch find_fetch(const Tile &tile, const Patch &patch, uint32_t number) {
    uint32_t line = number;
    const uint32_t column = divide(line, tile.loads_per_line);
    const uint64_t address = patch.first_line + line * tile.line_stride;
    const auto in_line = static_cast<int32_t>(column * 16 - address % 16);
    return {line < patch.lines && in_line < static_cast<int32_t>(patch.line_bytes),
            address + in_line,
            16 + static_cast<uint32_t>(patch.first_line % 16) + line * tile.line_pitch + in_line};
}

template <uint32_t Unit>
PC_KERNEL_CODE void read_patch(const CopyView &view, const Patch &patch, uint32_t thread) {
    constexpr uint32_t nowhere = ~0U;
    Quad word[tile_loads] = {};
    uint32_t position[tile_loads];
    bool ragged = false;
    PC_UNROLL
    for (uint32_t item = 0; item < tile_loads; ++item) {
        const Fetch fetch = find_fetch(*view.tile, patch, item * block_threads + thread);
        const bool whole =
            fetch.wanted && is_readable(view.desc, fetch.address, fetch.address + 16);
        if (whole)
            word[item] = load<16>(fetch.address);
        position[item] = whole ? fetch.position : nowhere;
        ragged = ragged || whole != fetch.wanted;
    }
    PC_UNROLL
    for (uint32_t item = 0; item < tile_loads; ++item) {
        if (position[item] != nowhere)
            put_shared<Unit>(position[item], word[item]);
    }
    PC_ROLLED
    for (uint32_t item = 0; ragged && item < tile_loads; ++item) {
        const Fetch fetch = find_fetch(*view.tile, patch, item * block_threads + thread);
        if (!fetch.wanted || is_readable(view.desc, fetch.address, fetch.address + 16))
            continue;
        PC_ROLLED
        for (uint32_t byte = 0; byte < 16; ++byte) {
            if (is_readable(view.desc, fetch.address + byte, fetch.address + byte + 1))
                shared<1>(fetch.position + byte) = load<1>(fetch.address + byte);
        }
    }
}

template <uint32_t Unit>
PC_KERNEL_CODE void write_unit(const Tile &tile, uint64_t dst, uint32_t origin, uint32_t unit) {
    const uint32_t c = divide(unit, tile.c_units);
    store<Unit>(dst + unit * tile.a.dst + c * tile.c.dst,
                shared<Unit>(origin + unit * tile.a.shared + c * tile.c.shared));
}

template <uint32_t Unit>
PC_KERNEL_CODE void write_word(const Tile &tile, uint64_t dst, uint32_t origin, uint32_t unit) {
    constexpr uint32_t bytes = tile_store_bytes(Unit);
    const uint64_t address = dst + unit * Unit;
    const uint32_t c_count = tile.c_units.value;
    const uint32_t c_step = tile.c.shared;
    const uint32_t a_step = tile.a.shared - (c_count - 1) * c_step;
    const uint32_t c = divide(unit, tile.c_units);
    const uint32_t wraps = uint32_t{tile.wraps} << least(c_count - 1 - c, 31U);
    uint32_t position = origin + unit * tile.a.shared + c * c_step;

    Quad word{};
    PC_UNROLL
    for (uint32_t byte = 0; byte < bytes; byte += Unit) {
        const Word<Unit> value = shared<Unit>(position);
        if constexpr (Unit == 16) {
            word = value;
        } else if constexpr (Unit == 8) {
            word.part[byte / 4] = static_cast<uint32_t>(value);
            word.part[byte / 4 + 1] = static_cast<uint32_t>(value >> 32);
        } else {
            word.part[byte / 4] += uint32_t{value} * (1U << byte % 4 * 8);
        }
        position += (wraps & 1U << byte / Unit) != 0 ? a_step : c_step;
    }
    if constexpr (bytes == 16)
        store<16>(address, word);
    else
        store<8>(address, join(word.part[0], word.part[1]));
}

template <uint32_t Unit>
PC_KERNEL_CODE void write_patch(const Tile &tile, const Patch &patch, uint32_t thread) {
    constexpr auto per_word = static_cast<int32_t>(tile_store_bytes(Unit) / Unit);
    const auto units = static_cast<int32_t>(patch.a_count * tile.c.size);
    const uint32_t items = patch.b_count * tile.stores_per_line.value;
    for (uint32_t item = thread; item < items; item += block_threads) {
        uint32_t line = item;
        const auto column = static_cast<int32_t>(divide(line, tile.stores_per_line));
        const uint64_t dst = patch.dst + line * tile.b.dst;
        const uint32_t origin = patch.origin + line * tile.b.shared;
        if (tile.dense == 0) {
            if (column < units)
                write_unit<Unit>(tile, dst, origin, column);
            continue;
        }
        const int32_t first = column * per_word - static_cast<int32_t>(dst / Unit % per_word);
        if (first >= 0 && first + per_word <= units) {
            write_word<Unit>(tile, dst, origin, first);
        } else {
            PC_ROLLED
            for (int32_t unit = first < 0 ? 0 : first; unit < least(first + per_word, units);
                 ++unit)
                write_unit<Unit>(tile, dst, origin, unit);
        }
    }
}

template <uint32_t Unit>
PC_KERNEL_CODE void copy_tile(const CopyView &view, uint32_t task) {
    const Patch patch = find_patch<Unit>(view, task);
    const Tile tile = *view.tile;
    each_thread([&](uint32_t thread) { read_patch<Unit>(view, patch, thread); });
    barrier();
    each_thread([&](uint32_t thread) { write_patch<Unit>(tile, patch, thread); });
    barrier();
}

} // namespace pitchcopy::kernels
