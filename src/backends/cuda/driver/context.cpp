#include "backends/cuda/driver/context.hpp"

#include "backends/cuda/memory/pointer.hpp"

#include <map>
#include <mutex>

namespace pitchcopy::cuda {
namespace {

// Read without a lock. Neither lock is taken in a forked child, where the driver is lost.
constinit std::atomic<Context *> newest{nullptr};
constinit std::mutex list_lock;
constinit std::mutex primaries_lock;
constinit std::map<int32_t, CUcontext> *primaries = nullptr;

bool is_dead(CUresult result) {
    return result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_INVALID_CONTEXT;
}

Context *find(unsigned long long id) noexcept {
    Context *context = known_contexts();
    while (context != nullptr && context->id != id)
        context = context->next.load(std::memory_order_acquire);
    return context;
}

int attribute(CUdevice_attribute which, CUdevice device) {
    int value = 0;
    cu().cuDeviceGetAttribute(&value, which, device);
    return value;
}

void drop_earlier_holders(CUcontext handle) noexcept {
    std::atomic<Context *> *link = &newest;
    while (Context *context = link->load()) {
        if (context->handle == handle)
            link->store(context->next.load());
        else
            link = &context->next;
    }
}

// Dropped entries stay reachable from here, since a plan or another thread may still point to one.
struct Kept {
    Context context;
    Kept *earlier;
};
constinit Kept *kept = nullptr;

[[gnu::noinline]] Context &add(CUcontext handle, unsigned long long id) {
    CUdevice device = 0;
    {
        const ContextGuard guard(handle);
        cu().cuCtxGetDevice(&device);
    }
    const DeviceTraits traits{
        static_cast<uint32_t>(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device)),
        static_cast<uint64_t>(attribute(CU_DEVICE_ATTRIBUTE_MAX_PITCH, device)),
        attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device) != 0};

    const std::lock_guard lock(list_lock);
    if (Context *context = find(id))
        return *context;
    kept = new Kept{{handle, id, device, traits}, kept};
    drop_earlier_holders(handle);
    kept->context.next.store(newest.load());
    newest.store(&kept->context, std::memory_order_release);
    return kept->context;
}

Context *live_context(CUcontext handle) {
    unsigned long long id = 0;
    const CUresult result = cu().cuCtxGetId.attempt(handle, &id);
    if (is_dead(result))
        return nullptr;
    cu().cuCtxGetId.check(result);
    Context *context = find(id);
    return context != nullptr ? context : &add(handle, id);
}

} // namespace

Context *known_contexts() noexcept {
    return newest.load(std::memory_order_acquire);
}

Context &context_of(CUcontext handle) {
    Context *context = live_context(handle);
    if (context == nullptr)
        fail_call("cuCtxGetId", CUDA_ERROR_CONTEXT_IS_DESTROYED);
    return *context;
}

[[gnu::hot, gnu::flatten]] Context *current_context() {
    CUcontext handle = nullptr;
    cu().cuCtxGetCurrent(&handle);
    return handle != nullptr ? live_context(handle) : nullptr;
}

Context &primary_context(int32_t device) {
    const std::lock_guard lock(primaries_lock);
    if (primaries == nullptr)
        primaries = new std::map<int32_t, CUcontext>;
    CUcontext &held = (*primaries)[device];
    if (Context *context = held != nullptr ? live_context(held) : nullptr)
        return *context;

    // After a reset, only another retain revives it; the library still keeps a single count.
    const CaptureModeGuard relaxed;
    CUdevice handle = 0;
    cu().cuDeviceGet(&handle, device);
    CUcontext retained = nullptr;
    cu().cuDevicePrimaryCtxRetain(&retained, handle);
    if (held != nullptr)
        cu().cuDevicePrimaryCtxRelease_v2.attempt(handle);
    held = retained;
    return context_of(held);
}

Context &context_on(int32_t device, Context *current) {
    return current != nullptr && current->device == device ? *current : primary_context(device);
}

Context &home_of(const pc_place &place, Context *current) {
    CUcontext owner = owner_of(place);
    if (owner == nullptr)
        return context_on(place.device, current);
    return current != nullptr && current->handle == owner ? *current : context_of(owner);
}

// A destructor has no way to report, so a refusal is tried once more rather than leaving the
// caller in the wrong context or mode.
void ContextGuard::leave() noexcept {
    CUcontext popped = nullptr;
    if (cu().cuCtxPopCurrent_v2.attempt(&popped) != CUDA_SUCCESS)
        cu().cuCtxPopCurrent_v2.attempt(&popped);
}

[[gnu::hot]] CaptureModeGuard::CaptureModeGuard() {
    cu().cuThreadExchangeStreamCaptureMode(&mode_);
}

[[gnu::hot]] CaptureModeGuard::~CaptureModeGuard() {
    if (cu().cuThreadExchangeStreamCaptureMode.attempt(&mode_) != CUDA_SUCCESS)
        cu().cuThreadExchangeStreamCaptureMode.attempt(&mode_);
}

} // namespace pitchcopy::cuda
