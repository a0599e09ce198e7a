// The CUDA contexts that the library has seen, and guards that change the calling thread's context
// or capture mode for a scope. The library owns each Context for the life of the process. Any
// thread may call these; finding a context that is already known takes no lock.
#pragma once

#include "backends/cuda/driver/kernel_module.hpp"
#include "gpu/device_profile.hpp"

#include <atomic>

namespace pitchcopy::cuda {

struct ContextResources; // exec/context_resources.hpp

// Never destroyed: once its context is dead, so is every handle in it.
struct Context {
    CUcontext handle;
    unsigned long long id; // a reset keeps the handle, and changes this
    CUdevice device;
    gpu::DeviceProfile profile;
    Context *older, *older_in_bucket;
    KernelModule module{};
    std::atomic<ContextResources *> resources{nullptr}; // made at first need
};

Context &context_of(CUcontext handle);
// Null if the thread has none, or a destroyed one.
Context *current_context();
// Retains it for the life of the process.
Context &primary_context(int32_t device);
// The current context if that is on the device, else the primary one.
Context &context_on(int32_t device, Context *current);

// The newest context; `older` leads to the rest. Some of them may have died.
Context *known_contexts() noexcept;

// Makes a context current until the end of the scope.
class ContextGuard {
public:
    explicit ContextGuard(CUcontext context) : pushed_(true) { cu().cuCtxPushCurrent_v2(context); }
    ContextGuard(const Context &context, const Context *current) : pushed_(&context != current) {
        if (pushed_)
            cu().cuCtxPushCurrent_v2(context.handle);
    }
    ~ContextGuard() {
        if (pushed_)
            leave();
    }
    ContextGuard(const ContextGuard &) = delete;
    ContextGuard &operator=(const ContextGuard &) = delete;

private:
    static void leave() noexcept;

    bool pushed_;
};

// While any thread captures in global mode, allocating, freeing or waiting would spoil its capture
// unless this thread is in relaxed mode.
class CaptureModeGuard {
public:
    CaptureModeGuard();
    ~CaptureModeGuard();
    CaptureModeGuard(const CaptureModeGuard &) = delete;
    CaptureModeGuard &operator=(const CaptureModeGuard &) = delete;

private:
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

} // namespace pitchcopy::cuda
