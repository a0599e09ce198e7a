#include "devices.hpp"

#include <cinttypes>

#include "run.hpp"
#include "scopes.hpp"

namespace pitchcopy::hip {
namespace {

// HIP has no pitched allocation of pinned memory.
constexpr uint64_t pinned_pitch_alignment = 256;

} // namespace

void device_count(int32_t *count) {
    const hipError_t result = PC_HIP_RESULT(hipGetDeviceCount, count);
    if (result == hipErrorNoDevice) {
        forget_last_error();
        fail(PC_ERR_NO_DEVICE, result, "the HIP runtime finds no GPU (hipErrorNoDevice)");
    }
    check(result, "hipGetDeviceCount");
    is_live(); // so that a later fork is noticed
}

void device_info(int32_t device, pc_device_info *info) {
    size_t bytes = 0;
    PC_HIP_CALL(hipDriverGetVersion, &info->driver_version);
    PC_HIP_CALL(hipDeviceGetName, info->name, sizeof info->name, device);
    PC_HIP_CALL(hipDeviceTotalMem, &bytes, device);
    info->memory_bytes = bytes;
}

void allocate(void **pointer, uint64_t *pitch, uint64_t row_bytes, uint64_t rows, pc_memory memory,
              int32_t device) {
    const OnDevice on_device(device);
    const RelaxedCapture relaxed;
    size_t padded = row_bytes, bytes = 0;
    if (pitch)
        padded = (row_bytes + pinned_pitch_alignment - 1) & ~(pinned_pitch_alignment - 1);
    // hipMallocPitch lets this product wrap.
    if (__builtin_mul_overflow(padded, rows, &bytes) || bytes > INT64_MAX)
        fail(PC_ERR_OUT_OF_MEMORY, 0, "no room for %" PRIu64 " rows of %zu bytes", rows, padded);

    if (memory == PC_MEMORY_HOST)
        PC_HIP_CALL(hipHostMalloc, pointer, bytes, hipHostMallocPortable);
    else if (pitch)
        PC_HIP_CALL(hipMallocPitch, pointer, &padded, row_bytes, rows);
    else
        PC_HIP_CALL(hipMalloc, pointer, bytes);
    if (pitch)
        *pitch = padded;
}

void deallocate(void *pointer, const pc_place *place) {
    const RelaxedCapture relaxed;
    if (place->kind != PC_KIND_PINNED)
        return PC_HIP_CALL(hipFree, pointer);

    // hipHostFree would also take registered memory, which has no base of HIP's own.
    void *base = nullptr;
    size_t size = 0;
    PC_HIP_CALL(hipMemGetAddressRange, &base, &size, pointer);
    if (base != pointer)
        fail(PC_ERR_INVALID_VALUE, 0, "%p was registered with HIP, not allocated by it", pointer);
    PC_HIP_CALL(hipHostFree, pointer);
}

void stream_create(pc_stream *stream, int32_t device) {
    const OnDevice on_device(device);
    hipStream_t created = nullptr;
    PC_HIP_CALL(hipStreamCreateWithFlags, &created, hipStreamNonBlocking);
    *stream = reinterpret_cast<pc_stream>(created);
}

void stream_synchronize(pc_stream stream, int32_t device) {
    const OnDevice on_device(device);
    const RelaxedCapture relaxed;
    PC_HIP_CALL(hipStreamSynchronize, stream_of(stream));
}

void stream_destroy(pc_stream stream, int32_t device) {
    const OnDevice on_device(device);
    PC_HIP_CALL(hipStreamDestroy, stream_of(stream));
}

} // namespace pitchcopy::hip
