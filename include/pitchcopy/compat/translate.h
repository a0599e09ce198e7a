/* From CUDA's description of a copy to the library's, by arithmetic alone. <pitchcopy/compat.h>
 * and the preload library share it. Each form of copy becomes a CUDA_MEMCPY3D first. */
#ifndef PITCHCOPY_COMPAT_TRANSLATE_H
#define PITCHCOPY_COMPAT_TRANSLATE_H

#include <pitchcopy/compat/base.h>

#if __has_include(<cuda.h>)
#include <cuda.h>

/* The arguments of pc_memcpy3d. */
typedef struct pc_compat_copy_ {
    void *dst;
    const void *src;
    pc_memcpy3d_params params;
} pc_compat_copy_;

typedef struct pc_compat_side_ {
    uintptr_t address;
    pc_memory memory;
    uint64_t pitch, height, x, y;
} pc_compat_side_;

/* With both sides still to be filled in. */
static inline CUDA_MEMCPY3D pc_compat_extent_(size_t width, size_t height, size_t depth) {
    CUDA_MEMCPY3D copy;
    memset(&copy, 0, sizeof copy);
    copy.WidthInBytes = width;
    copy.Height = height;
    copy.Depth = depth;
    return copy;
}

/* Sets one side, `src` or `dst`, to linear memory. The driver reads the field that `type` names. */
#define PC_COMPAT_SET_POINTER_(copy, side, type, pointer, pitch)                                   \
    ((copy).side##MemoryType = (type), (copy).side##Host = (void *)(uintptr_t)(pointer),           \
     (copy).side##Device = (CUdeviceptr)(uintptr_t)(pointer), (copy).side##Pitch = (pitch))

/* Copies the fields that the driver's 2D, 3D and peer descriptors have in common. */
#define PC_COMPAT_COPY_SIDE_(to, from, side)                                                       \
    ((to).side##MemoryType = (from).side##MemoryType, (to).side##Host = (from).side##Host,         \
     (to).side##Device = (from).side##Device, (to).side##Array = (from).side##Array,               \
     (to).side##Pitch = (from).side##Pitch, (to).side##XInBytes = (from).side##XInBytes,           \
     (to).side##Y = (from).side##Y)

static inline CUDA_MEMCPY3D pc_compat_from_2d_(const CUDA_MEMCPY2D *plane) {
    CUDA_MEMCPY3D copy = pc_compat_extent_(plane->WidthInBytes, plane->Height, 1);
    PC_COMPAT_COPY_SIDE_(copy, *plane, dst);
    PC_COMPAT_COPY_SIDE_(copy, *plane, src);
    return copy;
}

/* An unknown type becomes an unknown pc_memory, which the library refuses. */
static inline void pc_compat_address_(pc_compat_side_ *side, CUmemorytype type, const void *host,
                                      CUdeviceptr device, CUarray array) {
    side->address = (uintptr_t)device;
    side->memory = UINT32_MAX;
    if (type == CU_MEMORYTYPE_HOST) {
        side->address = (uintptr_t)host;
        side->memory = PC_MEMORY_HOST;
    } else if (type == CU_MEMORYTYPE_ARRAY) {
        side->address = (uintptr_t)array;
        side->memory = PC_MEMORY_ARRAY;
    } else if (type == CU_MEMORYTYPE_DEVICE) {
        side->memory = PC_MEMORY_DEVICE;
    } else if (type == CU_MEMORYTYPE_UNIFIED) {
        side->memory = PC_MEMORY_AUTO;
    }
}

/* Fills in a pitch or slice height of 0, which means no padding. An origin cannot lie inside a
 * pitch or slice that has no padding, so it moves the address. One too large for that stays, to be
 * refused. */
static inline void pc_compat_unpad_(pc_compat_side_ *side, const CUDA_MEMCPY3D *copy, uint64_t z) {
    if (side->memory == PC_MEMORY_ARRAY)
        return;
    if (side->pitch == 0) {
        side->pitch = copy->WidthInBytes;
        if (side->address != 0 && side->x <= INT64_MAX) {
            side->address += side->x;
            side->x = 0;
        }
    }
    if (side->height != 0 || side->pitch == 0)
        return;
    side->height = copy->Height;
    if (side->y > INT64_MAX / 2 / side->pitch)
        return;
    if (copy->Depth == 1 && z == 0) {
        side->height += side->y;
    } else if (side->address != 0) {
        side->address += side->y * side->pitch;
        side->y = 0;
    }
}

static inline pc_compat_copy_ pc_compat_translate_(const CUDA_MEMCPY3D *copy) {
    pc_compat_side_ dst = {0, 0, copy->dstPitch, copy->dstHeight, copy->dstXInBytes, copy->dstY};
    pc_compat_side_ src = {0, 0, copy->srcPitch, copy->srcHeight, copy->srcXInBytes, copy->srcY};
    pc_compat_address_(&dst, copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstArray);
    pc_compat_address_(&src, copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcArray);
    pc_compat_unpad_(&dst, copy, copy->dstZ);
    pc_compat_unpad_(&src, copy, copy->srcZ);
    const pc_memcpy3d_params params = {
        sizeof params,   PC_ALLOW_EMPTY,  1,          copy->WidthInBytes,
        copy->Height,    copy->Depth,     src.pitch,  dst.pitch,
        src.height,      dst.height,      src.x,      src.y,
        copy->srcZ,      dst.x,           dst.y,      copy->dstZ,
        PC_SIZE_UNKNOWN, PC_SIZE_UNKNOWN, src.memory, dst.memory};
    const pc_compat_copy_ translated = {(void *)dst.address, (const void *)src.address, params};
    return translated;
}
#endif

#endif
