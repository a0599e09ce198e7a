// hipMemcpy3DAsync as HIP has it: every figure is narrowed to 32 bits, and a linear side is
// judged by its first byte.
#include <algorithm>

#include "state.hpp"

namespace hip_mock {
namespace {

struct Extent {
    uint32_t bytes, rows, slices;
};

struct Side {
    CUmemorytype type = CU_MEMORYTYPE_ARRAY;
    CUarray array = nullptr;
    hipPos origin{}; // in an array, with x in bytes
    uintptr_t address = 0;
    size_t pitch = 0, slice_pitch = 0;
    bool pageable = false;
};

size_t texel_bytes(hipArray_t handle) {
    const Array &array = array_of(handle);
    return array.desc.x / 8 * array.channels;
}

Side array_side(hipArray_t handle, hipPos position, Extent extent) {
    const Array &array = array_of(handle);
    Side side;
    side.origin = {position.x * texel_bytes(handle), position.y, position.z};
    side.array = static_cast<CUarray>(array.data);
    require(position.x + extent.bytes / texel_bytes(handle) <= array.width &&
            position.y + extent.rows <= std::max(array.height, 1U) &&
            position.z + extent.slices <= std::max(array.depth, 1U));
    return side;
}

Side linear_side(hipPitchedPtr linear, hipPos position, Extent extent, bool said_to_be_on_device) {
    const auto pitch = static_cast<uint32_t>(linear.pitch);
    const uint32_t slice_pitch = pitch * static_cast<uint32_t>(linear.ysize);
    Side side;
    side.pitch = pitch ? pitch : extent.bytes;
    side.slice_pitch = slice_pitch ? slice_pitch : side.pitch * extent.rows;
    require(side.pitch >= extent.bytes && side.slice_pitch >= side.pitch * extent.rows &&
            side.slice_pitch % side.pitch == 0);
    side.address = reinterpret_cast<uintptr_t>(linear.ptr) + position.x + position.y * side.pitch +
                   position.z * side.slice_pitch;

    const std::optional<Allocation> allocation = find_allocation(linear.ptr);
    const uintptr_t end = side.address + (extent.slices - 1) * side.slice_pitch +
                          (extent.rows - 1) * side.pitch + extent.bytes;
    require(allocation ? end <= allocation->begin + allocation->size : !said_to_be_on_device);
    side.pageable = !allocation;
    side.type = allocation && (!allocation->on_host || allocation->managed) ? CU_MEMORYTYPE_DEVICE
                                                                            : CU_MEMORYTYPE_HOST;
    return side;
}

// Two checks that HIP 5.7 and 6 make of linear memory. The second guesses the allocation's slices
// from xsize and ysize, and so refuses one whose last slice is short.
void check_pitched_pointer(hipPitchedPtr linear, hipExtent extent, bool beside_array) {
    require(linear.pitch < INT32_MAX);
    const std::optional<Allocation> allocation = find_allocation(linear.ptr);
    if (const size_t slice = linear.xsize * linear.ysize; allocation && slice != 0 && !beside_array)
        require(allocation->size / slice * slice >= extent.width * extent.height * extent.depth);
}

// One slice at a time, since CUDA has rules of its own for slices.
void move_bytes(const Side &dst, const Side &src, Extent extent) {
    for (size_t z = 0; z < extent.slices; ++z) {
        CUDA_MEMCPY3D copy{};
        copy.dstMemoryType = dst.type;
        copy.dstArray = dst.array;
        copy.dstDevice = dst.address + z * dst.slice_pitch;
        copy.dstHost = reinterpret_cast<void *>(copy.dstDevice);
        copy.dstPitch = dst.pitch;
        copy.dstXInBytes = dst.origin.x;
        copy.dstY = dst.origin.y;
        copy.dstZ = dst.array ? dst.origin.z + z : 0;
        copy.srcMemoryType = src.type;
        copy.srcArray = src.array;
        copy.srcDevice = src.address + z * src.slice_pitch;
        copy.srcHost = reinterpret_cast<void *>(copy.srcDevice);
        copy.srcPitch = src.pitch;
        copy.srcXInBytes = src.origin.x;
        copy.srcY = src.origin.y;
        copy.srcZ = src.array ? src.origin.z + z : 0;
        copy.WidthInBytes = extent.bytes;
        copy.Height = copy.dstHeight = copy.srcHeight = extent.rows;
        copy.Depth = 1;
        check(cuMemcpy3D(&copy));
    }
    check(cuCtxSynchronize());
}

} // namespace

CheckedCopy check_copy(const hipMemcpy3DParms &copy) {
    require(!copy.dstArray != !copy.dstPtr.ptr && !copy.srcArray != !copy.srcPtr.ptr);
    auto *const array = copy.srcArray ? copy.srcArray : copy.dstArray;
    const size_t unit = array ? texel_bytes(array) : 1;
    require(!copy.dstArray || texel_bytes(copy.dstArray) == unit);
    if (is_at_least(5, 7)) {
        check_pitched_pointer(copy.dstPtr, copy.extent, array != nullptr);
        check_pitched_pointer(copy.srcPtr, copy.extent, array != nullptr);
    }
    const Extent extent{static_cast<uint32_t>(copy.extent.width * unit),
                        static_cast<uint32_t>(copy.extent.height),
                        static_cast<uint32_t>(copy.extent.depth)};
    if (extent.bytes == 0 || extent.rows == 0 || extent.slices == 0)
        return {[] {}, false};

    const bool both = copy.kind == hipMemcpyDeviceToDevice;
    const Side dst = copy.dstArray ? array_side(copy.dstArray, copy.dstPos, extent)
                                   : linear_side(copy.dstPtr, copy.dstPos, extent,
                                                 both || copy.kind == hipMemcpyHostToDevice);
    const Side src = copy.srcArray ? array_side(copy.srcArray, copy.srcPos, extent)
                                   : linear_side(copy.srcPtr, copy.srcPos, extent,
                                                 both || copy.kind == hipMemcpyDeviceToHost);
    return {[=] { move_bytes(dst, src, extent); }, dst.pageable && src.pageable};
}

} // namespace hip_mock

using namespace hip_mock;

// A pageable side is used when the copy runs, not when it is queued, unless both are pageable: that
// copy is made at once, whatever the stream holds.
hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *p, hipStream_t stream) {
    return api(__func__, [&] {
        if (capture(stream, *p))
            return;
        const CheckedCopy copy = check_copy(*p);
        if (copy.all_pageable)
            copy.work();
        else
            enqueue(stream, copy.work);
    });
}
