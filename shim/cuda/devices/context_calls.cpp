// Calls on a context that exists: questions, synchronisation, peer access.
#include "calls/api.hpp"
#include "graphs/capture.hpp"
#include "streams/queue.hpp"

namespace mock {

void api::cuCtxGetDevice_v2(CUdevice *device, CUcontext handle) {
    required(device) = context_or_current(handle)->device;
}

void api::cuCtxGetDevice(CUdevice *device) {
    api::cuCtxGetDevice_v2(device, nullptr);
}

void api::cuCtxGetId(CUcontext handle, unsigned long long *id) {
    required(id) = context_or_current(handle)->id;
}

void api::cuCtxGetFlags(unsigned *flags) {
    required(flags) = context_or_current(nullptr)->flags;
}

void api::cuCtxGetApiVersion(CUcontext handle, unsigned *version) {
    context_or_current(handle);
    required(version) = 3020;
}

void api::cuCtxGetStreamPriorityRange(int *least, int *greatest) {
    context_or_current(nullptr);
    if (least)
        *least = 0;
    if (greatest)
        *greatest = greatest_priority;
}

void api::cuCtxSynchronize_v2(CUcontext handle) {
    const auto context = context_or_current(handle);
    forbid_captures_in(*context);
    check_capture_safety();
    await_queued_work(*context);
    context->check_health();
}

void api::cuCtxSynchronize() {
    api::cuCtxSynchronize_v2(nullptr);
}

void api::cuCtxEnablePeerAccess(CUcontext handle, unsigned flags) {
    const auto context = current_context();
    allow_flags(flags, 0);
    const auto peer = context_or_current(handle_of(*find<Context>(handle)));
    if (peer->device == context->device)
        refuse(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, "both contexts are on device %d", peer->device);
    if (context->has_peer(peer->id))
        refuse(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, "access to device %d is already on",
               peer->device);
    context->peers.push_back(peer->id);
}

void api::cuCtxDisablePeerAccess(CUcontext handle) {
    const auto context = current_context();
    const auto peer = find<Context>(handle);
    if (!context->has_peer(peer->id))
        refuse(CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, "access to device %d is not on", peer->device);
    await_queued_work(*context);
    std::erase(context->peers, peer->id);
}

} // namespace mock
