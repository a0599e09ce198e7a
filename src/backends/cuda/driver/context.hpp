// Contexts: which one is meant, how to enter it, and what the library keeps in each.
#pragma once

#include "backends/cuda/driver/kernel_module.hpp"
#include "backends/cuda/memory/buffer_pool.hpp"
#include "backends/cuda/memory/staging_ring.hpp"

#include <atomic>

namespace pitchcopy::cuda {

struct DeviceTraits {
    uint32_t multiprocessors;
    uint64_t max_pitch;
    bool reads_pageable; // then the driver need not be done with pageable memory when it returns
};

// Never destroyed: once its context is dead, so is every handle in it.
struct Context {
    CUcontext handle;
    unsigned long long id; // a reset keeps the handle, and changes this
    CUdevice device;
    DeviceTraits traits;
    KernelModule module{};
    Rings rings{};
    BlockPool tables{PC_KIND_DEVICE};
    BlockPool graph_buffers{PC_KIND_PINNED};
    std::atomic<Context *> next{nullptr};
};

Context &context_of(CUcontext handle);
// Null if the thread has none, or a destroyed one.
Context *current_context();
// Retains it for the life of the process.
Context &primary_context(int32_t device);
// The current context if that is on the device, else the primary one.
Context &context_on(int32_t device, Context *current);
// The context that holds a place's memory, or that stands in where none does.
Context &home_of(const pc_place &place, Context *current);

// The head of the list of contexts seen, some of which may have died.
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
