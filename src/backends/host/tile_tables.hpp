// What the loops of isa/permute.hpp are told about a tile. permute.cpp works it out once for a
// transfer, on the stack of the thread that copies.
//
// A tile goes from the source to a buffer that is laid out as the destination's runs, and from
// there to the destination. For the first half, it is seen as a stack of matrices. A matrix's row
// is contiguous in the source, and its column in the buffer; each may span several axes.
#pragma once

#include "backends/host/row_block.hpp"

#include <cstdint>

namespace pitchcopy::host {

constexpr size_t tile_table_entries = 256;

template <class Offset>
struct OffsetTable {
    size_t count;
    Offset at[tile_table_entries];
};

struct TileTables {
    size_t width;                        // of an element, in bytes
    OffsetTable<ptrdiff_t> matrix_src;   // where each matrix starts in the source
    OffsetTable<uint32_t> matrix_buffer; // and in the buffer
    OffsetTable<ptrdiff_t> rows;         // from a matrix's start, in the source
    OffsetTable<uint32_t> columns;       // from a matrix's start, in the buffer
    OffsetTable<ptrdiff_t> src_runs, dst_runs;
    size_t src_run_bytes, dst_run_bytes;
    size_t pitch; // between the destination's runs in the buffer
};

// One tile's addresses. Where a tile's runs carry on from those of the tile before, the part of a
// cache line at their end is kept in the buffer, just before the run, so that it is written whole.
struct TileVisit {
    char *dst;
    const char *src;
    const char *next_src; // to prefetch, or null
    bool continues;       // the tile before
    size_t advance;       // how far along its runs the next tile starts; 0 if it starts elsewhere
    bool streaming;
};

} // namespace pitchcopy::host
