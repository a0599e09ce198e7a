#include "devices/context.hpp"

#include "calls/api.hpp"
#include "calls/lock.hpp"
#include "graphs/capture.hpp"
#include "memory/allocation.hpp"
#include "streams/queue.hpp"

#include <cstdio>
#include <cstring>

namespace mock {
namespace {

constexpr unsigned known_context_flags = 0xff;

struct Contexts {
    shared_ptr<Context> primary[max_devices];
    std::vector<shared_ptr<Context>> active;
    uint64_t last_id = 0;
};

// Plain data, because a thread's destructors run before the atexit handlers that still need it.
thread_local struct {
    CUcontext entries[256];
    size_t depth;
} stack;

CUcontext top() {
    return stack.depth ? stack.entries[stack.depth - 1] : nullptr;
}

void check_room_on_stack() {
    if (stack.depth == std::size(stack.entries))
        refuse(CUDA_ERROR_OUT_OF_MEMORY, "this thread has pushed %zu contexts", stack.depth);
}

void activate(const shared_ptr<Context> &context) {
    Contexts &all = immortal<Contexts>();
    all.active.push_back(context);
    context->id = ++all.last_id;
    context->sticky = CUDA_SUCCESS;
    context->tally = Tally(PC_MOCK_CONTEXTS);
}

void deactivate(const shared_ptr<Context> &context) {
    finish_work(*context);
    if (context->id == 0)
        return;
    abandon_captures(*context);
    for (const auto &object : objects_owned_by(context->id)) {
        object->tally.note_abandoned();
        withdraw(object->handle);
    }
    free_memory_of(*context);
    context->legacy_stream.reset();
    context->thread_streams.clear();
    context->peers.clear();
    context->id = 0;
    context->tally = {};
    std::erase(immortal<Contexts>().active, context);
}

const shared_ptr<Context> &primary_context(CUdevice device) {
    shared_ptr<Context> &context = immortal<Contexts>().primary[checked_device(device)];
    if (!context) {
        context = create<Context>();
        context->device = device;
        context->primary = true;
    }
    return context;
}

} // namespace

bool Context::has_peer(uint64_t context_id) const {
    for (const uint64_t peer : peers)
        if (peer == context_id)
            return true;
    return false;
}

void Context::poison(CUresult code, const char *reason) {
    sticky = code;
    std::snprintf(sticky_reason, sizeof sticky_reason, "%s", reason);
}

void Context::check_health() const {
    if (sticky != CUDA_SUCCESS)
        refuse(sticky, "the context has an earlier error: %s", sticky_reason);
}

shared_ptr<Context> try_current_context() {
    auto context = try_find<Context>(top());
    return context && context->id != 0 ? context : nullptr;
}

shared_ptr<Context> context_or_current(CUcontext handle) {
    if (!handle && !top())
        refuse(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
    auto context = try_find<Context>(handle ? handle : top());
    if (!context || context->id == 0)
        refuse(CUDA_ERROR_CONTEXT_IS_DESTROYED,
               "context %p was destroyed, or reset and not retained",
               static_cast<void *>(handle ? handle : top()));
    return context;
}

shared_ptr<Context> current_context() {
    auto context = context_or_current(nullptr);
    context->check_health();
    return context;
}

const std::vector<shared_ptr<Context>> &active_contexts() {
    return immortal<Contexts>().active;
}

void api::cuDevicePrimaryCtxRetain(CUcontext *handle, CUdevice device) {
    const auto &context = primary_context(device);
    required(handle) = handle_of(*context);
    if (context->id == 0)
        activate(context);
    ++context->retains;
}

void api::cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    const auto &context = primary_context(device);
    if (context->retains == 0)
        refuse(CUDA_ERROR_INVALID_CONTEXT, "device %d's primary context is not retained", device);
    // The wait lets other threads in, and one of them may retain the context.
    if (context->retains == 1)
        finish_work(*context);
    if (context->retains == 0)
        return;
    if (--context->retains == 0)
        deactivate(context);
}

void api::cuDevicePrimaryCtxReset_v2(CUdevice device) {
    deactivate(primary_context(device));
}

void api::cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
    allow_flags(flags, known_context_flags);
    primary_context(device)->flags = flags;
}

void api::cuDevicePrimaryCtxRelease(CUdevice device) {
    api::cuDevicePrimaryCtxRelease_v2(device);
}

void api::cuDevicePrimaryCtxReset(CUdevice device) {
    api::cuDevicePrimaryCtxReset_v2(device);
}

void api::cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
    if (primary_context(device)->id != 0)
        refuse(CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE, "device %d's primary context is active", device);
    api::cuDevicePrimaryCtxSetFlags_v2(device, flags);
}

void api::cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
    const auto &context = primary_context(device);
    required(flags) = context->flags;
    required(active) = context->id != 0;
}

void api::cuCtxCreate_v2(CUcontext *handle, unsigned flags, CUdevice device) {
    required(handle);
    allow_flags(flags, known_context_flags);
    checked_device(device);
    check_room_on_stack();
    const auto context = create<Context>();
    context->device = device;
    context->flags = flags;
    activate(context);
    *handle = stack.entries[stack.depth++] = handle_of(*context);
}

void api::cuCtxCreate_v3(CUcontext *handle, CUexecAffinityParam * /*affinities*/, int count,
                         unsigned flags, CUdevice device) {
    if (count != 0)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model execution affinity");
    api::cuCtxCreate_v2(handle, flags, device);
}

void api::cuCtxCreate_v4(CUcontext *handle, CUctxCreateParams_st *parameters, unsigned flags,
                         CUdevice device) {
    // Toolkits before 12.5 lack the type.
    struct Parameters {
        CUexecAffinityParam *affinities;
        int count;
        void *graphics;
    } given{};
    if (parameters)
        std::memcpy(&given, parameters, sizeof given);
    if (given.graphics)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model CUDA in graphics");
    api::cuCtxCreate_v3(handle, given.affinities, given.count, flags, device);
}

void api::cuCtxDestroy_v2(CUcontext handle) {
    const auto context = find<Context>(handle);
    if (context->primary)
        refuse(CUDA_ERROR_INVALID_CONTEXT, "a primary context is released, not destroyed");
    deactivate(context);
    withdraw(context->handle);
    if (top() == handle)
        --stack.depth;
}

void api::cuCtxAttach(CUcontext *handle, unsigned flags) {
    allow_flags(flags, 0);
    const auto context = context_or_current(nullptr);
    required(handle) = handle_of(*context);
    ++context->attachments;
}

void api::cuCtxDetach(CUcontext handle) {
    const auto context = find<Context>(handle);
    if (top() != handle)
        refuse(CUDA_ERROR_INVALID_CONTEXT, "only the current context can be detached");
    if (context->attachments != 0)
        --context->attachments;
    else
        api::cuCtxDestroy_v2(handle);
}

void api::cuCtxPushCurrent_v2(CUcontext handle) {
    if (!handle)
        invalid("the context is NULL");
    find<Context>(handle);
    check_room_on_stack();
    stack.entries[stack.depth++] = handle;
}

void api::cuCtxPopCurrent_v2(CUcontext *handle) {
    if (!top())
        refuse(CUDA_ERROR_INVALID_CONTEXT, "this thread has no context to pop");
    if (handle)
        *handle = top();
    --stack.depth;
}

void api::cuCtxSetCurrent(CUcontext handle) {
    if (handle)
        find<Context>(handle);
    if (stack.depth != 0)
        --stack.depth;
    if (handle)
        stack.entries[stack.depth++] = handle;
}

void api::cuCtxGetCurrent(CUcontext *handle) {
    required(handle) = top();
}

} // namespace mock
