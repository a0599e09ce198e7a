#include "harness/gpu.hpp"

#include "harness/library.hpp"
#include "harness/text.hpp"

#include <cstdlib>
#include <cstring>

namespace pitchcopy::bench {

Gpu::Gpu(int32_t ordinal) {
    pc_device_info info = {};
    info.struct_size = sizeof info;
    call(pc_device_get_info, ordinal, &info);
    call(pc_prepare, ordinal);
    is_mock_ = find_driver_symbol("pc_mock_configure") != nullptr;
    description_ = formatted("%s, CUDA %d.%d%s", info.name, info.driver_version / 1000,
                             info.driver_version % 1000 / 10,
                             is_mock_ ? " (the mock driver: its timings mean nothing)" : "");

    driver().cuInit(0);
    driver().cuDeviceGet(&device_, ordinal);
    driver().cuDevicePrimaryCtxRetain(&context_, device_);
    driver().cuCtxSetCurrent(context_);
    driver().cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING);
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has already loaded the driver
Gpu::~Gpu() {
    driver().cuStreamDestroy.attempt(stream_);
    pc_trim();
    driver().cuCtxSetCurrent.attempt(nullptr);
    driver().cuDevicePrimaryCtxRelease.attempt(device_);
}

void Gpu::throw_if_lost() const {
    if (const CUresult result = driver().cuStreamSynchronize.attempt(stream_))
        throw_driver_error("the context is lost: cuStreamSynchronize", result);
}

Buffer allocate(Memory memory, uint64_t bytes) {
    constexpr size_t page_bytes = 4096;
    void *pointer = nullptr;
    if (memory == Memory::device) {
        CUdeviceptr address = 0;
        driver().cuMemAlloc(&address, bytes);
        return {reinterpret_cast<std::byte *>(address),
                [](std::byte *start) { driver().cuMemFree.attempt(device_pointer(start)); }};
    }
    if (memory == Memory::pinned) {
        driver().cuMemHostAlloc(&pointer, bytes, 0);
        return {static_cast<std::byte *>(pointer),
                [](std::byte *start) { driver().cuMemFreeHost.attempt(start); }};
    }
    if (posix_memalign(&pointer, page_bytes, bytes) != 0)
        throw std::runtime_error(formatted("cannot allocate %lu bytes of host memory", bytes));
    return {static_cast<std::byte *>(pointer), std::free};
}

void copy_flat(void *dst, const void *src, uint64_t bytes, Direction direction, CUstream stream) {
    if (direction == d2d)
        driver().cuMemcpyDtoDAsync(device_pointer(dst), device_pointer(src), bytes, stream);
    else if (direction.dst == Memory::device)
        driver().cuMemcpyHtoDAsync(device_pointer(dst), src, bytes, stream);
    else if (direction.src == Memory::device)
        driver().cuMemcpyDtoHAsync(dst, device_pointer(src), bytes, stream);
    else
        std::memcpy(dst, src, bytes);
}

} // namespace pitchcopy::bench
