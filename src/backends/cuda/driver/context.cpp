#include "backends/cuda/driver/context.hpp"

#include <map>
#include <mutex>
#include <utility>

namespace pitchcopy::cuda {
namespace {

// A hash table by context id, so that finding one takes no longer after thousands have come and
// gone. It is read without a lock. Neither lock is taken in a forked child, where the driver is
// lost.
constinit std::array<std::atomic<Context *>, 4096> buckets{};
constinit std::atomic<Context *> newest{nullptr};
constinit std::mutex adding_lock;
constinit std::mutex primaries_lock;
constinit std::map<int32_t, CUcontext> *primaries = nullptr;

bool is_dead(CUresult result) {
    return result == CUDA_ERROR_CONTEXT_IS_DESTROYED || result == CUDA_ERROR_INVALID_CONTEXT;
}

std::atomic<Context *> &bucket_of(unsigned long long id) noexcept {
    return buckets[id % buckets.size()];
}

Context *find(unsigned long long id) noexcept {
    Context *context = bucket_of(id).load(std::memory_order_acquire);
    while (context != nullptr && context->id != id)
        context = context->older_in_bucket;
    return context;
}

gpu::DeviceProfile profile_of(CUdevice device) {
    const auto attribute = [device](CUdevice_attribute which) {
        int value = 0;
        const CUresult result = cu().cuDeviceGetAttribute.attempt(&value, which, device);
        if (result != CUDA_ERROR_INVALID_VALUE) // one that this driver does not know
            cu().cuDeviceGetAttribute.check(result);
        return value;
    };
    return gpu::profile_from({attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                              attribute(CU_DEVICE_ATTRIBUTE_MAX_PITCH),
                              attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                              attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE),
                              attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
                              attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0,
                              attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0});
}

[[gnu::noinline]] Context &add(CUcontext handle, unsigned long long id) {
    CUdevice device = 0;
    {
        const ContextGuard guard(handle);
        cu().cuCtxGetDevice(&device);
    }
    const gpu::DeviceProfile profile = profile_of(device);

    const std::lock_guard lock(adding_lock);
    if (Context *context = find(id))
        return *context;
    auto *context = new Context{handle, id, device, profile, newest.load(), bucket_of(id).load()};
    newest.store(context, std::memory_order_release);
    bucket_of(id).store(context, std::memory_order_release);
    return *context;
}

// Where the library keeps its one reference to a device's primary context; null until it has one.
CUcontext &held_primary(int32_t device, const std::lock_guard<std::mutex> &) {
    if (primaries == nullptr)
        primaries = new std::map<int32_t, CUcontext>;
    return (*primaries)[device];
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
    CUcontext held = held_primary(device, std::lock_guard(primaries_lock));
    if (Context *context = held != nullptr ? live_context(held) : nullptr)
        return *context;

    // Starting a context takes long, so no lock is held meanwhile. After a reset only another
    // retain revives it, and threads may race here; whoever finds a reference there drops one.
    const CaptureModeGuard relaxed;
    CUdevice handle = 0;
    cu().cuDeviceGet(&handle, device);
    CUcontext retained = nullptr;
    cu().cuDevicePrimaryCtxRetain(&retained, handle);
    held = std::exchange(held_primary(device, std::lock_guard(primaries_lock)), retained);
    if (held != nullptr)
        cu().cuDevicePrimaryCtxRelease_v2.attempt(handle);
    return context_of(retained);
}

Context &context_on(int32_t device, Context *current) {
    return current != nullptr && current->device == device ? *current : primary_context(device);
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
