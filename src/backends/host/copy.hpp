// Host-to-host copies of any size: how many threads and which stores to use, and the copy itself.
// Any thread may call these. They keep nothing, and borrow workers from the thread pool.
#pragma once

#include "backends/host/loops.hpp"

namespace pitchcopy::host {

// The bytes of cache lines that a side of a simplified transfer touches: the measure of its cost.
uint64_t traffic(const Transfer &transfer, const Side &side) noexcept;

// The number of threads worth using, the caller's included, for a job of `bytes` that touches
// `traffic` on its two sides together. Always 1 below 64 KiB. `max_host_threads` is a cap, or 0.
unsigned threads_for(uint64_t bytes, uint64_t traffic, uint32_t max_host_threads) noexcept;

// Streaming stores for a job too large to stay in the cache, and ordinary ones otherwise.
Stores stores_for(uint64_t bytes) noexcept;

struct CopyStrategy {
    uint64_t bytes;
    unsigned threads;
    Stores stores;
};

// The threads and stores that `copy` would use for these transfers.
CopyStrategy strategy_for(std::span<const Transfer> transfers, uint32_t max_host_threads) noexcept;

// Takes simplified transfers. Without threads or memory it is slower, but still right.
void copy(std::span<const Transfer> transfers, uint32_t max_host_threads) noexcept;
void copy(std::span<const Transfer> transfers, const CopyStrategy &strategy) noexcept;

} // namespace pitchcopy::host
