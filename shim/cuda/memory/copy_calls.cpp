// The many spellings of a copy, each turned into a CUDA_MEMCPY3D.
#include "calls/api.hpp"
#include "memory/array.hpp"
#include "memory/copy.hpp"
#include "streams/queue.hpp"

namespace mock {
namespace {

constexpr CUmemorytype host = CU_MEMORYTYPE_HOST, device = CU_MEMORYTYPE_DEVICE,
                       unified = CU_MEMORYTYPE_UNIFIED;

CUdeviceptr number(const void *pointer) {
    return reinterpret_cast<CUdeviceptr>(pointer);
}

CUDA_MEMCPY3D linear(CUmemorytype dst_type, CUdeviceptr dst, CUmemorytype src_type, CUdeviceptr src,
                     size_t bytes) {
    CUDA_MEMCPY3D copy{};
    copy.srcMemoryType = src_type;
    copy.srcDevice = src;
    copy.srcHost = reinterpret_cast<const void *>(src);
    copy.dstMemoryType = dst_type;
    copy.dstDevice = dst;
    copy.dstHost = reinterpret_cast<void *>(dst);
    copy.WidthInBytes = bytes;
    copy.Height = copy.Depth = 1;
    return copy;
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

#if CUDA_VERSION >= 13000
namespace {

uint64_t texel_of(const CUmemcpy3DOperand &side) {
    if (side.type == CU_MEMCPY_OPERAND_TYPE_POINTER)
        return 0;
    if (side.type != CU_MEMCPY_OPERAND_TYPE_ARRAY)
        invalid("%d is not an operand type", side.type);
    return find<Array>(side.op.array.array)->texel;
}

uint64_t in_bytes(uint64_t elements, uint64_t element) {
    uint64_t bytes = 0;
    if (__builtin_mul_overflow(elements, element, &bytes))
        invalid("%lu elements of %lu bytes overflow", elements, element);
    return bytes;
}

// A batch counts in texels if an array takes part, and otherwise in bytes.
CUDA_MEMCPY3D from_batch(const CUDA_MEMCPY3D_BATCH_OP &op) {
    const uint64_t src_texel = texel_of(op.src);
    const uint64_t dst_texel = texel_of(op.dst);
    if (src_texel && dst_texel && src_texel != dst_texel)
        invalid("the arrays have texels of %lu and %lu bytes", src_texel, dst_texel);
    if (op.srcAccessOrder == CU_MEMCPY_SRC_ACCESS_ORDER_INVALID)
        invalid("srcAccessOrder is not set");
    if (Extent{op.extent.width, op.extent.height, op.extent.depth}.empty())
        invalid("a copy in a batch cannot be empty");
    const uint64_t element = std::max(uint64_t{1}, std::max(src_texel, dst_texel));

    CUDA_MEMCPY3D copy = linear(unified, 0, unified, 0, in_bytes(op.extent.width, element));
    copy.Height = op.extent.height;
    copy.Depth = op.extent.depth;
    const auto take = [&](const CUmemcpy3DOperand &side, CUmemorytype &type, CUdeviceptr &address,
                          CUarray &array, size_t &x, size_t &y, size_t &z, size_t &pitch,
                          size_t &height) {
        if (side.type == CU_MEMCPY_OPERAND_TYPE_ARRAY) {
            type = CU_MEMORYTYPE_ARRAY;
            array = side.op.array.array;
            x = in_bytes(side.op.array.offset.x, element);
            y = side.op.array.offset.y;
            z = side.op.array.offset.z;
            return;
        }
        const auto &pointer = side.op.ptr;
        address = pointer.ptr;
        pitch = pointer.rowLength ? in_bytes(pointer.rowLength, element) : copy.WidthInBytes;
        height = pointer.layerHeight ? pointer.layerHeight : copy.Height;
    };
    take(op.src, copy.srcMemoryType, copy.srcDevice, copy.srcArray, copy.srcXInBytes, copy.srcY,
         copy.srcZ, copy.srcPitch, copy.srcHeight);
    take(op.dst, copy.dstMemoryType, copy.dstDevice, copy.dstArray, copy.dstXInBytes, copy.dstY,
         copy.dstZ, copy.dstPitch, copy.dstHeight);
    return copy;
}

} // namespace

void api::cuMemcpy3DBatchAsync(size_t count, CUDA_MEMCPY3D_BATCH_OP *ops, size_t *failed,
                               unsigned long long flags, CUstream handle) {
    size_t unwanted = 0;
    size_t &index = failed ? *failed : unwanted;
    index = SIZE_MAX;
    const auto stream = stream_for_work(handle);
    if (stream->capture)
        refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a batch cannot be captured");
    allow_flags(flags, 0);
    if (count == 0 || !ops || stream->is_legacy())
        invalid("a batch needs at least one copy, and a stream other than the legacy one");
    for (index = 0; index < count; ++index)
        checked_copy(from_batch(ops[index]), *stream->context);
    index = SIZE_MAX;
    bool read_now = false;
    for (size_t i = 0; i < count; ++i) {
        issue(from_batch(ops[i]), stream, Form::async);
        read_now |= ops[i].srcAccessOrder == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
    }
    if (read_now)
        synchronize(stream);
}

void api::cuMemcpy3DBatchAsync_v2(size_t count, CUDA_MEMCPY3D_BATCH_OP *ops,
                                  unsigned long long flags, CUstream stream) {
    api::cuMemcpy3DBatchAsync(count, ops, nullptr, flags, stream);
}
#endif

} // namespace mock
