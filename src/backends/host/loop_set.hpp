// The loops that are compiled once for each instruction set, and the choice among them.
#pragma once

#include "backends/host/block.hpp"

namespace pitchcopy::host {

struct LoopSet {
    const char *name;
    // Any block, in the order of its axes, through the cache.
    void (*move)(const Block &block);
    // Rows of a line or more, past the cache. Not fenced.
    void (*stream)(const Block &block);
    // Planes to pixels or back, for 2 to 4 channels of 1, 2 or 4 bytes. Does nothing and returns
    // false for any other block.
    bool (*weave)(const Block &block);
};

extern const LoopSet baseline_loops, avx2_loops, avx512_loops;

// Those that this CPU can run, best first; null past the last.
const LoopSet *supported_loops(unsigned rank) noexcept;

} // namespace pitchcopy::host
