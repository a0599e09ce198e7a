#include "backends/cuda/staging/device_half.hpp"

#include "backends/cuda/enqueue/memcpy.hpp"

namespace pitchcopy::cuda {

// A kernel reads or writes the slot in place (zero-copy), so no device scratch is needed.
void StagedCopy::queue_device_half(uint64_t number, const gpu::Chunk &chunk) const {
    const gpu::StagingPlan &plan = step.staging;
    const uint64_t slot = buffer + number % plan.slots * plan.slot_bytes;
    if (!step.tables.empty()) {
        const uint64_t base = gpu::device_address(buffer_place, slot);
        const bool up = packing.uploads();
        return launch(step.tables[number], tables, up ? 0 : base, up ? base : 0, target);
    }
    const auto queue = [&](const Transfer &part) {
        if (plan.uses_kernels())
            launch(gpu::SingleLaunch(part, inputs), target);
        else
            queue_memcpy(part, target);
    };
    std::array<uint64_t, 128> offsets;
    packing.for_each_device_part(chunk, slot, buffer_place, offsets, std::cref(queue));
}

} // namespace pitchcopy::cuda
