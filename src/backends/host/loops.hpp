// Copies a transfer in host memory on the calling thread, with the loop that suits its shape. Any
// number of threads may call at once; nothing is kept between calls.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy::host {

enum class Stores {
    cached,    // ordinary stores
    streaming, // non-temporal wherever a whole cache line is written, and fenced before the return
};

// Takes a simplified transfer, with or without offsets, and ignores its places. It allocates
// nothing, writes nothing between rows, and reads no page that holds no byte of a row. An
// extent may be 1.
void copy_here(const Transfer &transfer, Stores stores) noexcept;

// The same, in a chosen instruction set.
struct LoopSet;
void copy_here(const Transfer &transfer, Stores stores, const LoopSet &loops) noexcept;

} // namespace pitchcopy::host
