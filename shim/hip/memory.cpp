// Allocation, arrays and what HIP says of a pointer.
#include <cstring>

#include "state.hpp"

namespace hip_mock {
namespace {

std::map<uintptr_t, Allocation> &allocations() {
    static auto *const instance = new std::map<uintptr_t, Allocation>;
    return *instance;
}

enum class Kind { device, pinned, managed, registered };

void *remember(uintptr_t address, size_t size, Kind kind) {
    static uint32_t last_id = 0;
    allocations()[address] = {address,
                              size,
                              current_device(),
                              kind != Kind::device,
                              kind == Kind::managed,
                              kind == Kind::registered,
                              ++last_id};
    return reinterpret_cast<void *>(address);
}

Allocation known(const void *pointer, hipError_t otherwise = hipErrorInvalidValue) {
    const std::optional<Allocation> found = find_allocation(pointer);
    require(found.has_value(), otherwise);
    return *found;
}

// hipFree, hipHostFree and hipHostUnregister each take any memory that HIP knows.
void release(void *pointer) {
    require_no_capture();
    if (!pointer)
        return;
    const Allocation allocation = known(pointer);
    finish_all_streams();
    if (allocation.registered)
        check(cuMemHostUnregister(pointer));
    else if (allocation.on_host && !allocation.managed)
        check(cuMemFreeHost(pointer));
    else
        check(cuMemFree(reinterpret_cast<uintptr_t>(pointer)));
    allocations().erase(allocation.begin);
}

void *allocate_on_device(size_t size) {
    require_no_capture();
    CUdeviceptr address = 0;
    check(cuMemAlloc(&address, size));
    return remember(address, size, Kind::device);
}

// Its hipMemoryType. HIP 5.2 calls managed memory host memory, and HIP 6 keeps 0 for pageable.
int memory_type(const Allocation &allocation) {
    if (is_at_least(6, 0))
        return allocation.managed ? 3 : allocation.on_host ? 1 : 2;
    if (is_at_least(5, 7) && allocation.managed)
        return 4;
    return allocation.on_host ? 0 : 1;
}

} // namespace

std::optional<Allocation> find_allocation(const void *pointer) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    auto after = allocations().upper_bound(address);
    if (after == allocations().begin())
        return {};
    const Allocation &before = (--after)->second;
    return address - before.begin < before.size ? std::optional(before) : std::nullopt;
}

} // namespace hip_mock

using namespace hip_mock;

hipError_t hipMalloc(void **ptr, size_t size) {
    return api(__func__, [&] { *ptr = allocate_on_device(size); });
}

hipError_t hipMallocPitch(void **ptr, size_t *pitch, size_t width, size_t height) {
    return api(__func__, [&] {
        *pitch = (width + 255) / 256 * 256;
        *ptr = allocate_on_device(*pitch * height);
    });
}

hipError_t hipMallocManaged(void **dev_ptr, size_t size, unsigned flags) {
    return api(__func__, [&] {
        require_no_capture();
        CUdeviceptr address = 0;
        check(cuMemAllocManaged(&address, size, flags));
        *dev_ptr = remember(address, size, Kind::managed);
    });
}

hipError_t hipHostMalloc(void **ptr, size_t size, unsigned) {
    return api(__func__, [&] {
        require_no_capture();
        check(cuMemHostAlloc(ptr, size, CU_MEMHOSTALLOC_PORTABLE));
        remember(reinterpret_cast<uintptr_t>(*ptr), size, Kind::pinned);
    });
}

hipError_t hipHostRegister(void *hostPtr, size_t sizeBytes, unsigned) {
    return api(__func__, [&] {
        require_no_capture();
        check(cuMemHostRegister(hostPtr, sizeBytes, CU_MEMHOSTREGISTER_PORTABLE));
        remember(reinterpret_cast<uintptr_t>(hostPtr), sizeBytes, Kind::registered);
    });
}

hipError_t hipFree(void *ptr) {
    return api(__func__, [&] { release(ptr); });
}

hipError_t hipHostFree(void *ptr) {
    return api(__func__, [&] { release(ptr); });
}

hipError_t hipHostUnregister(void *hostPtr) {
    return api(__func__, [&] { release(hostPtr); });
}

// HIP 5 fails for pageable memory. HIP 6 succeeds, as CUDA does.
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *ptr) {
    return api(__func__, [&] {
        *attributes = {};
        if (is_at_least(6, 0) && !find_allocation(ptr)) {
            attributes->device = hipInvalidDeviceId;
            return;
        }
        const Allocation allocation = known(ptr);
        // The first field, which HIP 6 renamed.
        const int type = memory_type(allocation);
        std::memcpy(attributes, &type, sizeof type);
        attributes->device = allocation.device;
        attributes->devicePointer = const_cast<void *>(ptr);
        attributes->hostPointer = allocation.on_host ? attributes->devicePointer : nullptr;
        attributes->isManaged = allocation.managed;
    });
}

hipError_t hipPointerGetAttribute(void *data, hipPointer_attribute attribute, hipDeviceptr_t ptr) {
    return api(__func__, [&] {
        const Allocation allocation = known(ptr);
        if (attribute == HIP_POINTER_ATTRIBUTE_BUFFER_ID)
            *static_cast<uint32_t *>(data) = allocation.id;
        else if (attribute == HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR)
            *static_cast<void **>(data) = reinterpret_cast<void *>(allocation.begin);
        else
            require(false, hipErrorNotSupported);
    });
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *pbase, size_t *psize, hipDeviceptr_t dptr) {
    return api(__func__, [&] {
        const Allocation allocation =
            known(dptr, is_at_least(6, 0) ? hipErrorNotFound : hipErrorInvalidDevicePointer);
        *pbase = allocation.registered ? nullptr : reinterpret_cast<void *>(allocation.begin);
        *psize = allocation.size;
    });
}

hipError_t hipMalloc3DArray(hipArray_t *array, const hipChannelFormatDesc *desc, hipExtent extent,
                            unsigned flags) {
    return api(__func__, [&] {
        require_no_capture();
        const unsigned channels = 1 + (desc->y > 0) + (desc->z > 0) + (desc->w > 0);
        const CUarray_format format = desc->x == 8    ? CU_AD_FORMAT_UNSIGNED_INT8
                                      : desc->x == 16 ? CU_AD_FORMAT_UNSIGNED_INT16
                                                      : CU_AD_FORMAT_UNSIGNED_INT32;
        const CUDA_ARRAY3D_DESCRIPTOR shape{extent.width, extent.height, extent.depth,
                                            format,       channels,      flags};
        CUarray storage = nullptr;
        check(cuArray3DCreate(&storage, &shape));
        Array made{};
        made.data = storage;
        made.desc = *desc;
        made.type = flags;
        made.width = extent.width;
        made.height = extent.height;
        made.depth = extent.depth;
        made.format = static_cast<hipArray_Format>(format);
        made.channels = channels;
        *array = reinterpret_cast<hipArray_t>(Handles<Array>::add(made));
    });
}

// HIP 5.2 lacks it, so the mock of that does not export it.
extern "C" [[gnu::visibility("default")]] hipError_t
hipArrayGetInfo(hipChannelFormatDesc *desc, hipExtent *extent, unsigned *flags, hipArray_t array) {
    return api(__func__, [&] {
        require_no_capture();
        const Array &found = array_of(array, hipErrorInvalidHandle);
        if (desc)
            *desc = found.desc;
        if (extent)
            *extent = {found.width, found.height, found.depth};
        if (flags)
            *flags = found.type;
    });
}

hipError_t hipFreeArray(hipArray_t array) {
    return api(__func__, [&] {
        require_no_capture();
        finish_all_streams();
        Array &found = array_of(array);
        check(cuArrayDestroy(static_cast<CUarray>(found.data)));
        found.data = nullptr;
        Handles<Array>::remove(&found);
    });
}
