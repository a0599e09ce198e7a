// Moving one tile of a permutation: from the source to a buffer in the L1 cache, transposing on
// the way, and from there to the destination in whole lines. tile_tables.hpp describes the tile.
#pragma once

#include "backends/host/isa/transpose.hpp"
#include "backends/host/thresholds.hpp"
#include "backends/host/tile_tables.hpp"

namespace pitchcopy::host::PITCHCOPY_ISA {

// Prefetches the next tile's source a few lines at a time, so that memory is kept busy while this
// tile is transposed and written.
class SourcePrefetcher {
public:
    SourcePrefetcher(const TileTables &tables, const char *src)
        : src_(src), next_run_(tables.src_runs.at),
          end_run_(next_run_ + (src != nullptr ? tables.src_runs.count : 0)),
          run_bytes_(tables.src_run_bytes) {}

    [[gnu::always_inline]] void fetch(size_t lines) {
        for (; lines > 0; --lines) {
            if (line_ >= end_) {
                if (next_run_ == end_run_)
                    return;
                const auto start = reinterpret_cast<uintptr_t>(src_ + *next_run_++);
                line_ = start - start % line_bytes;
                end_ = start + run_bytes_;
            }
            prefetch_source(reinterpret_cast<const char *>(line_));
            line_ += line_bytes;
        }
    }

private:
    const char *src_;
    const ptrdiff_t *next_run_, *end_run_;
    size_t run_bytes_;
    uintptr_t line_ = 0, end_ = 0;
};

// Covers each matrix with blocks of `height` rows by `length` columns, and gives each to `move`.
// The last block along each axis steps back over its neighbour, so that there is no remainder.
template <class Move>
[[gnu::always_inline]] inline void
each_block(const TileTables &tables, char *buffer, const char *src, SourcePrefetcher &prefetcher,
           size_t width, size_t height, size_t length, Move move) {
    SourcePrefetcher ahead = prefetcher; // a copy, which no store can alias
    const size_t last_row = tables.rows.count - height, last_column = tables.columns.count - length;
    const size_t earned = height * length * width * threshold::prefetch_while_gathering / 16;
    size_t credit = 0;
    for (size_t matrix = 0; matrix < tables.matrix_src.count; ++matrix) {
        char *const to = buffer + tables.matrix_buffer.at[matrix];
        const char *const from = src + tables.matrix_src.at[matrix];
        for (size_t row = 0;; row = least(row + height, last_row)) {
            for (size_t column = 0;; column = least(column + length, last_column)) {
                credit += earned;
                ahead.fetch(credit / line_bytes);
                credit %= line_bytes;
                move(to + row * width, tables.columns.at + column, from + column * width,
                     tables.rows.at + row);
                if (column == last_column)
                    break;
            }
            if (row == last_row)
                break;
        }
    }
    prefetcher = ahead;
}

template <class Element, size_t column_bytes, size_t row_bytes>
[[gnu::noinline]] void gather_vectors(const TileTables &tables, char *buffer, const char *src,
                                      SourcePrefetcher &prefetcher) {
    constexpr size_t height = column_bytes / sizeof(Element), length = row_bytes / sizeof(Element);
    each_block(tables, buffer, src, prefetcher, sizeof(Element), height, length,
               [](char *to, const uint32_t *columns, const char *from, const ptrdiff_t *rows) {
                   transpose_vectors<Element>(to, columns, from, rows,
                                              std::make_index_sequence<height>(),
                                              std::make_index_sequence<length>());
               });
}

// Elements of exactly `bytes`; or of more, by several moves of which the last overlaps.
template <size_t bytes, bool exact>
[[gnu::noinline]] void gather_elements(const TileTables &tables, char *buffer, const char *src,
                                       SourcePrefetcher &prefetcher) {
    const size_t width = exact ? bytes : tables.width, last = width - bytes;
    const auto move = [=](char *to, const char *from) {
        if constexpr (!exact)
            move_bytes<bytes>(to, from);
        if constexpr (!exact && bytes == line_bytes) {
            for (size_t at = bytes; at < last; at += bytes)
                move_bytes<bytes>(to + at, from + at);
        }
        move_bytes<bytes>(to + last, from + last);
    };
    // The inner loop takes the matrix's longer side.
    const size_t height = tables.rows.count, length = tables.columns.count;
    if (length >= height) {
        each_block(tables, buffer, src, prefetcher, width, 1, length,
                   [=](char *to, const uint32_t *columns, const char *from, const ptrdiff_t *rows) {
                       from += rows[0];
#pragma GCC unroll 4
                       for (size_t column = 0; column < length; ++column)
                           move(to + columns[column], from + column * width);
                   });
    } else {
        each_block(tables, buffer, src, prefetcher, width, height, 1,
                   [=](char *to, const uint32_t *columns, const char *from, const ptrdiff_t *rows) {
                       to += columns[0];
#pragma GCC unroll 4
                       for (size_t row = 0; row < height; ++row)
                           move(to + row * width, from + rows[row]);
                   });
    }
}

using Gather = void (*)(const TileTables &, char *, const char *, SourcePrefetcher &);

// Wider loads need fewer shuffles, unless their last step goes over much of the one before.
template <class Element, size_t column_bytes>
inline Gather gather_for_rows(size_t row_bytes) {
    if (row_bytes >= vector_bytes && (0 - row_bytes) % vector_bytes <= row_bytes / 2)
        return gather_vectors<Element, column_bytes, vector_bytes>;
    if (row_bytes >= 16)
        return gather_vectors<Element, column_bytes, 16>;
    if constexpr (sizeof(Element) <= 4) {
        if (row_bytes >= 8)
            return gather_vectors<Element, column_bytes, 8>;
    }
    if constexpr (sizeof(Element) <= 2) {
        if (row_bytes >= 4)
            return gather_vectors<Element, column_bytes, 4>;
    }
    return gather_elements<sizeof(Element), true>;
}

template <class Element, size_t column_bytes = lane_bytes>
inline Gather gather_for(const TileTables &tables) {
    if constexpr (column_bytes == sizeof(Element))
        return gather_elements<sizeof(Element), true>;
    else if (tables.rows.count * sizeof(Element) >= column_bytes)
        return gather_for_rows<Element, column_bytes>(tables.columns.count * sizeof(Element));
    else
        return gather_for<Element, column_bytes / 2>(tables);
}

inline Gather choose_gather(const TileTables &tables) {
    const size_t width = tables.width;
    switch (width) {
    case 1:
        return gather_for<uint8_t>(tables);
    case 2:
        return gather_for<uint16_t>(tables);
    case 4:
        return gather_for<uint32_t>(tables);
    case 8:
        return gather_for<uint64_t>(tables);
    case 16:
        return gather_elements<16, true>;
    default:
        return width >= 64   ? gather_elements<64, false>
               : width >= 32 ? gather_elements<32, false>
               : width >= 16 ? gather_elements<16, false>
               : width >= 8  ? gather_elements<8, false>
               : width >= 4  ? gather_elements<4, false>
                             : gather_elements<2, false>;
    }
}

// Copies less than a cache line. The bytes must all fall within one cache line of the destination.
inline void move_part_line(char *dst, const char *src, size_t bytes) {
#ifdef __AVX512BW__
    // The 64-byte store starts where that cache line does, and the mask skips the bytes before
    // `dst`. A store from `dst` would overlap the next line and fetch it, though it wrote nothing
    // there.
    const size_t skipped = reinterpret_cast<uintptr_t>(dst) % line_bytes;
    const auto back = [skipped](const char *address) {
        return reinterpret_cast<char *>(reinterpret_cast<uintptr_t>(address) - skipped);
    };
    const __mmask64 mask = ((uint64_t{1} << bytes) - 1) << skipped;
    if (bytes != 0)
        _mm512_mask_storeu_epi8(back(dst), mask, _mm512_maskz_loadu_epi8(mask, back(src)));
#else
    if (bytes != 0)
        std::memcpy(dst, src, bytes);
#endif
}

// A line that a run covers only in part must be read before it is written, so is asked for early.
inline void prefetch_run_ends(const TileTables &tables, const TileVisit &tile) {
    const size_t bytes = tables.dst_run_bytes;
    if (tile.continues && tile.advance != 0)
        return;
    for (size_t run = 0; run < tables.dst_runs.count; ++run) {
        const char *dst = tile.dst + tables.dst_runs.at[run];
        if (!tile.continues && to_line(dst) != 0)
            prefetch_source(dst);
        if (tile.advance == 0 && to_line(dst + bytes) != 0)
            prefetch_source(dst + bytes - 1);
    }
}

// From the buffer to the destination, line by line.
template <bool streaming>
[[gnu::noinline]] void write_runs(const TileTables &tables, const TileVisit tile, char *buffer,
                                  SourcePrefetcher ahead) {
    const size_t runs = tables.dst_runs.count, pitch = tables.pitch;
    const auto end =
        static_cast<ptrdiff_t>(tile.advance != 0 ? tile.advance : tables.dst_run_bytes);
    constexpr auto line = static_cast<ptrdiff_t>(line_bytes);
    const size_t earned = line_bytes * threshold::prefetch_while_writing / 16;
    size_t credit = 0;
    for (size_t run = 0; run < runs; ++run, buffer += pitch) {
        char *const dst = tile.dst + tables.dst_runs.at[run];
        auto at = static_cast<ptrdiff_t>(least(to_line(dst), end));
        if (!tile.continues)
            move_part_line(dst, buffer, at);
        else if (at != 0)
            at -= line;
        for (; at + line <= end; at += line) {
            credit += earned;
            ahead.fetch(credit / line_bytes);
            credit %= line_bytes;
            if constexpr (streaming)
                stream_line(dst + at, buffer + at);
            else
                move_bytes<line_bytes>(dst + at, buffer + at);
        }
        if (tile.advance == 0)
            move_part_line(dst + at, buffer + at, end - at);
        else if (at != end)
            move_bytes<line_bytes>(buffer - line, buffer + end - line);
    }
    ahead.fetch(SIZE_MAX);
}

inline void permute_tile(const TileTables &tables, const TileVisit &tile, char *buffer) {
    SourcePrefetcher prefetcher(tables, tile.next_src);
    prefetch_run_ends(tables, tile);
    choose_gather(tables)(tables, buffer, tile.src, prefetcher);
    if (tile.streaming)
        write_runs<true>(tables, tile, buffer, prefetcher);
    else
        write_runs<false>(tables, tile, buffer, prefetcher);
}

} // namespace pitchcopy::host::PITCHCOPY_ISA
