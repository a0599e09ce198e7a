#include "backends/host/copy.hpp"

#include "backends/host/row_block.hpp"
#include "backends/host/shared_job.hpp"
#include "backends/host/thresholds.hpp"
#include "threads/cpus.hpp"
#include "threads/task_group.hpp"

#include <algorithm>

namespace pitchcopy::host {

[[gnu::hot]] uint64_t traffic(const Transfer &transfer, const Side &side) noexcept {
    // From the smallest stride up, axes lengthen one run for as long as they skip no whole line.
    uint64_t run = transfer.row_bytes, runs = transfer.count;
    for (uint32_t left = (1U << transfer.rank) - 1; left != 0;) {
        uint32_t axis = 0;
        uint64_t stride = UINT64_MAX;
        for (uint32_t other = 0; other < transfer.rank; ++other) {
            if ((left >> other & 1) != 0 && magnitude(side.stride[other]) < stride) {
                axis = other;
                stride = magnitude(side.stride[other]);
            }
        }
        left &= ~(1U << axis);
        if (stride < run + line_bytes)
            run += stride * (transfer.extent[axis] - 1);
        else
            runs *= transfer.extent[axis];
    }
    return runs * divide_up(run, line_bytes) * line_bytes;
}

[[gnu::hot]] unsigned threads_for(uint64_t bytes, uint64_t traffic,
                                  uint32_t max_host_threads) noexcept {
    // A source that repeats itself touches few lines, but its bytes must still be moved.
    const uint64_t cost = most(traffic, bytes);
    if (bytes < threshold::threaded_bytes || cost < threshold::threaded_traffic ||
        max_host_threads == 1)
        return 1;
    const uint64_t cap = max_host_threads != 0 ? max_host_threads : threshold::default_threads;
    return static_cast<unsigned>(std::min<uint64_t>(
        {cost / threshold::traffic_per_thread, cap, threads::usable_cpus(), threads::max_threads}));
}

[[gnu::hot]] Stores stores_for(uint64_t bytes) noexcept {
    if (bytes < threshold::least_streamed_job)
        return Stores::cached;
    const uint64_t cached = threads::last_cache_bytes() / threshold::cache_per_streamed_byte;
    return bytes <= least(cached, threshold::most_cached_job) ? Stores::cached : Stores::streaming;
}

[[gnu::hot]] CopyStrategy strategy_for(std::span<const Transfer> transfers,
                                       uint32_t max_host_threads) noexcept {
    uint64_t bytes = 0;
    for (const Transfer &transfer : transfers)
        bytes += total_bytes(transfer);
    if (bytes < threshold::threaded_bytes)
        return {bytes, 1, Stores::cached};
    uint64_t touched = 0;
    for (const Transfer &transfer : transfers) {
        touched += traffic(transfer, transfer.dst) + traffic(transfer, transfer.src);
        if (touched >= threads::max_threads * threshold::traffic_per_thread)
            break;
    }
    return {bytes, threads_for(bytes, touched, max_host_threads), stores_for(bytes)};
}

[[gnu::hot]] void copy(std::span<const Transfer> transfers, const CopyStrategy &strategy) noexcept {
    if (strategy.threads > 1)
        return copy_shared(transfers, strategy.threads, strategy.stores);
    for (const Transfer &transfer : transfers)
        copy_here(transfer, strategy.stores);
}

[[gnu::hot]] void copy(std::span<const Transfer> transfers, uint32_t max_host_threads) noexcept {
    copy(transfers, strategy_for(transfers, max_host_threads));
}

} // namespace pitchcopy::host
