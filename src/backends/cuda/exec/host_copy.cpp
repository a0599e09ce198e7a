#include "backends/cuda/exec/host_copy.hpp"

#include "backends/host/copy.hpp"
#include "core/split.hpp"

#include <algorithm>

namespace pitchcopy::cuda {

bool is_all_pageable(std::span<const Transfer> transfers) noexcept {
    return std::all_of(transfers.begin(), transfers.end(), [](const Transfer &transfer) {
        return transfer.dst.place.kind == PC_KIND_PAGEABLE &&
               transfer.src.place.kind == PC_KIND_PAGEABLE;
    });
}

void run_host(std::span<const Transfer> transfers, const StreamContext &lane) {
    const uint32_t threads = lane.options.max_host_threads;
    if (lane.capturing) {
        const auto kept = std::make_shared<const OwnedTransfers>(transfers);
        return queue_host_task(lane, [kept, threads] { host::copy(kept->view(), threads); });
    }
    if (lane.stream != nullptr || !is_all_pageable(transfers))
        cu().cuStreamSynchronize(lane.stream);
    host::copy(transfers, threads);
}

} // namespace pitchcopy::cuda
