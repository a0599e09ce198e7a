// Copies a transfer in host memory on the calling thread, with the loop that suits its shape. Any
// number of threads may call at once; nothing is kept between calls.
#pragma once

#include "backends/host/stores.hpp"
#include "core/transfer.hpp"

namespace pitchcopy::host {

// Takes a simplified transfer, with or without offsets, and ignores its places. It allocates
// nothing, writes nothing between rows, and reads no page that holds no byte of a row. An
// extent may be 1. Streaming stores are fenced before it returns.
void copy_here(const Transfer &transfer, Stores stores) noexcept;

// The same, in a chosen instruction set.
struct LoopSet;
void copy_here(const Transfer &transfer, Stores stores, const LoopSet &loops) noexcept;

} // namespace pitchcopy::host
