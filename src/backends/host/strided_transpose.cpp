#include "backends/host/strided_transpose.hpp"

#include "backends/host/thresholds.hpp"

#include <bit>

namespace pitchcopy::host {
namespace {

// A multiple of the side of every square that is transposed in registers.
constexpr size_t band_rows = 16;

// For a block whose destination fits in the L1 cache. Reads along the source's runs.
void transpose_in_cache(const RowBlock &block, const LoopSet &loops) {
    if (loops.transpose_squares(block))
        return;
    if (block.outer.dst > 0 && block.outer.count >= block.inner.count)
        return loops.move({block.dst, block.src, block.width, block.outer, block.inner});
    loops.move(block);
}

void prefetch_runs(const RowBlock &block) {
    const size_t last = (block.outer.count - 1) * distance(block.outer.src) + block.width - 1;
    for (size_t inner = 0; inner < block.inner.count; ++inner) {
        const char *run = block.src + steps(inner, block.inner.src);
        for (size_t at = 0; at < last; at += line_bytes)
            prefetch_source(run + at);
        prefetch_source(run + last);
    }
}

// Going by way of a buffer lets each side be touched run by run. Otherwise strides that are powers
// of two would crowd a tile's lines into a few sets of the cache.
void transpose_tiles(const RowBlock &block, Stores stores, const LoopSet &loops) {
    alignas(line_bytes) char buffer[threshold::tile_bytes];
    const size_t width = block.width;
    // Tiles of single bytes are square, so that the source's runs are longer than one line.
    const size_t most_run = width == 1 ? threshold::tile_run / 2 : threshold::tile_run;
    const size_t inners = most_run / std::bit_ceil(width);
    const size_t outers = threshold::tile_bytes / most_run;
    const bool dense = adjacent(block.inner.dst, width);
    // A short first tile makes the others start on lines of the destination.
    const size_t skew = dense && block.inner.count > inners && to_line(block.dst) % width == 0
                            ? to_line(block.dst) / width
                            : 0;
    for (size_t outer = 0; outer < block.outer.count; outer += outers) {
        const RowBlock column = part_of(block, 0, block.inner.count, outer, outers);
        for (size_t inner = 0; inner < block.inner.count;) {
            const RowBlock tile = part_of(column, inner, inner < skew ? skew : inners, 0, outers);
            const size_t run = tile.inner.count * width;
            const Axis across{tile.inner.count, steps(width, 1), tile.inner.src};
            const Axis down{tile.outer.count, steps(run, 1), tile.outer.src};
            const RowBlock buffered{buffer, tile.src, width, across, down};
            for (size_t band = 0; band < tile.inner.count; band += band_rows) {
                if (const size_t later = inner + band + 2 * band_rows; later < block.inner.count)
                    prefetch_runs(part_of(column, later, band_rows, 0, outers));
                transpose_in_cache(part_of(buffered, band, band_rows, 0, outers), loops);
            }
            const Axis runs{tile.outer.count, tile.outer.dst, down.dst};
            if (!dense)
                loops.move(
                    {tile.dst, buffer, width, {across.count, tile.inner.dst, across.dst}, runs});
            else if (stores == Stores::streaming && run >= 2 * line_bytes)
                loops.stream({tile.dst, buffer, run, runs, no_axis});
            else
                loops.move({tile.dst, buffer, run, runs, no_axis});
            inner += tile.inner.count;
        }
    }
}

} // namespace

uint32_t transposed_axis(const Transfer &transfer) noexcept {
    uint32_t transposed = 0;
    uint64_t step = least(magnitude(transfer.src.stride[0]), line_bytes);
    for (uint32_t axis = 1; axis < transfer.rank && transfer.row_bytes < line_bytes; ++axis) {
        const uint64_t stride = magnitude(transfer.src.stride[axis]);
        if (stride != 0 && stride < step && transfer.extent[axis] > 1) {
            transposed = axis;
            step = stride;
        }
    }
    return transposed;
}

void transpose(const RowBlock &block, Stores stores, const LoopSet &loops) noexcept {
    if (block.outer.count < threshold::short_axis && block.outer.count * block.width < line_bytes) {
        const size_t strip = most(threshold::strip_bytes / most(distance(block.inner.src), 1),
                                  threshold::short_axis);
        for (size_t inner = 0; inner < block.inner.count; inner += strip)
            loops.move(part_of(block, inner, strip, 0, block.outer.count));
    } else if (block.inner.count * block.outer.count * block.width <= threshold::tile_bytes / 4) {
        transpose_in_cache(block, loops);
    } else {
        transpose_tiles(block, stores, loops);
    }
}

} // namespace pitchcopy::host
