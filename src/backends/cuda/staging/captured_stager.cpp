#include "backends/cuda/staging/captured_stager.hpp"

#include "backends/host/copy.hpp"
#include "core/owned_transfers.hpp"
#include "gpu/stager.hpp"

namespace pitchcopy::cuda {
namespace {

// What all the host nodes of one copy share.
struct HostNodeState {
    explicit HostNodeState(const StagedCopy &copy)
        : transfers(copy.step.transfers), plan(copy.step.staging),
          packing(transfers.view(), plan.order), buffer(copy.buffer) {}

    OwnedTransfers transfers;
    gpu::StagingPlan plan;
    gpu::Packing packing;
    uint64_t buffer;
};

} // namespace

void stage_in_graph(const StagedCopy &copy) {
    const auto state = std::make_shared<const HostNodeState>(copy);
    uint64_t number = 0;
    for (gpu::Chunk chunk; !copy.packing.is_last(chunk); ++number) {
        chunk = copy.packing.chunk_after(chunk, state->plan.chunk_sizes);
        const auto host_half = [state, chunk] {
            gpu::copy_host_half(state->packing, state->plan, state->buffer, chunk);
        };
        if (copy.packing.uploads())
            add_host_node(copy.target, host_half);
        copy.queue_device_half(number, chunk);
        if (!copy.packing.uploads())
            add_host_node(copy.target, host_half);
    }
}

void copy_on_host_in_graph(std::span<const Transfer> transfers, uint32_t max_host_threads,
                           const StreamContext &target) {
    add_host_node(target, [owned = std::make_shared<const OwnedTransfers>(transfers),
                           max_host_threads] { host::copy(owned->view(), max_host_threads); });
}

} // namespace pitchcopy::cuda
