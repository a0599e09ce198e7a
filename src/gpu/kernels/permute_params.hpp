// The parameters of the permute kernels. Plain data, compiled for the host and the device alike:
// gpu/permute_layout.hpp fills it in, and permute.hpp says how a kernel uses it.
#pragma once

#include "gpu/kernels/descriptors.hpp"

namespace pitchcopy::kernels {

// A transfer's axes, and one more for the elements of a row.
constexpr uint32_t permute_max_axes = max_axes + 1;

// Positions in shared memory are kept in 16 bits, and a launch gets this much without asking.
constexpr uint32_t permute_max_shared_bytes = 48 << 10;

// The bytes in a word that is loaded from global memory, and in one that is stored there. Single
// bytes are loaded four at a time, so that runs can start on any bank of shared memory.
constexpr uint32_t permute_load_bytes(uint32_t element) {
    return element == 1 ? 4 : element == 8 ? 8 : 16;
}
constexpr uint32_t permute_store_bytes(uint32_t element) {
    return element <= 4 ? 4 * element : element;
}

// An axis that is walked in `count` steps of `step` indices. The last step stops short, at index
// `last`, so that it overlaps the one before and nothing is left over.
struct Steps {
    Divisor count;
    uint32_t step, last;
};

// An axis from tile to tile, with its strides in bytes.
struct GridAxis {
    Steps steps;
    int64_t dst, src;
};

// An axis within a tile, with its strides in bytes in global and in shared memory.
struct BoxAxis {
    Steps steps;
    int32_t global, shared;
};

struct BoxAxes {
    uint32_t rank;
    uint32_t count; // the product of the axes' counts
    uint32_t table; // where in shared memory the kernel lists the offsets that they give
    BoxAxis axes[permute_max_axes];
};

// An entry in the table of runs: where one starts, in bytes from the tile's first.
struct alignas(8) RunStart {
    int32_t global, shared;
};

// One side of a tile, as contiguous runs of one length.
struct TileSide {
    uint32_t run_bytes;
    uint32_t words;        // the most that a run has
    uint32_t words_magic;  // 2^31 / words, rounded up
    uint32_t runs_at_once; // how many a block has threads for; at least 1
    BoxAxes runs;
};

// The addresses of a tile's first runs. Shared memory starts with two: this tile's and the next's.
struct alignas(16) TileStart {
    uint64_t dst, src;
};

struct PermuteParams {
    uint64_t dst, src; // the first tile's TileStart
    // A tile whose source starts in [safe_begin, safe_end) loads no word that overhangs the
    // allocation, which is [readable_begin, readable_end).
    uint64_t safe_begin, safe_end, readable_begin, readable_end;
    uint32_t tiles;
    uint32_t grid_rank;
    uint32_t shared_bytes;
    uint32_t data;          // where in shared memory the source's runs start
    uint32_t first_element; // where the destination's first element lies among them
    uint32_t word_table;    // where in shared memory the kernel lists each stored word's elements
    uint32_t alignments;    // 1 if the destination's runs are whole words, else elements per word
    TileSide read, write;
    BoxAxes elements; // of one run of the destination
    GridAxis grid[permute_max_axes];
};

} // namespace pitchcopy::kernels
