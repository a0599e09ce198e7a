/* CUDA's pitched copies, by pitchcopy: put `pc_` before the name at a call site.
 *
 * Arguments and results are CUDA's. As there, an empty copy succeeds, and a pitch or slice height
 * of 0 means no padding. Overlap, a negative pitch and memory of another kind than declared are
 * refused. Each group exists if its CUDA header can be included; neither needs a CUDA library to
 * link. See docs/porting.md.
 */
#ifndef PITCHCOPY_COMPAT_H
#define PITCHCOPY_COMPAT_H

#include <pitchcopy.h>

/* Names that end in an underscore are private. */

typedef struct pc_compat_side_ {
    uintptr_t address;
    pc_memory memory;
    uint64_t pitch, height, x, y;
} pc_compat_side_;

/* The runtime and the driver agree on these numbers. */
static inline int pc_compat_result_(pc_status status, const pc_error *error) {
    switch (status) {
    case PC_OK:
        return 0;
    case PC_ERR_INVALID_VALUE:
    case PC_ERR_OUT_OF_BOUNDS:
    case PC_ERR_OVERLAP:
        return 1;
    case PC_ERR_OUT_OF_MEMORY:
        return 2;
    case PC_ERR_NO_DRIVER:
        return 3;
    case PC_ERR_NO_DEVICE:
        return 100;
    case PC_ERR_NOT_SUPPORTED:
        return 801;
    default:
        return error->driver_code != 0 ? error->driver_code : 999;
    }
}

/* An origin cannot lie inside a pitch or slice that has no padding, so it moves the address. One
 * too large for that stays, to be refused. */
static inline void pc_compat_unpad_(pc_compat_side_ *side, uint64_t width, uint64_t height) {
    if (side->memory == PC_MEMORY_ARRAY)
        return;
    if (side->pitch == 0) {
        side->pitch = width;
        if (side->address != 0 && side->x <= INT64_MAX) {
            side->address += side->x;
            side->x = 0;
        }
    }
    if (side->height == 0 && height != 0 && side->pitch != 0) {
        side->height = height;
        if (side->address != 0 && side->y <= INT64_MAX / 2 / side->pitch) {
            side->address += side->y * side->pitch;
            side->y = 0;
        }
    }
}

static inline pc_options pc_compat_options_(const void *stream, uint32_t flags) {
    pc_options options = {sizeof options, flags, (pc_stream)stream, 0, 0, 0, 0};
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    if (options.stream == 0)
        options.stream = 2;
#endif
    return options;
}

static inline int pc_compat_2d_(pc_compat_side_ dst, pc_compat_side_ src, uint64_t width,
                                uint64_t height, pc_options options) {
    pc_compat_unpad_(&dst, width, 0);
    pc_compat_unpad_(&src, width, 0);
    const pc_memcpy2d_params params = {sizeof params,   PC_ALLOW_EMPTY, 1,         width,
                                       height,          src.pitch,      dst.pitch, src.x,
                                       src.y,           dst.x,          dst.y,     PC_SIZE_UNKNOWN,
                                       PC_SIZE_UNKNOWN, src.memory,     dst.memory};
    pc_error error;
    return pc_compat_result_(
        pc_memcpy2d((void *)dst.address, (void *)src.address, &params, &options, &error), &error);
}

#if __has_include(<driver_types.h>)
#include <driver_types.h>

static inline cudaError_t pc_compat_runtime_(void *dst, size_t dpitch, const void *src,
                                             size_t spitch, size_t width, size_t height,
                                             enum cudaMemcpyKind kind, pc_options options) {
    pc_compat_side_ to = {(uintptr_t)dst, PC_MEMORY_AUTO, dpitch, 0, 0, 0};
    pc_compat_side_ from = {(uintptr_t)src, PC_MEMORY_AUTO, spitch, 0, 0, 0};
    if ((unsigned)kind > (unsigned)cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    if (kind != cudaMemcpyDefault) {
        const int both = kind == cudaMemcpyDeviceToDevice;
        to.memory = both || kind == cudaMemcpyHostToDevice ? PC_MEMORY_DEVICE : PC_MEMORY_HOST;
        from.memory = both || kind == cudaMemcpyDeviceToHost ? PC_MEMORY_DEVICE : PC_MEMORY_HOST;
    }
    if (height != 0 && ((dpitch != 0 && dpitch < width) || (spitch != 0 && spitch < width)))
        return cudaErrorInvalidPitchValue;
    return (cudaError_t)pc_compat_2d_(to, from, width, height, options);
}

static inline cudaError_t pc_cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch,
                                          size_t width, size_t height, enum cudaMemcpyKind kind) {
    return pc_compat_runtime_(dst, dpitch, src, spitch, width, height, kind,
                              pc_compat_options_(NULL, 0));
}

static inline cudaError_t pc_cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src,
                                               size_t spitch, size_t width, size_t height,
                                               enum cudaMemcpyKind kind,
                                               cudaStream_t stream
#ifdef __cplusplus
                                               = 0
#endif
) {
    return pc_compat_runtime_(dst, dpitch, src, spitch, width, height, kind,
                              pc_compat_options_(stream, PC_FLAG_ASYNC));
}
#endif

#if __has_include(<cuda.h>)
#include <cuda.h>

/* An unknown type becomes an unknown pc_memory, which the library refuses. */
static inline pc_compat_side_ pc_compat_side_of_(CUmemorytype type, const void *host,
                                                 CUdeviceptr device, CUarray array, uint64_t pitch,
                                                 uint64_t x, uint64_t y) {
    pc_compat_side_ side = {(uintptr_t)device, UINT32_MAX, pitch, 0, x, y};
    if (type == CU_MEMORYTYPE_HOST) {
        side.address = (uintptr_t)host;
        side.memory = PC_MEMORY_HOST;
    } else if (type == CU_MEMORYTYPE_ARRAY) {
        side.address = (uintptr_t)array;
        side.memory = PC_MEMORY_ARRAY;
    } else if (type == CU_MEMORYTYPE_DEVICE) {
        side.memory = PC_MEMORY_DEVICE;
    } else if (type == CU_MEMORYTYPE_UNIFIED) {
        side.memory = PC_MEMORY_AUTO;
    }
    return side;
}

#define PC_COMPAT_SIDE_(copy, side)                                                                \
    pc_compat_side_of_((copy)->side##MemoryType, (copy)->side##Host, (copy)->side##Device,         \
                       (copy)->side##Array, (copy)->side##Pitch, (copy)->side##XInBytes,           \
                       (copy)->side##Y)

static inline CUresult pc_compat_driver_2d_(const CUDA_MEMCPY2D *copy, pc_options options) {
    if (copy == NULL)
        return CUDA_ERROR_INVALID_VALUE;
    return (CUresult)pc_compat_2d_(PC_COMPAT_SIDE_(copy, dst), PC_COMPAT_SIDE_(copy, src),
                                   copy->WidthInBytes, copy->Height, options);
}

static inline CUresult pc_compat_driver_3d_(const CUDA_MEMCPY3D *copy, pc_options options) {
    if (copy == NULL || copy->srcLOD != 0 || copy->dstLOD != 0)
        return CUDA_ERROR_INVALID_VALUE;
    pc_compat_side_ dst = PC_COMPAT_SIDE_(copy, dst), src = PC_COMPAT_SIDE_(copy, src);
    dst.height = copy->dstHeight;
    src.height = copy->srcHeight;
    pc_compat_unpad_(&dst, copy->WidthInBytes, copy->Height);
    pc_compat_unpad_(&src, copy->WidthInBytes, copy->Height);
    const pc_memcpy3d_params params = {
        sizeof params,   PC_ALLOW_EMPTY,  1,          copy->WidthInBytes,
        copy->Height,    copy->Depth,     src.pitch,  dst.pitch,
        src.height,      dst.height,      src.x,      src.y,
        copy->srcZ,      dst.x,           dst.y,      copy->dstZ,
        PC_SIZE_UNKNOWN, PC_SIZE_UNKNOWN, src.memory, dst.memory};
    pc_error error;
    return (CUresult)pc_compat_result_(
        pc_memcpy3d((void *)dst.address, (void *)src.address, &params, &options, &error), &error);
}

#undef PC_COMPAT_SIDE_

static inline CUresult pc_cuMemcpy2D(const CUDA_MEMCPY2D *copy) {
    return pc_compat_driver_2d_(copy, pc_compat_options_(NULL, 0));
}

static inline CUresult pc_cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
    return pc_compat_driver_2d_(copy, pc_compat_options_(stream, PC_FLAG_ASYNC));
}

static inline CUresult pc_cuMemcpy3D(const CUDA_MEMCPY3D *copy) {
    return pc_compat_driver_3d_(copy, pc_compat_options_(NULL, 0));
}

static inline CUresult pc_cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream) {
    return pc_compat_driver_3d_(copy, pc_compat_options_(stream, PC_FLAG_ASYNC));
}
#endif

#endif
