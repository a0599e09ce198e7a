// The loops that are compiled once for each instruction set (in isa/), and the choice among them.
// The tables are constants, and any thread may call them.
#pragma once

#include "backends/host/row_block.hpp"

namespace pitchcopy::host {

struct TileTables;
struct TileVisit;

struct LoopSet {
    const char *name;
    // Any block, in the order of its axes, with ordinary stores.
    void (*move)(const RowBlock &block);
    // Rows of a cache line or more, with streaming stores. The caller issues the store fence.
    void (*stream)(const RowBlock &block);
    // Interleaves 2 to 4 planes of 1, 2 or 4-byte elements into pixels, or splits pixels into
    // planes. Does nothing and returns false for any other block.
    bool (*interleave)(const RowBlock &block);
    // Transposes 1, 2, 4 or 8-byte elements that are adjacent along the inner axis in the
    // destination and along the outer in the source, at least 16 bytes each way. Does nothing and
    // returns false for any other block.
    bool (*transpose_squares)(const RowBlock &block);
    // One tile of a permutation, by way of `buffer`. The caller issues the store fence.
    void (*permute_tile)(const TileTables &tables, const TileVisit &tile, char *buffer);
};

extern const LoopSet baseline_loops, avx2_loops, avx512_loops;

// Those that this CPU can run, best first; null past the last.
const LoopSet *supported_loops(unsigned rank) noexcept;

} // namespace pitchcopy::host
