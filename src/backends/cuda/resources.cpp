#include "backends/cuda/resources.hpp"

#include "backends/cuda/driver/stream_context.hpp"
#include "backends/cuda/exec/context_resources.hpp"
#include "backends/cuda/memory/pointer.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

#include <bitset>
#include <cinttypes>
#include <cstdio>

namespace pitchcopy::cuda {
namespace {

// What cuMemAllocPitch gives. That call is of no use here, since it takes few element sizes.
constexpr uint64_t pitch_alignment = 512;

// Runs `body` in the context that does a device's work.
template <class Body>
auto on_device(int32_t device, Body body) {
    start_driver();
    const CaptureModeGuard relaxed;
    Context *current = current_context();
    Context &context = context_on(device, current);
    const ContextGuard guard(context, current);
    return body(context);
}

// After one of these a context runs nothing more, and every wait in it returns at once.
bool is_sticky(int32_t result) {
    switch (result) {
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
        return true;
    default:
        return false;
    }
}

// Newest first. There are none in a forked child, whose parent's contexts are not its own.
template <class Visit>
void for_each_context(Visit visit) {
    for (Context *context = lost_to_fork() ? nullptr : known_contexts(); context != nullptr;
         context = context->older)
        visit(*context);
}

} // namespace

int32_t device_count() {
    start_driver();
    int count = 0;
    cu().cuDeviceGetCount(&count);
    return count;
}

void device_info(int32_t device, pc_device_info &info) {
    start_driver();
    CUdevice handle = 0;
    size_t bytes = 0;
    cu().cuDeviceGet(&handle, device);
    cu().cuDriverGetVersion(&info.driver_version);
    cu().cuDeviceGetName(info.name, sizeof info.name, handle);
    cu().cuDeviceTotalMem_v2(&bytes, handle);
    info.memory_bytes = bytes;
}

void *allocate(uint64_t *pitch, uint64_t row_bytes, uint64_t rows, pc_memory memory,
               int32_t device) {
    const uint64_t alignment = pitch != nullptr ? pitch_alignment : 1;
    const uint64_t padded = (row_bytes + alignment - 1) / alignment * alignment;
    if (padded > INT64_MAX / rows) {
        fail(PC_ERR_INVALID_VALUE, "%" PRIu64 " rows at pitch %" PRIu64 " overflow 63 bits", rows,
             padded);
    }
    void *pointer = on_device(device, [&](Context &) {
        void *host = nullptr;
        if (memory == PC_MEMORY_HOST) {
            cu().cuMemHostAlloc(&host, padded * rows,
                                CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
            return host;
        }
        CUdeviceptr address = 0;
        cu().cuMemAlloc_v2(&address, padded * rows);
        return reinterpret_cast<void *>(address);
    });
    if (pitch != nullptr)
        *pitch = padded;
    return pointer;
}

// The driver's frees wait for the context's work. cuCtxSynchronize would too, but would spoil
// another thread's capture.
void release(void *pointer, const pc_place &place) {
    require_driver();
    if (owner_of(place) == nullptr || place.kind == PC_KIND_MANAGED) {
        fail(PC_ERR_INVALID_VALUE,
             "pointer %p is pool, virtual or managed memory, and so not from pc_alloc", pointer);
    }
    const CaptureModeGuard relaxed;
    const ContextGuard guard(owner_of(place));
    const auto check = [&](const auto &free, auto argument) {
        const CUresult result = free.attempt(argument);
        if (result == CUDA_ERROR_INVALID_VALUE)
            fail(PC_ERR_INVALID_VALUE, "pointer %p was not allocated by pc_alloc", pointer);
        free.check(result);
    };
    if (place.kind == PC_KIND_PINNED)
        check(cu().cuMemFreeHost, pointer);
    else
        check(cu().cuMemFree_v2, reinterpret_cast<CUdeviceptr>(pointer));
}

pc_stream create_stream(int32_t device) {
    return on_device(
        device, [](Context &) { return reinterpret_cast<pc_stream>(make_stream().release()); });
}

void synchronize_stream(pc_stream stream, int32_t device) try {
    on_device(device, [&](Context &) {
        if (is_capturing(reinterpret_cast<CUstream>(stream)))
            fail(PC_ERR_INVALID_VALUE, "the stream is capturing, so there is nothing to wait for");
        cu().cuStreamSynchronize(reinterpret_cast<CUstream>(stream));
    });
} catch (const Failure &thrown) {
    // The stream will never reach the end of its deferred copies, and their threads must not touch
    // the caller's memory once this wait has returned.
    for_each_context([&](const Context &context) {
        ContextResources *resources = context.resources.load();
        if (resources != nullptr && context.device == device && is_sticky(thrown.error.driver_code))
            resources->rings.abandon_deferred_copies();
    });
    throw;
}

void destroy_stream(pc_stream stream, int32_t device) {
    if (is_default_stream(stream))
        fail(PC_ERR_INVALID_VALUE, "stream %" PRIuPTR " is a default stream", stream);
    on_device(device,
              [&](Context &) { cu().cuStreamDestroy_v2(reinterpret_cast<CUstream>(stream)); });
}

// Copies do without whatever cannot be had, so that is no failure here either.
void prepare(int32_t device) {
    on_device(device, [](Context &context) {
        const char *no_kernels = context.module.load();
        if (no_kernels != nullptr && logging())
            std::fprintf(stderr, "pitchcopy: device %d has no kernels: %s\n", context.device,
                         no_kernels);
        resources_of(context).rings.prepare();
    });
}

void trim() noexcept {
    for_each_context([](const Context &context) {
        if (ContextResources *resources = context.resources.load())
            guarded(nullptr, [&] { resources->trim(context.handle); });
    });
}

void describe(char *buffer, size_t capacity) noexcept {
    Text text({buffer, capacity});
    describe_driver(text);
    std::bitset<256> seen;
    for_each_context([&](const Context &context) {
        const char *status = context.module.status();
        const size_t device = static_cast<size_t>(context.device) % seen.size();
        if (status != nullptr && !seen.test(device)) {
            seen.set(device);
            text.add("\nkernels on device %d: %s", context.device, status);
        }
    });
}

} // namespace pitchcopy::cuda
