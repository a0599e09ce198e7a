#include "describe.hpp"

#include "array.hpp"
#include "call.hpp"

namespace mock::runtime {
namespace {

bool reads_host(cudaMemcpyKind kind) {
    return kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;
}

bool writes_host(cudaMemcpyKind kind) {
    return kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
}

CUmemorytype type_of(const Side &side, bool on_host, cudaMemcpyKind kind) {
    if (side.is_array)
        return CU_MEMORYTYPE_ARRAY;
    if (kind == cudaMemcpyDefault)
        return CU_MEMORYTYPE_UNIFIED;
    return on_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

size_t in_bytes(size_t texels, const ArrayLayout &layout) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(texels / layout.block + (texels % layout.block != 0),
                               layout.unit_bytes, &bytes))
        fail(cudaErrorInvalidValue, "%zu texels overflow", texels);
    return bytes;
}

constexpr ArrayLayout plain_bytes{1, 1, 0};

Side volume_side(const char *name, cudaArray_const_t array, const ArrayLayout &layout,
                 const cudaPitchedPtr &memory, const cudaPos &origin, const cudaExtent &extent) {
    if (array)
        return {nullptr, 0, 0, array, true, in_bytes(origin.x, layout), origin.y / layout.block,
                origin.z};
    const bool many_rows = extent.height > 1 || extent.depth > 1;
    if (many_rows && memory.pitch < extent.width)
        fail(cudaErrorInvalidPitchValue, "%s: pitch %zu is less than the row's %zu bytes", name,
             memory.pitch, extent.width);
    if (extent.depth > 1 && memory.ysize < extent.height)
        fail(cudaErrorInvalidPitchValue, "%s: ysize %zu is less than the %zu rows", name,
             memory.ysize, extent.height);
    return {memory.ptr, memory.pitch, memory.ysize, nullptr, false, origin.x, origin.y, origin.z};
}

} // namespace

void check_direction(cudaMemcpyKind kind) {
    if (static_cast<unsigned>(kind) > cudaMemcpyDefault)
        fail(cudaErrorInvalidMemcpyDirection, "%d is not a kind of copy", kind);
}

void check_arrays(const Side &dst, const Side &src, cudaMemcpyKind kind, cudaError_t code) {
    if ((dst.is_array && writes_host(kind)) || (src.is_array && reads_host(kind)))
        fail(code, "kind %d puts an array on the host", kind);
    if ((dst.is_array && !dst.array) || (src.is_array && !src.array))
        fail(cudaErrorInvalidResourceHandle, "the array is NULL");
}

CUDA_MEMCPY3D driver_copy(const Side &dst, const Side &src, cudaExtent extent,
                          cudaMemcpyKind kind) {
    check_direction(kind);
    CUDA_MEMCPY3D copy{};
    copy.srcMemoryType = type_of(src, reads_host(kind), kind);
    copy.srcHost = src.address;
    copy.srcDevice = reinterpret_cast<CUdeviceptr>(src.address);
    copy.srcArray = reinterpret_cast<CUarray>(const_cast<cudaArray_t>(src.array));
    copy.srcXInBytes = src.x_bytes;
    copy.srcY = src.y;
    copy.srcZ = src.z;
    copy.srcPitch = src.pitch;
    copy.srcHeight = src.height;
    copy.dstMemoryType = type_of(dst, writes_host(kind), kind);
    copy.dstHost = const_cast<void *>(dst.address);
    copy.dstDevice = reinterpret_cast<CUdeviceptr>(dst.address);
    copy.dstArray = reinterpret_cast<CUarray>(const_cast<cudaArray_t>(dst.array));
    copy.dstXInBytes = dst.x_bytes;
    copy.dstY = dst.y;
    copy.dstZ = dst.z;
    copy.dstPitch = dst.pitch;
    copy.dstHeight = dst.height;
    copy.WidthInBytes = extent.width;
    copy.Height = extent.height;
    copy.Depth = extent.depth;
    return copy;
}

// If an array takes part, the extent counts its texels.
CUDA_MEMCPY3D driver_copy(const cudaMemcpy3DParms &stated) {
    check_direction(stated.kind);
    if (!stated.srcArray == !stated.srcPtr.ptr || !stated.dstArray == !stated.dstPtr.ptr)
        fail(cudaErrorInvalidValue, "each side needs an array or a pointer, and not both");
    const ArrayLayout src = stated.srcArray ? layout_of(stated.srcArray) : plain_bytes;
    const ArrayLayout dst = stated.dstArray ? layout_of(stated.dstArray) : plain_bytes;
    if (stated.srcArray && stated.dstArray && src.unit_bytes != dst.unit_bytes)
        fail(cudaErrorInvalidValue, "the arrays have texels of %zu and %zu bytes", src.unit_bytes,
             dst.unit_bytes);
    const ArrayLayout &unit = stated.srcArray ? src : dst;
    const cudaExtent extent{in_bytes(stated.extent.width, unit),
                            (stated.extent.height + unit.block - 1) / unit.block,
                            stated.extent.depth};
    if ((stated.srcArray && extent.width > src.row_bytes) ||
        (stated.dstArray && extent.width > dst.row_bytes))
        fail(cudaErrorInvalidValue, "width %zu, which counts texels, is more than an array has",
             stated.extent.width);
    const Side from =
        volume_side("source", stated.srcArray, src, stated.srcPtr, stated.srcPos, extent);
    const Side to =
        volume_side("destination", stated.dstArray, dst, stated.dstPtr, stated.dstPos, extent);
    check_arrays(to, from, stated.kind, cudaErrorInvalidValue);
    return driver_copy(to, from, extent, stated.kind);
}

cudaMemcpy3DParms runtime_copy(const CUDA_MEMCPY3D &copy) {
    cudaMemcpy3DParms stated{};
    ArrayLayout unit = plain_bytes;
    const auto restate = [&](CUmemorytype type, const void *host, CUdeviceptr device, CUarray from,
                             cudaArray_t &array, void *&address, cudaPos &origin) {
        if (type != CU_MEMORYTYPE_ARRAY) {
            address = type == CU_MEMORYTYPE_HOST ? const_cast<void *>(host)
                                                 : reinterpret_cast<void *>(device);
            return;
        }
        array = reinterpret_cast<cudaArray_t>(from);
        unit = layout_of(array);
        origin = {origin.x / unit.unit_bytes * unit.block, origin.y * unit.block, origin.z};
    };
    stated.srcPos = {copy.srcXInBytes, copy.srcY, copy.srcZ};
    stated.dstPos = {copy.dstXInBytes, copy.dstY, copy.dstZ};
    stated.srcPtr = {nullptr, copy.srcPitch, 0, copy.srcHeight};
    stated.dstPtr = {nullptr, copy.dstPitch, 0, copy.dstHeight};
    restate(copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcArray, stated.srcArray,
            stated.srcPtr.ptr, stated.srcPos);
    restate(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstArray, stated.dstArray,
            stated.dstPtr.ptr, stated.dstPos);
    stated.extent = {copy.WidthInBytes / unit.unit_bytes * unit.block, copy.Height * unit.block,
                     copy.Depth};
    const bool to_host = copy.dstMemoryType == CU_MEMORYTYPE_HOST;
    if (copy.srcMemoryType == CU_MEMORYTYPE_UNIFIED || copy.dstMemoryType == CU_MEMORYTYPE_UNIFIED)
        stated.kind = cudaMemcpyDefault;
    else if (copy.srcMemoryType == CU_MEMORYTYPE_HOST)
        stated.kind = to_host ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
    else
        stated.kind = to_host ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
    return stated;
}

} // namespace mock::runtime
