#include "locate.hpp"

#include <algorithm>
#include <cinttypes>

#include "array.hpp"
#include "loader.hpp"
#include "scopes.hpp"

namespace pitchcopy::hip {
namespace {

constexpr uint32_t read_write = PC_ACCESS_READ | PC_ACCESS_WRITE;

uint64_t address_of(const void *pointer) {
    return reinterpret_cast<uintptr_t>(pointer);
}

void locate_array(uint64_t handle, pc_location *location) {
    const std::optional<ArrayShape> array = shape_of_array(handle);
    if (!array)
        return;
    if (array->height == 0 && array->depth > 0)
        fail(PC_ERR_NOT_SUPPORTED, 0, "the HIP back end does not copy layered 1D arrays");
    location->texel_bytes = array->texel_bytes;
    location->array_extent[0] = array->width;
    location->array_extent[1] = std::max<uint64_t>(array->height, 1);
    location->array_extent[2] = std::max<uint64_t>(array->depth, 1);
    location->place.kind = PC_KIND_ARRAY;
    location->place.access = read_write;
    location->place.device = current_device(); // HIP does not tell which device holds an array
    location->place.identity = array->identity;
    location->place.words[0] = location->texel_bytes;
}

// Memory that the plugin's runtime does not know may be the other's, and must not pass for
// pageable.
[[noreturn]] void refuse_two_runtimes(uint64_t address) {
    std::string paths;
    for (const std::string &path : loaded_runtimes())
        paths.append(paths.empty() ? "" : " and ").append(path);
    fail(PC_ERR_NOT_SUPPORTED, 0,
         "the process has loaded more than one HIP runtime, so 0x%" PRIx64
         " cannot be placed; declare it PC_MEMORY_HOST if it is. They are %s",
         address, paths.c_str());
}

} // namespace

pc_place place_of(uint64_t address) {
    void *pointer = reinterpret_cast<void *>(address);
    hipPointerAttribute_t attributes{};
    const hipError_t known = PC_HIP_RESULT(hipPointerGetAttributes, &attributes, pointer);
    // HIP 5 gives the first for pageable memory. The others are what every call gives on a machine
    // with no GPU.
    if (known == hipErrorInvalidValue || known == hipErrorInvalidDevice ||
        known == hipErrorNoDevice) {
        forget_last_error();
        return {};
    }
    check(known, "hipPointerGetAttributes");
    // HIP 6 succeeds for pageable memory, and numbers the types anew. The two pointers tell as much
    // in every version: only host memory has the one, and pageable memory has neither.
    const bool on_host = attributes.hostPointer != nullptr;
    if (!on_host && attributes.devicePointer == nullptr)
        return {};

    // The RANGE_SIZE attribute has 32 bits, and this call's base is NULL for registered memory.
    void *base = nullptr;
    size_t size = 0;
    PC_HIP_CALL(hipMemGetAddressRange, &base, &size, pointer);
    uint64_t begin = address_of(base);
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
    const bool needs_runtime = declared == PC_MEMORY_DEVICE || declared == PC_MEMORY_ARRAY;
    if (is_lost() || (needs_runtime && !runtime().unusable.empty()))
        require_runtime();
    if (is_live()) {
        if (declared == PC_MEMORY_ARRAY)
            locate_array(address, location);
        else if (declared != PC_MEMORY_HOST || has_known_version())
            location->place = place_of(address);
    }
    if (location->place.kind == PC_KIND_PAGEABLE && declared != PC_MEMORY_HOST &&
        count_loaded_runtimes() > 1)
        refuse_two_runtimes(address);
}

} // namespace pitchcopy::hip
