// The host's copy loops, on the calling thread.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy::host {

enum class Stores {
    cached,
    streaming, // past the cache wherever whole lines are written; fenced before the return
};

// Takes a simplified transfer, with or without offsets, and ignores its places. It allocates
// nothing, writes nothing between rows, and reads no page that holds no byte of a row. An
// extent may be 1.
void copy_here(const Transfer &transfer, Stores stores) noexcept;

// The same, in a chosen instruction set.
struct LoopSet;
void copy_here(const Transfer &transfer, Stores stores, const LoopSet &loops) noexcept;

} // namespace pitchcopy::host
