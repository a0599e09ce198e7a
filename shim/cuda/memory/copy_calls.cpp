// The many spellings of a copy, each turned into a CUDA_MEMCPY3D.
#include "calls/api.hpp"
#include "memory/copy.hpp"
#include "streams/queue.hpp"

namespace mock {
namespace {

constexpr CUmemorytype host = CU_MEMORYTYPE_HOST, device = CU_MEMORYTYPE_DEVICE,
                       unified = CU_MEMORYTYPE_UNIFIED;

CUdeviceptr number(const void *pointer) {
    return reinterpret_cast<CUdeviceptr>(pointer);
}

// CUDA_MEMCPY2D and CUDA_MEMCPY3D_PEER name their fields as CUDA_MEMCPY3D does.
template <class Stated>
CUDA_MEMCPY3D widen(const Stated *given) {
    const Stated &stated = required(given);
    CUDA_MEMCPY3D copy = linear(stated.dstMemoryType, stated.dstDevice, stated.srcMemoryType,
                                stated.srcDevice, stated.WidthInBytes);
    copy.srcHost = stated.srcHost;
    copy.srcArray = stated.srcArray;
    copy.srcXInBytes = stated.srcXInBytes;
    copy.srcY = stated.srcY;
    copy.srcPitch = stated.srcPitch;
    copy.dstHost = stated.dstHost;
    copy.dstArray = stated.dstArray;
    copy.dstXInBytes = stated.dstXInBytes;
    copy.dstY = stated.dstY;
    copy.dstPitch = stated.dstPitch;
    copy.Height = stated.Height;
    if constexpr (requires { stated.Depth; }) {
        copy.srcZ = stated.srcZ;
        copy.srcHeight = stated.srcHeight;
        copy.dstZ = stated.dstZ;
        copy.dstHeight = stated.dstHeight;
        copy.Depth = stated.Depth;
    }
    return copy;
}

CUDA_MEMCPY3D to_array(CUarray dst, size_t offset, CUDA_MEMCPY3D copy) {
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = dst;
    copy.dstXInBytes = offset;
    return copy;
}

CUDA_MEMCPY3D from_array(CUarray src, size_t offset, CUDA_MEMCPY3D copy) {
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcArray = src;
    copy.srcXInBytes = offset;
    return copy;
}

void blocking(const CUDA_MEMCPY3D &copy) {
    issue(copy, stream_for_work(nullptr), Form::blocking);
}

void async(const CUDA_MEMCPY3D &copy, CUstream stream) {
    issue(copy, stream_for_work(stream), Form::async);
}

// The driver orders these with all work in the three contexts, which waiting achieves too.
void between_peers(const CUDA_MEMCPY3D &copy, CUcontext dst, CUcontext src) {
    for (CUcontext context : {dst, src, CUcontext{}})
        await_queued_work(*context_or_current(context));
    blocking(copy);
    synchronize(stream_for_work(nullptr));
}

} // namespace

void api::cuMemcpy(CUdeviceptr dst, CUdeviceptr src, size_t bytes) {
    blocking(linear(unified, dst, unified, src, bytes));
}

void api::cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t bytes, CUstream stream) {
    async(linear(unified, dst, unified, src, bytes), stream);
}

void api::cuMemcpyHtoD_v2(CUdeviceptr dst, const void *src, size_t bytes) {
    blocking(linear(device, dst, host, number(src), bytes));
}

void api::cuMemcpyHtoDAsync_v2(CUdeviceptr dst, const void *src, size_t bytes, CUstream stream) {
    async(linear(device, dst, host, number(src), bytes), stream);
}

void api::cuMemcpyDtoH_v2(void *dst, CUdeviceptr src, size_t bytes) {
    blocking(linear(host, number(dst), device, src, bytes));
}

void api::cuMemcpyDtoHAsync_v2(void *dst, CUdeviceptr src, size_t bytes, CUstream stream) {
    async(linear(host, number(dst), device, src, bytes), stream);
}

void api::cuMemcpyDtoD_v2(CUdeviceptr dst, CUdeviceptr src, size_t bytes) {
    blocking(linear(device, dst, device, src, bytes));
}

void api::cuMemcpyDtoDAsync_v2(CUdeviceptr dst, CUdeviceptr src, size_t bytes, CUstream stream) {
    async(linear(device, dst, device, src, bytes), stream);
}

void api::cuMemcpyHtoA_v2(CUarray dst, size_t offset, const void *src, size_t bytes) {
    blocking(to_array(dst, offset, linear(device, 0, host, number(src), bytes)));
}

void api::cuMemcpyHtoAAsync_v2(CUarray dst, size_t offset, const void *src, size_t bytes,
                               CUstream stream) {
    async(to_array(dst, offset, linear(device, 0, host, number(src), bytes)), stream);
}

void api::cuMemcpyAtoH_v2(void *dst, CUarray src, size_t offset, size_t bytes) {
    blocking(from_array(src, offset, linear(host, number(dst), device, 0, bytes)));
}

void api::cuMemcpyAtoHAsync_v2(void *dst, CUarray src, size_t offset, size_t bytes,
                               CUstream stream) {
    async(from_array(src, offset, linear(host, number(dst), device, 0, bytes)), stream);
}

void api::cuMemcpyDtoA_v2(CUarray dst, size_t offset, CUdeviceptr src, size_t bytes) {
    blocking(to_array(dst, offset, linear(device, 0, device, src, bytes)));
}

void api::cuMemcpyAtoD_v2(CUdeviceptr dst, CUarray src, size_t offset, size_t bytes) {
    blocking(from_array(src, offset, linear(device, dst, device, 0, bytes)));
}

void api::cuMemcpyAtoA_v2(CUarray dst, size_t dst_offset, CUarray src, size_t src_offset,
                          size_t bytes) {
    blocking(to_array(dst, dst_offset,
                      from_array(src, src_offset, linear(device, 0, device, 0, bytes))));
}

void api::cuMemcpyPeer(CUdeviceptr dst, CUcontext dst_context, CUdeviceptr src,
                       CUcontext src_context, size_t bytes) {
    between_peers(linear(device, dst, device, src, bytes), dst_context, src_context);
}

void api::cuMemcpyPeerAsync(CUdeviceptr dst, CUcontext dst_context, CUdeviceptr src,
                            CUcontext src_context, size_t bytes, CUstream stream) {
    context_or_current(dst_context);
    context_or_current(src_context);
    api::cuMemcpyDtoDAsync_v2(dst, src, bytes, stream);
}

void api::cuMemcpy2D_v2(const CUDA_MEMCPY2D *copy) {
    blocking(widen(copy));
}

void api::cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *copy) {
    blocking(widen(copy));
}

void api::cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream) {
    async(widen(copy), stream);
}

void api::cuMemcpy3D_v2(const CUDA_MEMCPY3D *copy) {
    blocking(required(copy));
}

void api::cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *copy, CUstream stream) {
    async(required(copy), stream);
}

void api::cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *copy) {
    between_peers(widen(copy), required(copy).dstContext, required(copy).srcContext);
}

void api::cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *copy, CUstream stream) {
    context_or_current(required(copy).dstContext);
    context_or_current(copy->srcContext);
    async(widen(copy), stream);
}

} // namespace mock
