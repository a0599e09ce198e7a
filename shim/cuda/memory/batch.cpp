// Batches of copies, which Toolkit 13 has the types for.
#include "calls/api.hpp"
#include "memory/array.hpp"
#include "memory/copy.hpp"

#include <algorithm>
#include <exception>

namespace mock {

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
    const uint64_t element = std::max(uint64_t{1}, std::max(src_texel, dst_texel));

    CUDA_MEMCPY3D copy = linear(CU_MEMORYTYPE_UNIFIED, 0, CU_MEMORYTYPE_UNIFIED, 0,
                                in_bytes(op.extent.width, element));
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

struct BatchItem {
    CUDA_MEMCPY3D copy;
    CUmemcpySrcAccessOrder order;
};

BatchItem checked_item(const BatchItem &item, const Context &user) {
    if (item.order == CU_MEMCPY_SRC_ACCESS_ORDER_INVALID ||
        item.order > CU_MEMCPY_SRC_ACCESS_ORDER_ANY)
        invalid("srcAccessOrder is %d, not from 1 to 3", item.order);
    if (!checked_copy(item.copy, user))
        invalid("a copy in a batch cannot be empty");
    return item;
}

// As the driver does, this queues the copies before one that it refuses, whose index `failed` gets.
template <class Item>
void issue_batch(size_t count, const Item &item, size_t *failed, CUstream handle) {
    size_t unwanted = 0;
    size_t &index = failed ? *failed : unwanted;
    index = SIZE_MAX;
    const auto stream = stream_for_work(handle);
    if (stream->capture)
        refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a batch cannot be captured");
    if (count == 0 || stream->is_legacy())
        invalid("a batch needs at least one copy, and a stream other than the legacy one");
    std::vector<BatchItem> accepted;
    std::exception_ptr refusal;
    try {
        for (index = 0; index < count; ++index)
            accepted.push_back(checked_item(item(index), *stream->context));
        index = SIZE_MAX;
    } catch (const Refusal &) {
        refusal = std::current_exception();
    }
    // A batch has no order, and the last going first shows up a program that counts on one.
    bool read_now = false;
    for (auto one = accepted.rbegin(); one != accepted.rend(); ++one) {
        issue(one->copy, stream, Form::async);
        read_now |= one->order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
    }
    if (read_now)
        synchronize(stream);
    if (refusal)
        std::rethrow_exception(refusal);
}

} // namespace

void api::cuMemcpyBatchAsync(CUdeviceptr *dsts, CUdeviceptr *srcs, size_t *sizes, size_t count,
                             CUmemcpyAttributes *attributes, size_t *starts, size_t attribute_count,
                             size_t *failed, CUstream stream) {
    if (failed)
        *failed = SIZE_MAX;
    if (!dsts || !srcs || !sizes || !attributes || !starts || attribute_count == 0)
        invalid("a batch needs destinations, sources, sizes, attributes and their indices");
    const size_t *const starts_end = starts + attribute_count;
    if (starts[0] != 0 || starts_end[-1] >= count ||
        std::adjacent_find<const size_t *>(starts, starts_end, std::greater_equal()) != starts_end)
        invalid("the attributes' indices must rise from 0, and stay below the count %zu", count);
    const auto item = [&](size_t i) {
        const auto which = std::upper_bound<const size_t *>(starts, starts_end, i) - starts - 1;
        return BatchItem{
            linear(CU_MEMORYTYPE_UNIFIED, dsts[i], CU_MEMORYTYPE_UNIFIED, srcs[i], sizes[i]),
            attributes[which].srcAccessOrder};
    };
    issue_batch(count, item, failed, stream);
}

void api::cuMemcpyBatchAsync_v2(CUdeviceptr *dsts, CUdeviceptr *srcs, size_t *sizes, size_t count,
                                CUmemcpyAttributes *attributes, size_t *starts,
                                size_t attribute_count, CUstream stream) {
    api::cuMemcpyBatchAsync(dsts, srcs, sizes, count, attributes, starts, attribute_count, nullptr,
                            stream);
}

void api::cuMemcpy3DBatchAsync(size_t count, CUDA_MEMCPY3D_BATCH_OP *ops, size_t *failed,
                               unsigned long long flags, CUstream stream) {
    if (failed)
        *failed = SIZE_MAX;
    allow_flags(flags, 0);
    required(ops);
    // An entry that describes no copy at all refuses the whole batch.
    for (size_t i = 0; i < count; ++i) {
        if (failed)
            *failed = i;
        from_batch(ops[i]);
    }
    const auto item = [&](size_t i) {
        return BatchItem{from_batch(ops[i]), ops[i].srcAccessOrder};
    };
    issue_batch(count, item, failed, stream);
}

void api::cuMemcpy3DBatchAsync_v2(size_t count, CUDA_MEMCPY3D_BATCH_OP *ops,
                                  unsigned long long flags, CUstream stream) {
    api::cuMemcpy3DBatchAsync(count, ops, nullptr, flags, stream);
}
#endif

} // namespace mock
