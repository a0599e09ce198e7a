// Copies rows with ordinary stores, with a loop for each class of width.
#pragma once

#include "backends/host/isa/shuffle.hpp"

namespace pitchcopy::host::PITCHCOPY_ISA {

inline bool worth_prefetching(const RowBlock &block) {
    const size_t stride = most(distance(block.inner.src), distance(block.inner.dst));
    return stride >= line_bytes / 2 &&
           block.inner.count * block.outer.count * most(block.width, line_bytes) >=
               threshold::prefetched_bytes;
}

// Rows of exactly `bytes`; or of up to twice that, by two moves that overlap.
template <size_t bytes, bool exact>
[[gnu::noinline]] void move_narrow(const RowBlock &block) {
    const size_t rest = block.width - bytes;
    const auto move = [rest](Row row) {
        move_bytes<bytes>(row.dst, row.src);
        if (!exact)
            move_bytes<bytes>(row.dst + rest, row.src + rest);
    };
    if (!worth_prefetching(block))
        return each_row(block, move);
    const size_t last = block.width - 1;
    const size_t stride = most(distance(block.inner.src), distance(block.inner.dst));
    const size_t lead = most(threshold::prefetch_rows, threshold::narrow_prefetch_bytes / stride);
    const auto both_ends = [last](auto prefetch, const char *row) {
        prefetch(row);
        if (bytes > 8 || (bytes == 8 && !exact))
            prefetch(row + last);
    };
    const auto fetch = [](const char *address) { prefetch_source(address); };
    const auto claim = [](const char *address) { prefetch_destination(address); };
    if (distance(block.inner.dst) < block.width + line_bytes / 2)
        return each_row_ahead(block, lead, [=](Row row, Row later) {
            both_ends(fetch, later.src);
            both_ends(claim, later.dst);
            move(row);
        });
    // It may lie past the last row, where a prefetch is harmless.
    const size_t near = threshold::claimed_rows * distance(block.inner.dst);
    each_row_ahead(block, lead, [=](Row row, Row later) {
        both_ends(fetch, later.src);
        both_ends(fetch, later.dst);
        claim(reinterpret_cast<const char *>(reinterpret_cast<size_t>(row.dst) + near));
        move(row);
    });
}

template <size_t bytes>
inline void move_class(const RowBlock &block) {
    if (block.width == bytes)
        move_narrow<bytes, true>(block);
    else
        move_narrow<bytes, false>(block);
}

// Only the first and last stores of a row may straddle lines.
template <class Prefetch>
inline void move_lines(Row row, size_t width, Prefetch prefetch) {
    const size_t last = width - line_bytes;
    prefetch(0);
    move_bytes<line_bytes>(row.dst, row.src);
    for (size_t at = to_line(row.dst + 1) + 1; at < last; at += line_bytes) {
        prefetch(at);
        move_bytes<line_bytes>(row.dst + at, row.src + at);
    }
    prefetch(last);
    prefetch(width - 1);
    move_bytes<line_bytes>(row.dst + last, row.src + last);
}

[[gnu::noinline]] inline void move_wide(const RowBlock &block) {
    const size_t width = block.width;
    if (!worth_prefetching(block))
        return each_row(block, [=](Row row) { move_lines(row, width, [](size_t) {}); });
    each_row_ahead(block, lead_for(width), [=](Row row, Row later) {
        move_lines(row, width, [=](size_t at) {
            prefetch_source(later.src + at);
            prefetch_destination(later.dst + at);
        });
    });
}

// One row repeated without gaps: what has been written serves as the pattern for the rest.
[[gnu::noinline]] inline void fill_runs(const RowBlock &block) {
    const size_t width = block.width, run = width * block.inner.count;
    each_row({block.dst, block.src, run, block.outer, no_axis}, [=](Row row) {
        if (width == 1) {
            std::memset(row.dst, *row.src, run);
            return;
        }
        std::memcpy(row.dst, row.src, width);
        for (size_t done = width, pattern = width; done < run;) {
            std::memcpy(row.dst + done, row.dst, least(pattern, run - done));
            done += pattern;
            if (done <= threshold::fill_pattern)
                pattern = done;
        }
    });
}

inline void move_block(const RowBlock &block) {
    const size_t width = block.width;
    if (width >= 2 * line_bytes)
        return move_wide(block);
    if (width >= 64)
        return move_class<64>(block);
    if (width >= 32)
        return move_class<32>(block);
    if (width >= 16)
        return move_class<16>(block);
    if (block.inner.src == 0 && adjacent(block.inner.dst, width) &&
        block.inner.count * width >= (width == 1 ? 16 : threshold::filled_run))
        return fill_runs(block);
    if (shuffle_rows(block))
        return;
    if (width >= 8)
        return move_class<8>(block);
    if (width >= 4)
        return move_class<4>(block);
    if (width >= 2)
        return move_class<2>(block);
    move_narrow<1, true>(block);
}

} // namespace pitchcopy::host::PITCHCOPY_ISA
