// Allocation, and questions about pointers. Unlike the driver, the runtime allocates 0 bytes.
#include "api.hpp"
#include "context.hpp"
#include "driver.hpp"

namespace mock::runtime {

void api::cudaMalloc(void **address, size_t size) {
    need_context();
    required(address) = nullptr;
    if (size != 0)
        CU(cuMemAlloc, 3020, address, size);
}

void api::cudaMallocManaged(void **address, size_t size, unsigned flags) {
    need_context();
    required(address) = nullptr;
    if (size != 0)
        CU(cuMemAllocManaged, 6000, address, size, flags);
}

void api::cudaHostAlloc(void **address, size_t size, unsigned flags) {
    need_context();
    required(address) = nullptr;
    if (size != 0)
        CU(cuMemHostAlloc, 2020, address, size, flags);
}

void api::cudaMallocHost(void **address, size_t size) {
    api::cudaHostAlloc(address, size, cudaHostAllocDefault);
}

void api::cudaMallocPitch(void **address, size_t *pitch, size_t width, size_t height) {
    need_context();
    required(address) = nullptr;
    required(pitch) = 0;
    if (width != 0 && height != 0)
        CU(cuMemAllocPitch, 3020, address, pitch, width, height, 4);
}

void api::cudaMalloc3D(cudaPitchedPtr *volume, cudaExtent extent) {
    size_t rows = 0;
    if (__builtin_mul_overflow(extent.height, extent.depth, &rows))
        fail(cudaErrorMemoryAllocation, "%zu x %zu rows overflow", extent.height, extent.depth);
    required(volume) = {nullptr, 0, extent.width, extent.height};
    api::cudaMallocPitch(&volume->ptr, &volume->pitch, extent.width, rows);
}

void api::cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *address) {
    need_driver();
    cudaPointerAttributes &found = required(attributes) = {};
    unsigned managed = 0;
    CUpointer_attribute wanted[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER,
        CU_POINTER_ATTRIBUTE_IS_MANAGED};
    void *places[] = {&found.type, &found.device, static_cast<void *>(&found.devicePointer),
                      static_cast<void *>(&found.hostPointer), &managed};
    CU(cuPointerGetAttributes, 7000, std::size(wanted), wanted, places, address);
    if (managed != 0)
        found.type = cudaMemoryTypeManaged;
}

} // namespace mock::runtime
