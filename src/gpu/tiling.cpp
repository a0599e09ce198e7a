#include "gpu/tiling.hpp"

#include "gpu/divisor.hpp"
#include "gpu/thresholds.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace pitchcopy::gpu {
namespace {

using kernels::Tile;
using kernels::TileAxis;

constexpr uint32_t no_axis = PC_MAX_RANK;
// An axis this short, such as a pixel's channels, goes whole into each step along the next.
constexpr uint64_t most_channels = 32;
constexpr uint64_t least_tile_bytes = 512;

TileAxis axis_of(const Transfer &transfer, uint32_t axis) {
    if (axis == no_axis)
        return {0, 0, 1, 1, 0, 0};
    return {transfer.dst.stride[axis],
            transfer.src.stride[axis],
            static_cast<uint32_t>(transfer.extent[axis]),
            1,
            0,
            0};
}

uint64_t payload(const Tile &tile, uint32_t unit) {
    return uint64_t{tile.c.size} * tile.a.size * tile.b.size * unit;
}

// Axes whose gaps are short lie along a line, and one other may step from line to line. Gaps are
// read, and are shorter than a page, so they never leave mapped memory. Gives the loads a line.
std::optional<uint64_t> fit_lines(Tile &tile, uint32_t unit) {
    std::array<TileAxis *, 3> order{&tile.c, &tile.a, &tile.b};
    const auto sort_pair = [&](size_t low) {
        if (magnitude(order[low + 1]->src) < magnitude(order[low]->src))
            std::swap(order[low], order[low + 1]);
    };
    sort_pair(0);
    sort_pair(1);
    sort_pair(0);

    uint64_t line_bytes = unit;
    TileAxis *across = nullptr;
    for (TileAxis *axis : order) {
        axis->steps_lines = 0;
        axis->shared = 0;
        if (axis->size == 1)
            continue;
        if (magnitude(axis->src) <= line_bytes + thresholds().tile_gap) {
            line_bytes += magnitude(axis->src) * (axis->size - 1);
            axis->shared = static_cast<int32_t>(axis->src);
        } else if (across == nullptr) {
            across = axis;
        } else {
            return std::nullopt;
        }
        if (line_bytes > kernels::tile_shared_bytes)
            return std::nullopt;
    }

    // An odd number of banks between lines, the source's alignment kept within a bank, and room
    // for the words that hang over each end.
    const uint64_t bank = std::max(unit, 4U);
    tile.line_stride = across != nullptr ? across->src : 0;
    const uint64_t pitch = (((line_bytes + 30 + bank - 1) / bank) | 1) * bank +
                           static_cast<uint64_t>(tile.line_stride) % bank;
    tile.line_pitch = static_cast<uint32_t>(pitch);
    const uint64_t lines = across != nullptr ? across->size : 1;
    if (across != nullptr) {
        across->steps_lines = 1;
        across->shared = static_cast<int32_t>(pitch);
    }
    const uint64_t loads = (16 - unit + line_bytes + 15) / 16;
    if (32 + lines * pitch > kernels::tile_shared_bytes ||
        lines * loads > kernels::tile_loads * kernels::block_threads)
        return std::nullopt;
    return loads;
}

bool grow(Tile &tile, TileAxis Tile::*which, uint32_t unit, uint64_t most_bytes) {
    TileAxis &axis = tile.*which;
    const uint32_t size = axis.size;
    if (size == axis.extent)
        return false;
    axis.size = std::min(size * 2, axis.extent);
    if (payload(tile, unit) <= most_bytes && fit_lines(tile, unit))
        return true;
    axis.size = size;
    return false;
}

struct Candidate {
    Tile tile{};
    uint32_t a = no_axis, b = no_axis;
    uint64_t bytes = 0;
};

// `a` is the transfer's axis of that number, and `c` the row's units or the axis before `a`.
Candidate shape_tile(const Transfer &transfer, uint32_t unit, uint32_t a, uint64_t most_bytes) {
    Candidate candidate{.a = a};
    for (uint32_t axis = a + 1; axis < transfer.rank; ++axis) {
        if (candidate.b == no_axis ||
            magnitude(transfer.src.stride[axis]) < magnitude(transfer.src.stride[candidate.b]))
            candidate.b = axis;
    }
    Tile &tile = candidate.tile;
    tile.c = a == 0
                 ? TileAxis{unit, unit, static_cast<uint32_t>(transfer.row_bytes / unit), 1, 0, 0}
                 : axis_of(transfer, 0);
    tile.c.size = tile.c.extent;
    tile.a = axis_of(transfer, a);
    tile.b = axis_of(transfer, candidate.b);
    if (!fit_lines(tile, unit))
        return candidate;

    // In a transpose, the side with the shorter run grows next.
    const bool transposed = magnitude(tile.b.src) < magnitude(tile.a.src);
    for (bool a_grows = true, b_grows = true; a_grows || b_grows;) {
        const bool src_shorter = transposed && magnitude(tile.b.src) * tile.b.size <=
                                                   magnitude(tile.a.dst) * tile.a.size;
        if (b_grows && (src_shorter || !a_grows))
            b_grows = grow(tile, &Tile::b, unit, most_bytes);
        else
            a_grows = grow(tile, &Tile::a, unit, most_bytes);
    }
    candidate.bytes = payload(tile, unit);
    return candidate;
}

uint64_t tiles_along(const TileAxis &axis) {
    return (axis.extent - 1) / axis.size + 1;
}

// One more word is needed only where a line can start inside one.
uint64_t stores_per_line(const Transfer &transfer, const kernels::CopyDescriptor &desc,
                         const Tile &tile, uint32_t a) {
    const uint64_t units = uint64_t{tile.a.size} * tile.c.size;
    if (tile.dense == 0)
        return units;
    const uint64_t word = kernels::tile_store_bytes(desc.unit);
    uint64_t bits = desc.dst | (tiles_along(tile.a) > 1 ? units * desc.unit : 0);
    for (uint32_t axis = a + 1; axis < transfer.rank; ++axis)
        bits |= static_cast<uint64_t>(transfer.dst.stride[axis]);
    for (uint64_t copy = 0; desc.has_offsets && copy < transfer.count; ++copy)
        bits |= transfer.dst.offsets[copy];
    const uint64_t latest_start = bits % word == 0 ? 0 : word - desc.unit;
    return (latest_start + units * desc.unit + word - 1) / word;
}

} // namespace

bool lay_out_tiles(const Transfer &transfer, uint32_t multiprocessors,
                   kernels::KernelParams &params) noexcept {
    if (transfer.rank == 0)
        return false;
    kernels::CopyDescriptor &desc = params.desc;
    const uint64_t share = total_bytes(transfer) / (2 * std::max(multiprocessors, 1U));
    const uint64_t most_bytes =
        std::min(std::max(share, 4 * least_tile_bytes), thresholds().tile_bytes);

    Candidate best = shape_tile(transfer, desc.unit, 0, most_bytes);
    if (transfer.row_bytes == desc.unit && transfer.rank > 1 &&
        transfer.extent[0] <= most_channels) {
        const Candidate channels = shape_tile(transfer, desc.unit, 1, most_bytes);
        if (channels.bytes * 2 > best.bytes)
            best = channels;
    }
    if (best.bytes < least_tile_bytes)
        return false;

    Tile &tile = params.tile = best.tile;
    tile.loads_per_line = divisor(fit_lines(tile, desc.unit).value_or(1));
    tile.dense = tile.a.dst == int64_t{tile.c.size} * desc.unit && tile.c.dst == desc.unit ? 1 : 0;
    tile.stores_per_line = divisor(stores_per_line(transfer, desc, tile, best.a));
    tile.c_units = divisor(tile.c.size);
    for (uint32_t bit = 0; bit < 16; bit += tile.c.size)
        tile.wraps |= 1U << bit;
    tile.b_tiles = divisor(tiles_along(tile.b));
    desc.per_row = divisor(tiles_along(tile.a));

    uint64_t items = tiles_along(tile.a) * tiles_along(tile.b) * transfer.count;
    desc.rank = 0;
    for (uint32_t axis = best.a + 1; axis < transfer.rank; ++axis) {
        if (axis == best.b)
            continue;
        params.axes[desc.rank++] = {transfer.dst.stride[axis], transfer.src.stride[axis],
                                    divisor(transfer.extent[axis])};
        items *= transfer.extent[axis];
    }
    desc.items = static_cast<uint32_t>(items);
    return true;
}

} // namespace pitchcopy::gpu
