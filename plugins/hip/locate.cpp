#include "locate.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>

#include "scopes.hpp"

namespace pitchcopy::hip {
namespace {

constexpr uint32_t read_write = PC_ACCESS_READ | PC_ACCESS_WRITE;

uint64_t address_of(const void *pointer) {
    return reinterpret_cast<uintptr_t>(pointer);
}

// HIP 5 has no call that vets a handle: it is a pointer to a public struct. A wrong handle may
// point anywhere, so the kernel does the reading where it is allowed to.
std::optional<hipArray> read_array(uint64_t handle) {
    hipArray array{};
    const iovec to{&array, sizeof array}, from{reinterpret_cast<void *>(handle), sizeof array};
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) != sizeof array) {
        if (errno != EPERM && errno != ENOSYS)
            return {};
        std::memcpy(&array, from.iov_base, sizeof array);
    }
    const int bits = array.desc.x;
    const unsigned channels = array.NumChannels;
    const bool coherent =
        array.data && array.width > 0 && (bits == 8 || bits == 16 || bits == 32) &&
        (channels == 1 || channels == 2 || channels == 4) &&
        array.desc.y == (channels > 1 ? bits : 0) && array.desc.w == (channels > 2 ? bits : 0);
    return coherent ? std::optional(array) : std::nullopt;
}

void locate_array(uint64_t handle, pc_location *location) {
    const std::optional<hipArray> array = read_array(handle);
    if (!array)
        return;
    if (array->height == 0 && array->depth > 0)
        fail(PC_ERR_NOT_SUPPORTED, 0, "the HIP back end does not copy layered 1D arrays");
    location->texel_bytes = array->desc.x / 8 * array->NumChannels;
    location->array_extent[0] = array->width;
    location->array_extent[1] = std::max(array->height, 1U);
    location->array_extent[2] = std::max(array->depth, 1U);
    location->place.kind = PC_KIND_ARRAY;
    location->place.access = read_write;
    location->place.device = current_device(); // HIP does not tell which device holds an array
    location->place.identity = address_of(array->data);
    location->place.words[0] = location->texel_bytes;
}

} // namespace

pc_place place_of(uint64_t address) {
    void *pointer = reinterpret_cast<void *>(address);
    hipPointerAttribute_t attributes{};
    const hipError_t known = PC_HIP_RESULT(hipPointerGetAttributes, &attributes, pointer);
    // The last two are what every call gives on a machine with no GPU.
    if (known == hipErrorInvalidValue || known == hipErrorInvalidDevice ||
        known == hipErrorNoDevice) {
        forget_last_error();
        return {};
    }
    check(known, "hipPointerGetAttributes");

    // The RANGE_SIZE attribute has 32 bits, and this call's base is NULL for registered memory.
    void *base = nullptr;
    size_t size = 0;
    PC_HIP_CALL(hipMemGetAddressRange, &base, &size, pointer);
    uint64_t begin = address_of(base);
    const bool on_host = attributes.memoryType == hipMemoryTypeHost;
    if (on_host) {
        // `address` may be the device's alias of the range, so only the offset carries over.
        PC_HIP_CALL(hipPointerGetAttribute, &base, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, pointer);
        begin = address - (address_of(attributes.hostPointer) - address_of(base));
    }
    // Where the GPU can fault pages in, HIP answers for pageable memory too, with no true range.
    if (address - begin >= size)
        return {};

    pc_place place{};
    place.kind = attributes.isManaged ? PC_KIND_MANAGED : on_host ? PC_KIND_PINNED : PC_KIND_DEVICE;
    place.access = read_write;
    place.device = attributes.device;
    place.begin = begin;
    place.end = begin + size;
    if (PC_HIP_RESULT(hipPointerGetAttribute, &place.identity, HIP_POINTER_ATTRIBUTE_BUFFER_ID,
                      pointer) != hipSuccess)
        forget_last_error();
    return place;
}

void locate(uint64_t address, pc_memory declared, pc_location *location) {
    if (is_lost() && declared == PC_MEMORY_HOST)
        return;
    if (is_lost() || declared == PC_MEMORY_DEVICE || declared == PC_MEMORY_ARRAY)
        require_runtime();
    if (!is_live())
        return;
    if (declared == PC_MEMORY_ARRAY)
        locate_array(address, location);
    else
        location->place = place_of(address);
}

} // namespace pitchcopy::hip
