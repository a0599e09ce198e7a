// Orders a transfer's axes, and picks the loop for the innermost two.
#include "backends/host/loops.hpp"

#include "backends/host/loop_set.hpp"
#include "backends/host/permute.hpp"
#include "backends/host/strided_transpose.hpp"
#include "backends/host/thresholds.hpp"
#include "backends/host/write_combining.hpp"

#include <algorithm>
#include <cstring>

namespace pitchcopy::host {
namespace {

using Axes = std::span<const Axis>;

// Calls `visit` with each start that the axes give, the first axis running fastest.
template <class Visit>
void walk(Axes axes, char *dst, const char *src, const Visit &visit) {
    if (axes.empty())
        return visit(dst, src);
    const Axis axis = axes.back();
    for (size_t index = 0; index < axis.count; ++index)
        walk(axes.first(axes.size() - 1), dst + steps(index, axis.dst),
             src + steps(index, axis.src), visit);
}

// Calls `visit` with the start of each of the transfer's copies.
template <class Visit>
void each_copy(const Transfer &transfer, const Visit &visit) {
    const auto start = [](const Side &side, uint64_t copy) {
        return reinterpret_cast<char *>(address_of_copy(side, copy));
    };
    for (uint64_t copy = 0; copy < transfer.count; ++copy) {
        if (const uint64_t later = copy + threshold::prefetch_copies; later < transfer.count) {
            prefetch_source(start(transfer.src, later));
            if (transfer.row_bytes < line_bytes)
                prefetch_destination(start(transfer.dst, later));
        }
        visit(start(transfer.dst, copy), start(transfer.src, copy));
    }
}

template <class Visit>
void walk_copies(const Transfer &transfer, Axes axes, const Visit &visit) {
    each_copy(transfer, [&](char *dst, const char *src) { walk(axes, dst, src, visit); });
}

// A transfer's axes without those of extent 1, padded to two.
struct LoopNest {
    Axis axes[PC_MAX_RANK];
    size_t rank = 0;
    size_t transposed = 0; // as transposed_axis gives it

    explicit LoopNest(const Transfer &transfer) {
        const uint32_t found = transposed_axis(transfer);
        for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
            if (axis == found)
                transposed = rank;
            if (transfer.extent[axis] > 1)
                axes[rank++] = {transfer.extent[axis], transfer.dst.stride[axis],
                                transfer.src.stride[axis]};
        }
        while (rank < 2)
            axes[rank++] = no_axis;
    }

    Axes from(size_t first) const { return {axes + first, axes + rank}; }
};

// Where the innermost axes are very short, such as a pixel's channels, looping over them costs more
// than the moves. Gives a long axis to loop over innermost instead, or 0.
size_t axis_to_exchange(const LoopNest &nest, size_t width) {
    if (nest.axes[0].count >= threshold::short_axis || width > 16)
        return 0;
    size_t cell = nest.axes[0].count;
    for (size_t index = 1; index < nest.rank && cell <= threshold::short_cell; ++index) {
        const Axis &axis = nest.axes[index];
        if (axis.count >= threshold::long_axis)
            return most(distance(axis.dst), distance(axis.src)) <= threshold::short_stride ? index
                                                                                           : 0;
        cell *= axis.count;
    }
    return 0;
}

// Goes along the exchanged axis in strips that stay in the L1 cache while the short axes are
// walked.
void copy_in_strips(const Transfer &transfer, const LoopNest &nest, size_t exchanged,
                    const LoopSet &loops) {
    const size_t width = transfer.row_bytes;
    const Axis along = nest.axes[exchanged];
    const size_t strip = threshold::strip_bytes / most(distance(along.dst), distance(along.src));
    const Axes between{nest.axes + 1, nest.axes + exchanged};
    walk_copies(transfer, nest.from(exchanged + 1), [&](char *dst, const char *src) {
        if (exchanged == 1 && loops.interleave({dst, src, width, nest.axes[0], along}))
            return;
        for (size_t first = 0; first < along.count; first += strip) {
            const RowBlock block = part_of({dst, src, width, along, nest.axes[0]}, first, strip, 0,
                                           nest.axes[0].count);
            walk(between, block.dst, block.src, [&](char *cell_dst, const char *cell_src) {
                loops.move({cell_dst, cell_src, width, block.inner, block.outer});
            });
        }
    });
}

void copy_transposed(const Transfer &transfer, LoopNest &nest, Stores stores,
                     const LoopSet &loops) {
    std::rotate(nest.axes + 1, nest.axes + nest.transposed, nest.axes + nest.transposed + 1);
    const Axis across = nest.axes[1];
    // Reading forwards and writing backwards is the same copy.
    const size_t flipped = across.src < 0 ? across.count - 1 : 0;
    const Axis outer = across.src < 0 ? Axis{across.count, -across.dst, -across.src} : across;
    walk_copies(transfer, nest.from(2), [&](char *dst, const char *src) {
        const RowBlock block{dst + steps(flipped, across.dst), src + steps(flipped, across.src),
                             transfer.row_bytes, nest.axes[0], outer};
        if (!loops.interleave(block))
            transpose(block, stores, loops);
    });
}

bool whole_lines(const RowBlock &block) {
    return to_line(block.dst) == 0 &&
           (block.width | distance(block.inner.dst) | distance(block.outer.dst)) % line_bytes == 0;
}

void copy_by_library(const RowBlock &block) {
    for (size_t outer = 0; outer < block.outer.count; ++outer) {
        for (size_t inner = 0; inner < block.inner.count; ++inner) {
            const RowBlock row = part_of(block, inner, 1, outer, 1);
            std::memcpy(row.dst, row.src, block.width);
        }
    }
}

void copy_block(const RowBlock &block, Stores stores, const LoopSet &loops) {
    if (stores == Stores::streaming) {
        if (block.width >= threshold::streamed_row || whole_lines(block))
            return loops.stream(block);
        if (worth_combining(block))
            return combine_writes(block, loops);
    }
    if (block.width >= threshold::library_row)
        return copy_by_library(block);
    loops.move(block);
}

// For two axes or more, which may be in any order.
[[gnu::noinline]] void copy_nested(const Transfer &transfer, Stores stores, const LoopSet &loops) {
    if (is_permutation(transfer))
        return permute(transfer, stores, loops);
    LoopNest nest(transfer);
    if (const size_t exchanged = axis_to_exchange(nest, transfer.row_bytes))
        return copy_in_strips(transfer, nest, exchanged, loops);
    if (nest.transposed != 0)
        return copy_transposed(transfer, nest, stores, loops);
    walk_copies(transfer, nest.from(2), [&](char *dst, const char *src) {
        copy_block({dst, src, transfer.row_bytes, nest.axes[0], nest.axes[1]}, stores, loops);
    });
}

} // namespace

[[gnu::hot, gnu::flatten]] void copy_here(const Transfer &transfer, Stores stores,
                                          const LoopSet &loops) noexcept {
#ifndef __x86_64__
    // Other processors notice for themselves when whole lines are being written.
    stores = Stores::cached;
#endif
    if (stores == Stores::streaming && total_bytes(transfer) < threshold::streamed_transfer)
        stores = Stores::cached;
    // With no axes there is no loop to speed up, so the C library does as well.
    if (transfer.rank == 0 &&
        (stores == Stores::cached || transfer.row_bytes < threshold::streamed_row)) {
        return each_copy(transfer, [&](char *dst, const char *src) {
            std::memcpy(dst, src, transfer.row_bytes);
        });
    }
    if (transfer.rank > 1) {
        copy_nested(transfer, stores, loops);
    } else {
        const Axis rows = transfer.rank == 0 ? no_axis
                                             : Axis{transfer.extent[0], transfer.dst.stride[0],
                                                    transfer.src.stride[0]};
        each_copy(transfer, [&](char *dst, const char *src) {
            copy_block({dst, src, transfer.row_bytes, rows, no_axis}, stores, loops);
        });
    }
#ifdef __x86_64__
    if (stores == Stores::streaming)
        __builtin_ia32_sfence();
#endif
}

[[gnu::hot]] void copy_here(const Transfer &transfer, Stores stores) noexcept {
    copy_here(transfer, stores, *supported_loops(0));
}

} // namespace pitchcopy::host
