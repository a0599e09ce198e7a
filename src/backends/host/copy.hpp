// A host copy of any size, shared among the worker threads.
#pragma once

#include "backends/host/loops.hpp"

namespace pitchcopy::host {

// The bytes of cache lines that a side of a simplified transfer touches: the measure of its cost.
uint64_t traffic(const Transfer &transfer, const Side &side) noexcept;

// How many threads pay for a job of `bytes` that touches `traffic` on its two sides together, the
// caller's included. One for fewer than 64 KiB. `max_host_threads` is the caller's cap, or 0.
unsigned threads_for(uint64_t bytes, uint64_t traffic, uint32_t max_host_threads) noexcept;

// Streaming, for a job too large to stay in the cache.
Stores stores_for(uint64_t bytes) noexcept;

struct Method {
    uint64_t bytes;
    unsigned threads;
    Stores stores;
};

// What `copy` would do.
Method method_for(std::span<const Transfer> transfers, uint32_t max_host_threads) noexcept;

// Takes simplified transfers. Without threads or memory it is slower, but still right.
void copy(std::span<const Transfer> transfers, uint32_t max_host_threads) noexcept;
void copy(std::span<const Transfer> transfers, const Method &method) noexcept;

} // namespace pitchcopy::host
