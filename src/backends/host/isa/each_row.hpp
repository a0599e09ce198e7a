// Visiting a block's rows in order. RowBlocks come by value, so that no store can alias their
// fields.
#pragma once

#include "backends/host/row_block.hpp"
#include "backends/host/thresholds.hpp"

namespace pitchcopy::host::PITCHCOPY_ISA {

struct Row {
    char *dst;
    const char *src;
};

inline Row row_at(const RowBlock &block, size_t inner, size_t outer) {
    const RowBlock part = part_of(block, inner, 1, outer, 1);
    return {part.dst, part.src};
}

inline Row stepped(Row row, const Axis &axis, size_t count) {
    return {row.dst + steps(count, axis.dst), row.src + steps(count, axis.src)};
}

template <class Visit>
inline void each_row(const RowBlock block, Visit visit) {
    for (size_t outer = 0; outer < block.outer.count; ++outer) {
        const Row first = row_at(block, 0, outer);
        for (size_t inner = 0; inner < block.inner.count; ++inner)
            visit(stepped(first, block.inner, inner));
    }
}

// Gives `visit` each row, and the row `lead` places later for it to prefetch. The last rows have no
// later one, and get themselves.
template <class Visit>
inline void each_row_ahead(const RowBlock block, size_t lead, Visit visit) {
    const size_t count = block.inner.count;
    size_t later_inner = lead % count, later_outer = lead / count;
    for (size_t outer = 0; outer < block.outer.count; ++outer) {
        for (size_t inner = 0; inner < count;) {
            const size_t run = count - most(inner, later_inner);
            const Row row = row_at(block, inner, outer);
            const Row later =
                later_outer < block.outer.count ? row_at(block, later_inner, later_outer) : row;
            for (size_t step = 0; step < run; ++step)
                visit(stepped(row, block.inner, step), stepped(later, block.inner, step));
            inner += run;
            later_inner += run;
            if (later_inner == count) {
                later_inner = 0;
                ++later_outer;
            }
        }
    }
}

// How many rows ahead to prefetch, for rows of a line or more.
inline size_t lead_for(size_t width) {
    return divide_up(threshold::prefetch_bytes, width);
}

} // namespace pitchcopy::host::PITCHCOPY_ISA
