// Turns the runtime's descriptions of copies into the driver's and back, with the checks that the
// runtime makes itself.
#pragma once

#include "headers.hpp"

namespace mock::runtime {

// One side of a copy. For an array, the pitch and slice height mean nothing.
struct Side {
    const void *address = nullptr;
    size_t pitch = 0, height = 0;
    cudaArray_const_t array = nullptr;
    bool is_array = false;
    size_t x_bytes = 0, y = 0, z = 0;
};

inline Side memory_side(const void *address, size_t pitch) {
    return {.address = address, .pitch = pitch};
}

inline Side array_side(cudaArray_const_t array, size_t x_bytes, size_t y) {
    return {.array = array, .is_array = true, .x_bytes = x_bytes, .y = y};
}

void check_direction(cudaMemcpyKind kind);
// `code` is for a kind that does not suit them, which the 2D and 3D calls report differently.
void check_arrays(const Side &dst, const Side &src, cudaMemcpyKind kind, cudaError_t code);

// The extent's width is in bytes.
CUDA_MEMCPY3D driver_copy(const Side &dst, const Side &src, cudaExtent extent, cudaMemcpyKind kind);
CUDA_MEMCPY3D driver_copy(const cudaMemcpy3DParms &stated);
cudaMemcpy3DParms runtime_copy(const CUDA_MEMCPY3D &copy);

inline bool is_empty(const cudaExtent &extent) {
    return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

// CUDA_MEMCPY2D and CUDA_MEMCPY3D_PEER name their fields as CUDA_MEMCPY3D does.
template <class Other>
Other restated(const CUDA_MEMCPY3D &copy) {
    Other other{};
    other.srcMemoryType = copy.srcMemoryType;
    other.srcHost = copy.srcHost;
    other.srcDevice = copy.srcDevice;
    other.srcArray = copy.srcArray;
    other.srcXInBytes = copy.srcXInBytes;
    other.srcY = copy.srcY;
    other.srcPitch = copy.srcPitch;
    other.dstMemoryType = copy.dstMemoryType;
    other.dstHost = copy.dstHost;
    other.dstDevice = copy.dstDevice;
    other.dstArray = copy.dstArray;
    other.dstXInBytes = copy.dstXInBytes;
    other.dstY = copy.dstY;
    other.dstPitch = copy.dstPitch;
    other.WidthInBytes = copy.WidthInBytes;
    other.Height = copy.Height;
    if constexpr (requires { other.Depth; }) {
        other.srcZ = copy.srcZ;
        other.srcHeight = copy.srcHeight;
        other.dstZ = copy.dstZ;
        other.dstHeight = copy.dstHeight;
        other.Depth = copy.Depth;
    }
    return other;
}

} // namespace mock::runtime
