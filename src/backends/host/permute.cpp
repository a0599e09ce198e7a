#include "backends/host/permute.hpp"

#include "backends/host/thresholds.hpp"
#include "backends/host/tile_tables.hpp"

#include <algorithm>

namespace pitchcopy::host {
namespace {

// A set of a tile's axes, a bit for each.
using AxisSet = uint32_t;

AxisSet first_of(const AxisChain &chain, uint32_t length) {
    AxisSet set = 0;
    for (uint32_t link = 0; link < length; ++link)
        set |= 1U << chain.axis[link];
    return set;
}

size_t elements_along(const TileShape &tile, AxisSet set) {
    size_t count = 1;
    for (size_t axis = 0; axis < tile.axes().size(); ++axis)
        count *= (set >> axis & 1) != 0 ? tile.axes()[axis].size : 1;
    return count;
}

// The parts that a tile's axes play. tile_tables.hpp explains the matrices.
struct TileRoles {
    AxisSet dst_run, src_run;
    AxisSet rows = 0, columns = 0;
    uint32_t column_links = 0; // the columns' axes are so many of the source's chain
    size_t pitch, buffer_bytes;

    explicit TileRoles(const TileShape &tile) {
        const TileRun dst = tile.dst_run(), src = tile.src_run();
        dst_run = first_of(tile.dst_chain(), dst.length);
        src_run = first_of(tile.src_chain(), src.length);

        // The matrix's shorter side takes its next axis, unless the other side has that already.
        const auto extend = [&](AxisSet &set, uint32_t &links, const AxisChain &chain,
                                uint32_t length) {
            const AxisSet next = links < length ? 1U << chain.axis[links] : 0;
            if (next == 0 || ((rows | columns) & next) != 0 ||
                elements_along(tile, set | next) > tile_table_entries)
                return false;
            set |= next;
            ++links;
            return true;
        };
        uint32_t row_links = 0;
        for (bool more_rows = true, more_columns = true; more_rows || more_columns;) {
            if (more_rows &&
                (!more_columns || elements_along(tile, rows) <= elements_along(tile, columns)))
                more_rows = extend(rows, row_links, tile.dst_chain(), dst.length);
            else
                more_columns = extend(columns, column_links, tile.src_chain(), src.length);
        }

        // A line before each run holds what the last tile left of it. An odd number of lines from
        // run to run spreads them over the cache's sets.
        pitch = dst.bytes < line_bytes ? dst.bytes
                                       : ((divide_up(dst.bytes, line_bytes) + 1) | 1) * line_bytes;
        buffer_bytes = line_bytes + pitch * elements_along(tile, ~dst_run);
    }

    bool fit(const TileShape &tile) const {
        return buffer_bytes <= threshold::permute_buffer &&
               std::max({elements_along(tile, ~dst_run), elements_along(tile, ~src_run),
                         elements_along(tile, ~(rows | columns))}) <= tile_table_entries;
    }
};

// The largest tile that the buffer and the tables hold.
TileShape grown_to_fit(TileShape tile, uint32_t dst_weight) {
    TileLimits limits{threshold::permute_buffer / 8 * 7, dst_weight, line_bytes, tile_table_entries,
                      threshold::least_dst_run};
    for (;; limits.bytes = std::min(limits.bytes, tile.bytes()) / 8 * 7) {
        tile.grow(limits);
        if (TileRoles(tile).fit(tile))
            return tile;
    }
}

// How many contiguous bytes of the destination are written in order, counting across tiles. Tiles
// are visited in the destination's order, so each usually continues the runs of the one before.
// That stops at the first outer axis along which the tile is more than one element thick, since
// the tile then writes each index of that axis as a separate run.
uint64_t continued_dst_run(const TileShape &tile) {
    const AxisChain &chain = tile.dst_chain();
    const uint32_t within_tile = tile.dst_run().length;
    uint64_t bytes = tile.element();
    for (uint32_t link = 0; link < chain.length; ++link) {
        const TileAxis &axis = tile.axes()[chain.axis[link]];
        if (link >= within_tile && axis.size > 1)
            break;
        bytes *= axis.extent;
    }
    return bytes;
}

// Each jump to a new contiguous run costs a cache miss. This is the weighted number of such jumps,
// in the source and the destination, for each byte that is copied.
double cost_of_starts(const TileShape &tile) {
    return 1.0 / tile.src_run().bytes +
           threshold::dst_start_cost / static_cast<double>(continued_dst_run(tile));
}

// Grows one tile with long source runs and one with long destination runs, and takes the cheaper.
TileShape choose_tile(const Transfer &transfer) {
    const TileShape element(transfer, static_cast<uint32_t>(transfer.row_bytes));
    const TileShape long_src = grown_to_fit(element, threshold::long_src_weight);
    const TileShape long_dst = grown_to_fit(element, threshold::long_dst_weight);
    return cost_of_starts(long_src) <= cost_of_starts(long_dst) ? long_src : long_dst;
}

template <class Offset>
void start_table(OffsetTable<Offset> &table, ptrdiff_t first) {
    table.count = 1;
    table.at[0] = static_cast<Offset>(first);
}

// Repeats the table's entries along one more axis, slower than those that it has.
template <class Offset>
void add_to_table(OffsetTable<Offset> &table, size_t size, ptrdiff_t stride) {
    const size_t count = table.count;
    for (size_t index = 1; index < size; ++index) {
        for (size_t entry = 0; entry < count; ++entry)
            table.at[index * count + entry] =
                table.at[entry] + static_cast<Offset>(steps(index, stride));
    }
    table.count *= size;
}

void fill_tables(TileTables &tables, const TileShape &tile, const TileRoles &roles) {
    const std::span<const TileAxis> axes = tile.axes();
    const auto has = [](AxisSet set, size_t axis) { return (set >> axis & 1) != 0; };
    tables.width = tile.element();
    tables.dst_run_bytes = tile.dst_run().bytes;
    tables.src_run_bytes = tile.src_run().bytes;
    tables.pitch = roles.pitch;

    // The source is read upwards, so an axis that steps backwards there starts from its end.
    std::array<ptrdiff_t, max_tile_axes> in_buffer{};
    ptrdiff_t run_start = 0, row_start = 0, first_column = 0;
    start_table(tables.dst_runs, 0);
    for (size_t number = 0; number < axes.size(); ++number) {
        const TileAxis &axis = axes[number];
        in_buffer[number] = axis.dst;
        if (!has(roles.dst_run, number)) {
            in_buffer[number] = static_cast<ptrdiff_t>(tables.dst_runs.count * roles.pitch);
            add_to_table(tables.dst_runs, axis.size, axis.dst);
        }
        if (axis.src < 0 && has(roles.src_run, number))
            run_start += steps(axis.size - 1, axis.src);
        if (axis.src < 0 && has(roles.columns, number)) {
            row_start += steps(axis.size - 1, axis.src);
            first_column += steps(axis.size - 1, in_buffer[number]);
        }
    }

    start_table(tables.columns, first_column);
    for (uint32_t link = 0; link < roles.column_links; ++link) {
        const size_t number = tile.src_chain().axis[link];
        add_to_table(tables.columns, axes[number].size,
                     axes[number].src < 0 ? -in_buffer[number] : in_buffer[number]);
    }
    start_table(tables.rows, row_start);
    start_table(tables.src_runs, run_start);
    start_table(tables.matrix_src, 0);
    start_table(tables.matrix_buffer, 0);
    for (size_t number = 0; number < axes.size(); ++number) {
        const TileAxis &axis = axes[number];
        if (!has(roles.src_run, number))
            add_to_table(tables.src_runs, axis.size, axis.src);
        if (has(roles.rows, number)) {
            add_to_table(tables.rows, axis.size, axis.src);
        } else if (!has(roles.columns, number)) {
            add_to_table(tables.matrix_src, axis.size, axis.src);
            add_to_table(tables.matrix_buffer, axis.size, in_buffer[number]);
        }
    }
}

// Steps through a transfer's tiles in the destination's order, copy after copy. The last tile
// along an axis steps back over its neighbour, so that all have one shape.
class TileCursor {
public:
    TileCursor(const Transfer &transfer, const TileShape &tile)
        : transfer_(transfer), axes_(tile.axes()) {}

    char *dst() const {
        return reinterpret_cast<char *>(address_of_copy(transfer_.dst, copy_) + dst_);
    }
    const char *src() const {
        return reinterpret_cast<char *>(address_of_copy(transfer_.src, copy_) + src_);
    }

    // False after the last tile.
    bool advance() {
        for (size_t number = 0; number < axes_.size(); ++number) {
            const TileAxis &axis = axes_[number];
            const uint64_t last = axis.extent - axis.size, from = index_[number];
            const uint64_t to = from == last ? 0 : least(from + axis.size, last);
            index_[number] = to;
            dst_ += (to - from) * static_cast<uint64_t>(axis.dst);
            src_ += (to - from) * static_cast<uint64_t>(axis.src);
            if (to != 0)
                return true;
        }
        return ++copy_ < transfer_.count;
    }

private:
    const Transfer &transfer_;
    std::span<const TileAxis> axes_;
    std::array<uint64_t, max_tile_axes> index_{};
    uint64_t copy_ = 0, dst_ = 0, src_ = 0;
};

} // namespace

bool is_permutation(const Transfer &transfer) noexcept {
    const uint64_t width = transfer.row_bytes;
    if (transfer.rank < 2 || width > threshold::permuted_row ||
        total_bytes(transfer) < threshold::permuted_bytes ||
        bytes_per_copy(transfer) < threshold::permuted_copy)
        return false;
    const TileShape tile(transfer, static_cast<uint32_t>(width));
    const AxisChain &dst = tile.dst_chain(), &src = tile.src_chain();
    if (dst.length == 0 || src.length == 0 || dst.axis[0] == src.axis[0])
        return false;
    // Long planes of a few channels have loops of their own, which need no buffer.
    const TileAxis &down = tile.axes()[dst.axis[0]], &across = tile.axes()[src.axis[0]];
    const auto are_channels = [&](const TileAxis &few, const TileAxis &many,
                                  int64_t TileAxis::*stride) {
        return few.extent <= 4 && many.extent >= threshold::interleaved_pixels &&
               adjacent(many.*stride, few.extent * width);
    };
    return (width != 1 && width != 2 && width != 4) ||
           !(are_channels(down, across, &TileAxis::dst) ||
             are_channels(across, down, &TileAxis::src));
}

[[gnu::noinline]] void permute(const Transfer &transfer, Stores stores,
                               const LoopSet &loops) noexcept {
    const TileShape tile = choose_tile(transfer);
    TileTables tables;
    fill_tables(tables, tile, TileRoles(tile));
    alignas(line_bytes) char buffer[threshold::permute_buffer];

    TileCursor cursor(transfer, tile);
    TileVisit visit{};
    visit.streaming = stores == Stores::streaming;
    for (bool more = true; more;) {
        visit.dst = cursor.dst();
        visit.src = cursor.src();
        visit.continues = visit.advance != 0;
        more = cursor.advance();
        visit.next_src = more ? cursor.src() : nullptr;
        const size_t advance =
            more ? reinterpret_cast<size_t>(cursor.dst()) - reinterpret_cast<size_t>(visit.dst) : 0;
        visit.advance = advance >= line_bytes && advance <= tables.dst_run_bytes ? advance : 0;
        loops.permute_tile(tables, visit, buffer + line_bytes);
    }
}

} // namespace pitchcopy::host
