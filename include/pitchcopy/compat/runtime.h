/* The runtime API's 2D and 3D copies. Each makes the checks that the runtime makes itself, and
 * then goes the way of the driver's form. Include <pitchcopy/compat.h>, not this file. */
#ifndef PITCHCOPY_COMPAT_RUNTIME_H
#define PITCHCOPY_COMPAT_RUNTIME_H

#include <pitchcopy/compat/driver.h>

#if __has_include(<cuda.h>) && __has_include(<driver_types.h>)
#include <driver_types.h>

#ifdef __cplusplus
#define PC_COMPAT_DEFAULT_(value) = value /* NOLINT(bugprone-macro-parentheses) */
#else
#define PC_COMPAT_DEFAULT_(value)
#endif

/* Arrays are asked about in a context. A thread that has none gets the one that the runtime would
 * give it at its first call. A failure shows in the call that needed the context. */
static inline void pc_compat_runtime_context_(void) {
    CUresult(CUDAAPI * get)(CUcontext *);
    CUresult(CUDAAPI * retain)(CUcontext *, CUdevice);
    CUresult(CUDAAPI * set)(CUcontext);
    CUcontext context = NULL;
    if (pc_compat_find_(&get, "cuCtxGetCurrent") && get(&context) == CUDA_SUCCESS &&
        context == NULL && pc_compat_find_(&retain, "cuDevicePrimaryCtxRetain") &&
        pc_compat_find_(&set, "cuCtxSetCurrent") && retain(&context, 0) == CUDA_SUCCESS)
        set(context);
}

/* Sets both sides' memory types, and says whether `kind` is known and fits the arrays. */
static inline int pc_compat_kind_(CUDA_MEMCPY3D *copy, enum cudaMemcpyKind kind, int dst_is_array,
                                  int src_is_array) {
    const int to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    const int from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    if (kind == cudaMemcpyDefault) {
        copy->dstMemoryType = copy->srcMemoryType = CU_MEMORYTYPE_UNIFIED;
        return 1;
    }
    copy->dstMemoryType = to_device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    copy->srcMemoryType = from_device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    return (unsigned)kind < (unsigned)cudaMemcpyDefault && (to_device || !dst_is_array) &&
           (from_device || !src_is_array);
}

/* The runtime checks a pitch only where there is a second row. Otherwise the driver refuses one
 * that is too short, as an invalid value. */
static inline int pc_compat_short_pitch_(size_t pitch, const CUDA_MEMCPY3D *copy) {
    return (copy->Height > 1 || copy->Depth > 1) && pitch < copy->WidthInBytes;
}

static inline cudaError_t pc_compat_linear_2d_(void *dst, size_t dpitch, const void *src,
                                               size_t spitch, size_t width, size_t height,
                                               enum cudaMemcpyKind kind, pc_options options) {
    CUDA_MEMCPY3D copy = pc_compat_extent_(width, height, 1);
    if (!pc_compat_kind_(&copy, kind, 0, 0))
        return cudaErrorInvalidMemcpyDirection;
    /* Unlike the runtime, this form takes a pitch of 0, and programs rely on that. */
    if ((dpitch != 0 && pc_compat_short_pitch_(dpitch, &copy)) ||
        (spitch != 0 && pc_compat_short_pitch_(spitch, &copy)))
        return cudaErrorInvalidPitchValue;
    PC_COMPAT_SET_POINTER_(copy, dst, copy.dstMemoryType, dst, dpitch);
    PC_COMPAT_SET_POINTER_(copy, src, copy.srcMemoryType, src, spitch);
    return (cudaError_t)pc_compat_run_(&copy, options);
}

/* One side of a 2D copy with an array: linear memory and its pitch, or an array and an origin in
 * bytes and rows. */
typedef struct pc_compat_plane_ {
    int is_array;
    const void *pointer;
    size_t pitch, x, y;
} pc_compat_plane_;

#define PC_COMPAT_SET_PLANE_(copy, side, plane)                                                    \
    (PC_COMPAT_SET_POINTER_(copy, side,                                                            \
                            (plane).is_array ? CU_MEMORYTYPE_ARRAY : (copy).side##MemoryType,      \
                            (plane).pointer, (plane).pitch),                                       \
     (copy).side##Array = (CUarray)(uintptr_t)(plane).pointer, (copy).side##XInBytes = (plane).x,  \
     (copy).side##Y = (plane).y)

static inline pc_compat_plane_ pc_compat_linear_(const void *pointer, size_t pitch) {
    const pc_compat_plane_ plane = {0, pointer, pitch, 0, 0};
    return plane;
}

static inline pc_compat_plane_ pc_compat_array_(cudaArray_const_t array, size_t x, size_t y) {
    const pc_compat_plane_ plane = {1, array, 0, x, y};
    return plane;
}

static inline cudaError_t pc_compat_array_2d_(pc_compat_plane_ dst, pc_compat_plane_ src,
                                              size_t width, size_t height, enum cudaMemcpyKind kind,
                                              pc_options options) {
    CUDA_MEMCPY3D copy = pc_compat_extent_(width, height, 1);
    if (width == 0 || height == 0)
        return cudaSuccess;
    if ((!dst.is_array && pc_compat_short_pitch_(dst.pitch, &copy)) ||
        (!src.is_array && pc_compat_short_pitch_(src.pitch, &copy)))
        return cudaErrorInvalidPitchValue;
    if (!pc_compat_kind_(&copy, kind, dst.is_array, src.is_array))
        return cudaErrorInvalidMemcpyDirection;
    if ((dst.is_array && dst.pointer == NULL) || (src.is_array && src.pointer == NULL))
        return cudaErrorInvalidResourceHandle;
    pc_compat_runtime_context_();
    PC_COMPAT_SET_PLANE_(copy, dst, dst);
    PC_COMPAT_SET_PLANE_(copy, src, src);
    return (cudaError_t)pc_compat_run_(&copy, options);
}

#undef PC_COMPAT_SET_PLANE_

static inline int pc_compat_short_volume_(const struct cudaPitchedPtr *volume,
                                          const CUDA_MEMCPY3D *copy) {
    return volume->ptr != NULL && (pc_compat_short_pitch_(volume->pitch, copy) ||
                                   (copy->Depth > 1 && volume->ysize < copy->Height));
}

/* If an array takes part, the runtime counts the origin in linear memory in its elements too. */
#define PC_COMPAT_SET_VOLUME_(copy, side, parms, element)                                          \
    if ((parms)->side##Array != NULL) {                                                            \
        PC_COMPAT_SET_ARRAY_(copy, side, (parms)->side##Array);                                    \
    } else {                                                                                       \
        PC_COMPAT_SET_POINTER_(copy, side, (copy).side##MemoryType, (parms)->side##Ptr.ptr,        \
                               (parms)->side##Ptr.pitch);                                          \
        (copy).side##Height = (parms)->side##Ptr.ysize;                                            \
    }                                                                                              \
    PC_COMPAT_SET_ORIGIN_(copy, side, (parms)->side##Pos, element);

static inline size_t pc_compat_whole_blocks_(size_t texels, size_t span) {
    return texels / span + (texels % span != 0);
}

static inline cudaError_t pc_compat_volume_(const struct cudaMemcpy3DParms *parms,
                                            pc_options options) {
    if (parms == NULL)
        return cudaErrorInvalidValue;
    CUDA_MEMCPY3D copy =
        pc_compat_extent_(parms->extent.width, parms->extent.height, parms->extent.depth);
    if (copy.WidthInBytes == 0 || copy.Height == 0 || copy.Depth == 0)
        return cudaSuccess;
    if (!pc_compat_kind_(&copy, parms->kind, 0, 0))
        return cudaErrorInvalidMemcpyDirection;
    /* The runtime checks the kind against a source array alone. */
    if (parms->srcArray != NULL && copy.srcMemoryType == CU_MEMORYTYPE_HOST)
        return cudaErrorInvalidValue;
    if ((parms->dstArray == NULL) == (parms->dstPtr.ptr == NULL) ||
        (parms->srcArray == NULL) == (parms->srcPtr.ptr == NULL))
        return cudaErrorInvalidValue;
    if (parms->dstArray != NULL || parms->srcArray != NULL)
        pc_compat_runtime_context_();
    pc_compat_element_ of_dst, of_src;
    const CUresult result =
        pc_compat_elements_((CUarray)parms->dstArray, (CUarray)parms->srcArray, &of_dst, &of_src);
    if (result != CUDA_SUCCESS)
        return (cudaError_t)result;
    if (pc_compat_short_volume_(&parms->dstPtr, &copy) ||
        pc_compat_short_volume_(&parms->srcPtr, &copy))
        return cudaErrorInvalidPitchValue;
    const size_t span = parms->srcArray != NULL ? of_src.span : of_dst.span;
    copy.WidthInBytes =
        pc_compat_times_(pc_compat_whole_blocks_(parms->extent.width, span), of_src.bytes);
    copy.Height = pc_compat_whole_blocks_(parms->extent.height, span);
    PC_COMPAT_SET_VOLUME_(copy, dst, parms, of_dst)
    PC_COMPAT_SET_VOLUME_(copy, src, parms, of_src)
    return (cudaError_t)pc_compat_run_(&copy, options);
}

#undef PC_COMPAT_SET_VOLUME_

static inline cudaError_t pc_compat_peer_volume_(const struct cudaMemcpy3DPeerParms *peer,
                                                 pc_options options) {
    int32_t devices = 0;
    pc_error error;
    if (peer == NULL)
        return cudaErrorInvalidValue;
    const pc_status status = pc_device_count(&devices, &error);
    if (status != PC_OK)
        return (cudaError_t)pc_compat_result_(status, &error);
    if (peer->dstDevice < 0 || peer->dstDevice >= devices || peer->srcDevice < 0 ||
        peer->srcDevice >= devices)
        return cudaErrorInvalidDevice;
    const struct cudaMemcpy3DParms parms = {
        peer->srcArray, peer->srcPos, peer->srcPtr, peer->dstArray,
        peer->dstPos,   peer->dstPtr, peer->extent, cudaMemcpyDeviceToDevice};
    return pc_compat_volume_(&parms, options);
}

static inline cudaError_t pc_cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch,
                                          size_t width, size_t height, enum cudaMemcpyKind kind) {
    return pc_compat_linear_2d_(dst, dpitch, src, spitch, width, height, kind,
                                pc_compat_options_(NULL, 0));
}

static inline cudaError_t pc_cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src,
                                               size_t spitch, size_t width, size_t height,
                                               enum cudaMemcpyKind kind,
                                               cudaStream_t stream PC_COMPAT_DEFAULT_(0)) {
    return pc_compat_linear_2d_(dst, dpitch, src, spitch, width, height, kind,
                                pc_compat_options_(stream, PC_FLAG_ASYNC));
}

static inline cudaError_t pc_cudaMemcpy2DToArray(cudaArray_t dst, size_t x, size_t y,
                                                 const void *src, size_t spitch, size_t width,
                                                 size_t height, enum cudaMemcpyKind kind) {
    return pc_compat_array_2d_(pc_compat_array_(dst, x, y), pc_compat_linear_(src, spitch), width,
                               height, kind, pc_compat_options_(NULL, 0));
}

static inline cudaError_t pc_cudaMemcpy2DToArrayAsync(cudaArray_t dst, size_t x, size_t y,
                                                      const void *src, size_t spitch, size_t width,
                                                      size_t height, enum cudaMemcpyKind kind,
                                                      cudaStream_t stream PC_COMPAT_DEFAULT_(0)) {
    return pc_compat_array_2d_(pc_compat_array_(dst, x, y), pc_compat_linear_(src, spitch), width,
                               height, kind, pc_compat_options_(stream, PC_FLAG_ASYNC));
}

static inline cudaError_t pc_cudaMemcpy2DFromArray(void *dst, size_t dpitch, cudaArray_const_t src,
                                                   size_t x, size_t y, size_t width, size_t height,
                                                   enum cudaMemcpyKind kind) {
    return pc_compat_array_2d_(pc_compat_linear_(dst, dpitch), pc_compat_array_(src, x, y), width,
                               height, kind, pc_compat_options_(NULL, 0));
}

static inline cudaError_t pc_cudaMemcpy2DFromArrayAsync(void *dst, size_t dpitch,
                                                        cudaArray_const_t src, size_t x, size_t y,
                                                        size_t width, size_t height,
                                                        enum cudaMemcpyKind kind,
                                                        cudaStream_t stream PC_COMPAT_DEFAULT_(0)) {
    return pc_compat_array_2d_(pc_compat_linear_(dst, dpitch), pc_compat_array_(src, x, y), width,
                               height, kind, pc_compat_options_(stream, PC_FLAG_ASYNC));
}

static inline cudaError_t
pc_cudaMemcpy2DArrayToArray(cudaArray_t dst, size_t dst_x, size_t dst_y, cudaArray_const_t src,
                            size_t src_x, size_t src_y, size_t width, size_t height,
                            enum cudaMemcpyKind kind PC_COMPAT_DEFAULT_(cudaMemcpyDeviceToDevice)) {
    return pc_compat_array_2d_(pc_compat_array_(dst, dst_x, dst_y),
                               pc_compat_array_(src, src_x, src_y), width, height, kind,
                               pc_compat_options_(NULL, 0));
}

static inline cudaError_t pc_cudaMemcpy3D(const struct cudaMemcpy3DParms *parms) {
    return pc_compat_volume_(parms, pc_compat_options_(NULL, 0));
}

static inline cudaError_t pc_cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *parms,
                                               cudaStream_t stream PC_COMPAT_DEFAULT_(0)) {
    return pc_compat_volume_(parms, pc_compat_options_(stream, PC_FLAG_ASYNC));
}

static inline cudaError_t pc_cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *parms) {
    return pc_compat_peer_volume_(parms, pc_compat_options_(NULL, 0));
}

static inline cudaError_t pc_cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *parms,
                                                   cudaStream_t stream PC_COMPAT_DEFAULT_(0)) {
    return pc_compat_peer_volume_(parms, pc_compat_options_(stream, PC_FLAG_ASYNC));
}

#undef PC_COMPAT_DEFAULT_
#endif

#endif
