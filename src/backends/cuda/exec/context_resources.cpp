#include "backends/cuda/exec/context_resources.hpp"

namespace pitchcopy::cuda {

void ContextResources::trim(CUcontext context) {
    const CaptureModeGuard relaxed;
    rings.trim(context);
    device_buffers.trim(context);
    pinned_buffers.trim(context);
}

ContextResources &resources_of(Context &context) {
    ContextResources *resources = context.resources.load(std::memory_order_acquire);
    if (resources != nullptr)
        return *resources;
    auto fresh = std::make_unique<ContextResources>();
    return context.resources.compare_exchange_strong(resources, fresh.get()) ? *fresh.release()
                                                                             : *resources;
}

} // namespace pitchcopy::cuda
