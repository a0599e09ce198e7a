/* The batches of 3D copies of CUDA 12.8 and later, each run as one plan. They take the arguments of
 * the Toolkit in use. Include <pitchcopy/compat.h>, not this file. */
#ifndef PITCHCOPY_COMPAT_BATCH_H
#define PITCHCOPY_COMPAT_BATCH_H

#include <pitchcopy/compat/runtime.h>

#if __has_include(<cuda.h>) && CUDA_VERSION >= 12080

static inline CUarray pc_compat_operand_array_(const CUmemcpy3DOperand *operand) {
    return operand->type == CU_MEMCPY_OPERAND_TYPE_ARRAY ? operand->op.array.array : NULL;
}

/* An operand of unknown type leaves its side unset, which the library refuses. */
#define PC_COMPAT_SET_OPERAND_(copy, side, operand, element)                                       \
    if (pc_compat_operand_array_(&(operand)) != NULL) {                                            \
        PC_COMPAT_SET_ARRAY_(copy, side, (operand).op.array.array);                                \
        PC_COMPAT_SET_ORIGIN_(copy, side, (operand).op.array.offset, element);                     \
    } else if ((operand).type == CU_MEMCPY_OPERAND_TYPE_POINTER) {                                 \
        PC_COMPAT_SET_POINTER_(copy, side, CU_MEMORYTYPE_UNIFIED, (operand).op.ptr.ptr,            \
                               pc_compat_times_((operand).op.ptr.rowLength, (element).bytes));     \
        (copy).side##Height = (operand).op.ptr.layerHeight;                                        \
    }

/* Adds one operation to the plan. One that the library cannot make is left for the driver: with
 * no plan, only such an operation is acted on, and it is queued. */
static inline CUresult pc_compat_batch_op_(const CUDA_MEMCPY3D_BATCH_OP *op, pc_plan *plan,
                                           pc_options options) {
    pc_compat_element_ of_dst, of_src;
    if (op->extent.width == 0 || op->extent.height == 0 || op->extent.depth == 0 ||
        op->srcAccessOrder < CU_MEMCPY_SRC_ACCESS_ORDER_STREAM ||
        op->srcAccessOrder > CU_MEMCPY_SRC_ACCESS_ORDER_ANY)
        return CUDA_ERROR_INVALID_VALUE;
    const CUresult result = pc_compat_elements_(
        pc_compat_operand_array_(&op->dst), pc_compat_operand_array_(&op->src), &of_dst, &of_src);
    if (result != CUDA_SUCCESS)
        return result;
    /* Unlike cudaMemcpy3D, a batch counts a compressed array in blocks. */
    const pc_compat_element_ element = {of_src.bytes, 1};
    CUDA_MEMCPY3D copy = pc_compat_extent_(pc_compat_times_(op->extent.width, element.bytes),
                                           op->extent.height, op->extent.depth);
    PC_COMPAT_SET_OPERAND_(copy, dst, op->dst, element)
    PC_COMPAT_SET_OPERAND_(copy, src, op->src, element)
    if (of_dst.span != 1 || of_src.span != 1)
        return plan == NULL ? pc_compat_by_driver_(&copy, options) : CUDA_SUCCESS;
    if (plan == NULL)
        return CUDA_SUCCESS;
    const pc_compat_copy_ ours = pc_compat_translate_(&copy);
    pc_error error;
    return (CUresult)pc_compat_result_(
        pc_plan_add3d(plan, ours.dst, ours.src, &ours.params, &error), &error);
}

#undef PC_COMPAT_SET_OPERAND_

/* `ops` holds the driver's operations or the runtime's, which are laid out alike. `failed` may be
 * NULL. */
static inline CUresult pc_compat_batch_(size_t count, const void *ops, size_t *failed,
                                        unsigned long long flags, const void *stream) {
    pc_options options = pc_compat_options_(stream, PC_FLAG_ASYNC);
    CUDA_MEMCPY3D_BATCH_OP op;
    pc_plan *plan = NULL;
    pc_error error;
    if (failed != NULL)
        *failed = SIZE_MAX;
    if (count == 0 || ops == NULL || flags != 0 || options.stream == PC_COMPAT_LEGACY_STREAM_)
        return CUDA_ERROR_INVALID_VALUE;

    int result = pc_compat_result_(pc_plan_create(&plan, 0, &error), &error);
    for (size_t i = 0; i < count && result == 0; i++) {
        memcpy(&op, (const char *)ops + i * sizeof op, sizeof op);
        result = (int)pc_compat_batch_op_(&op, plan, options);
        if (result != 0 && failed != NULL)
            *failed = i;
        /* A pinned or device source has only been read once the copy is done. */
        if (op.srcAccessOrder == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL)
            options.flags = 0;
    }
    if (result == 0)
        result = pc_compat_result_(pc_plan_run(plan, &options, &error), &error);
    pc_plan_destroy(plan);
    options.flags = PC_FLAG_ASYNC;
    for (size_t i = 0; i < count && result == 0; i++) {
        memcpy(&op, (const char *)ops + i * sizeof op, sizeof op);
        result = (int)pc_compat_batch_op_(&op, NULL, options);
    }
    return (CUresult)result;
}

#if CUDA_VERSION >= 13000
static inline CUresult pc_cuMemcpy3DBatchAsync(size_t count, const CUDA_MEMCPY3D_BATCH_OP *ops,
                                               unsigned long long flags, CUstream stream) {
    return pc_compat_batch_(count, ops, NULL, flags, stream);
}
#else
static inline CUresult pc_cuMemcpy3DBatchAsync(size_t count, const CUDA_MEMCPY3D_BATCH_OP *ops,
                                               size_t *failed, unsigned long long flags,
                                               CUstream stream) {
    return pc_compat_batch_(count, ops, failed, flags, stream);
}
#endif

#if __has_include(<driver_types.h>) && CUDA_VERSION >= 13000
static inline cudaError_t pc_cudaMemcpy3DBatchAsync(size_t count,
                                                    const struct cudaMemcpy3DBatchOp *ops,
                                                    unsigned long long flags, cudaStream_t stream) {
    pc_compat_runtime_context_();
    return (cudaError_t)pc_compat_batch_(count, ops, NULL, flags, stream);
}
#elif __has_include(<driver_types.h>)
static inline cudaError_t pc_cudaMemcpy3DBatchAsync(size_t count,
                                                    const struct cudaMemcpy3DBatchOp *ops,
                                                    size_t *failed, unsigned long long flags,
                                                    cudaStream_t stream) {
    pc_compat_runtime_context_();
    return (cudaError_t)pc_compat_batch_(count, ops, failed, flags, stream);
}
#endif
#endif

#endif
