/* The driver API's 2D and 3D copies. Include <pitchcopy/compat.h>, not this file. */
#ifndef PITCHCOPY_COMPAT_DRIVER_H
#define PITCHCOPY_COMPAT_DRIVER_H

#include <pitchcopy/compat/translate.h>

#if __has_include(<cuda.h>)

/* The library holds a side to its declared kind. The driver takes device memory that is declared
 * as host, and pinned memory that is declared as device, so those become undeclared. Says whether
 * `memory` was changed. */
static inline int pc_compat_relax_(pc_memory *memory, const void *pointer) {
    CUresult(CUDAAPI * attribute)(void *, CUpointer_attribute, CUdeviceptr);
    unsigned type = 0;
    if ((*memory != PC_MEMORY_HOST && *memory != PC_MEMORY_DEVICE) ||
        !pc_compat_find_(&attribute, "cuPointerGetAttribute") ||
        attribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)pointer) != CUDA_SUCCESS ||
        (type == CU_MEMORYTYPE_HOST) == (*memory == PC_MEMORY_HOST))
        return 0;
    *memory = PC_MEMORY_AUTO;
    return 1;
}

static inline int pc_compat_relax_both_(pc_compat_copy_ *copy) {
    const int dst_changed = pc_compat_relax_(&copy->params.dst_memory, copy->dst);
    return pc_compat_relax_(&copy->params.src_memory, copy->src) || dst_changed;
}

/* For a valid copy that the library cannot make, as of a block-compressed array. */
static inline CUresult pc_compat_by_driver_(const CUDA_MEMCPY3D *copy, pc_options options) {
    CUresult(CUDAAPI * queue)(const CUDA_MEMCPY3D *, CUstream);
    CUresult(CUDAAPI * run)(const CUDA_MEMCPY3D *);
    const int per_thread = options.stream == PC_COMPAT_PER_THREAD_STREAM_;
    if (options.flags & PC_FLAG_ASYNC) {
        if (pc_compat_find_(&queue, "cuMemcpy3DAsync_v2"))
            return queue(copy, (CUstream)options.stream);
    } else if (pc_compat_find_(&run, per_thread ? "cuMemcpy3D_v2_ptds" : "cuMemcpy3D_v2")) {
        return run(copy);
    }
    return CUDA_ERROR_NOT_SUPPORTED;
}

/* Every single copy, of the driver and of the runtime, ends here. */
static inline CUresult pc_compat_run_(const CUDA_MEMCPY3D *copy, pc_options options) {
    if (copy == NULL || copy->srcLOD != 0 || copy->dstLOD != 0)
        return CUDA_ERROR_INVALID_VALUE;
    pc_compat_copy_ ours = pc_compat_translate_(copy);
    pc_error error;
    pc_status status = pc_memcpy3d(ours.dst, ours.src, &ours.params, &options, &error);
    if (status == PC_ERR_INVALID_VALUE && pc_compat_relax_both_(&ours))
        status = pc_memcpy3d(ours.dst, ours.src, &ours.params, &options, &error);
    if (status == PC_ERR_NOT_SUPPORTED)
        return pc_compat_by_driver_(copy, options);
    return (CUresult)pc_compat_result_(status, &error);
}

static inline CUresult pc_compat_run_2d_(const CUDA_MEMCPY2D *plane, pc_options options) {
    if (plane == NULL)
        return CUDA_ERROR_INVALID_VALUE;
    const CUDA_MEMCPY3D copy = pc_compat_from_2d_(plane);
    return pc_compat_run_(&copy, options);
}

/* The contexts are not needed, since an address tells which one holds it. */
static inline CUresult pc_compat_run_peer_(const CUDA_MEMCPY3D_PEER *peer, pc_options options) {
    if (peer == NULL)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_MEMCPY3D copy = pc_compat_extent_(peer->WidthInBytes, peer->Height, peer->Depth);
    PC_COMPAT_COPY_SIDE_(copy, *peer, dst);
    PC_COMPAT_COPY_SIDE_(copy, *peer, src);
    copy.dstZ = peer->dstZ, copy.dstHeight = peer->dstHeight, copy.dstLOD = peer->dstLOD;
    copy.srcZ = peer->srcZ, copy.srcHeight = peer->srcHeight, copy.srcLOD = peer->srcLOD;
    return pc_compat_run_(&copy, options);
}

static inline CUresult pc_cuMemcpy2D(const CUDA_MEMCPY2D *copy) {
    return pc_compat_run_2d_(copy, pc_compat_options_(NULL, 0));
}

static inline CUresult pc_cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *copy) {
    return pc_cuMemcpy2D(copy);
}

static inline CUresult pc_cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
    return pc_compat_run_2d_(copy, pc_compat_options_(stream, PC_FLAG_ASYNC));
}

static inline CUresult pc_cuMemcpy3D(const CUDA_MEMCPY3D *copy) {
    return pc_compat_run_(copy, pc_compat_options_(NULL, 0));
}

static inline CUresult pc_cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream) {
    return pc_compat_run_(copy, pc_compat_options_(stream, PC_FLAG_ASYNC));
}

static inline CUresult pc_cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *copy) {
    return pc_compat_run_peer_(copy, pc_compat_options_(NULL, 0));
}

static inline CUresult pc_cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *copy, CUstream stream) {
    return pc_compat_run_peer_(copy, pc_compat_options_(stream, PC_FLAG_ASYNC));
}

/* What an extent or an origin counts: bytes, an array's texels, or the texels of a
 * block-compressed array, whose blocks are `span` texels wide and high. */
typedef struct pc_compat_element_ {
    size_t bytes, span;
} pc_compat_element_;

static inline CUresult pc_compat_element_of_(CUarray array, pc_compat_element_ *element) {
    CUresult(CUDAAPI * describe)(CUDA_ARRAY3D_DESCRIPTOR *, CUarray);
    CUDA_ARRAY3D_DESCRIPTOR texels;
    if (!pc_compat_find_(&describe, "cuArray3DGetDescriptor_v2"))
        return CUDA_ERROR_NOT_INITIALIZED;
    const CUresult result = describe(&texels, array);
    if (result != CUDA_SUCCESS)
        return result;
    /* By number, since older headers lack some of the names. */
    const unsigned format = (unsigned)texels.Format;
    element->span = 1;
    if (format == 0x01 || format == 0x08) { /* integers of 8 bits */
        element->bytes = texels.NumChannels;
    } else if (format == 0x02 || format == 0x09 || format == 0x10) { /* of 16 bits, and halves */
        element->bytes = 2 * (size_t)texels.NumChannels;
    } else if (format == 0x03 || format == 0x0a || format == 0x20) { /* of 32 bits, and floats */
        element->bytes = 4 * (size_t)texels.NumChannels;
    } else if (format >= 0xc0 && format <= 0xcb) { /* normalised: three of 8 bits, three of 16 */
        element->bytes = ((format - 0xc0) % 6 < 3 ? 1 : 2) * (size_t)texels.NumChannels;
    } else if (format == 0x50) { /* 10, 10, 10 and 2 bits */
        element->bytes = 4;
    } else if (format >= 0x91 && format <= 0x9e) { /* BC1 to BC7; BC1 and BC4 have short blocks */
        element->bytes = format <= 0x92 || format == 0x97 || format == 0x98 ? 8 : 16;
        element->span = 4;
    } else {
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    return CUDA_SUCCESS;
}

/* The elements of a copy between these arrays. Either is NULL where that side is linear memory,
 * which then counts in elements of the other's size. */
static inline CUresult pc_compat_elements_(CUarray dst, CUarray src, pc_compat_element_ *of_dst,
                                           pc_compat_element_ *of_src) {
    CUresult result = CUDA_SUCCESS;
    of_dst->bytes = of_dst->span = of_src->bytes = of_src->span = 1;
    if (dst != NULL)
        result = pc_compat_element_of_(dst, of_dst);
    if (src != NULL && result == CUDA_SUCCESS)
        result = pc_compat_element_of_(src, of_src);
    if (dst == NULL)
        of_dst->bytes = of_src->bytes;
    if (src == NULL)
        of_src->bytes = of_dst->bytes;
    return result == CUDA_SUCCESS && of_dst->bytes != of_src->bytes ? CUDA_ERROR_INVALID_VALUE
                                                                    : result;
}

/* Sets one side, `src` or `dst`, to an array. */
#define PC_COMPAT_SET_ARRAY_(copy, side, array)                                                    \
    ((copy).side##MemoryType = CU_MEMORYTYPE_ARRAY, (copy).side##Array = (CUarray)(array))

/* Sets one side's origin, which counts texels. */
#define PC_COMPAT_SET_ORIGIN_(copy, side, origin, element)                                         \
    ((copy).side##XInBytes = pc_compat_times_((origin).x / (element).span, (element).bytes),       \
     (copy).side##Y = (origin).y / (element).span, (copy).side##Z = (origin).z)
#endif

#endif
