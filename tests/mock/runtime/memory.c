/* Allocation, arrays, and what the runtime says of a pointer. */
#include "runtime.h"

#include <stdlib.h>

static void answer_allocation(const char *question, cudaError_t error, void *const *address) {
    answer(question, "%s, %s", error_name(error),
           !*address               ? "NULL"
           : *address == (void *)1 ? "unchanged"
                                   : "an address");
    RUNTIME(cudaGetLastError)();
}

#define ALLOCATE(what, name, ...)                                                                  \
    do {                                                                                           \
        void *made = (void *)1;                                                                    \
        answer_allocation(about(#name, what), CALL(name, &made, __VA_ARGS__), &made);              \
    } while (0)

void probe_allocation(NO_STATE) {
    size_t pitch = 1;
    ALLOCATE("0 bytes", cudaMalloc, 0);
    ALLOCATE("1 PiB", cudaMalloc, (size_t)1 << 50);
    ALLOCATE("0 bytes", cudaMallocHost, 0);
    ALLOCATE("0 bytes", cudaHostAlloc, 0, 0);
    ALLOCATE("flags 64", cudaHostAlloc, 8, 64);
    ALLOCATE("0 bytes", cudaMallocManaged, 0, cudaMemAttachGlobal);
    ALLOCATE("flags 0", cudaMallocManaged, 8, 0);
    ALLOCATE("0 bytes", cudaMallocAsync, 0, NULL);
    ALLOCATE("0 rows", cudaMallocPitch, &pitch, WIDTH, 0);
    ALLOCATE("width 0", cudaMallocPitch, &pitch, 0, 4);
    answer("cudaMallocPitch: pitch for width 0", "%zu", pitch);
    ASK("NULL", cudaMalloc, NULL, 8);
    struct cudaPitchedPtr volume = {0};
    NEED(cudaMalloc3D, &volume, (struct cudaExtent){513, 3, 2});
    answer("cudaMalloc3D: 513 x 3 x 2", "pitch %zu, %zu x %zu", volume.pitch, volume.xsize,
           volume.ysize);
    const cudaError_t error = CALL(cudaMalloc3D, &volume, (struct cudaExtent){513, 3, 0});
    answer("cudaMalloc3D: depth 0", "%s, %s, pitch %zu", error_name(error),
           volume.ptr ? "an address" : "NULL", volume.pitch);

    char *device = device_bytes(VOLUME);
    char *pinned = pinned_bytes(VOLUME);
    char *pageable = aligned_alloc(4096, VOLUME);
    ASK("NULL", cudaFree, NULL);
    ASK("NULL", cudaFreeHost, NULL);
    ASK("NULL", cudaFreeArray, NULL);
    ASK("NULL", cudaFreeAsync, NULL, NULL);
    ASK("interior pointer", cudaFree, device + PITCH);
    ASK("pinned memory", cudaFree, pinned);
    ASK("pageable memory", cudaFree, pageable);
    ASK("device memory", cudaFreeHost, device);
    ASK("pageable memory", cudaFreeHost, pageable);
    ASK("never registered", cudaHostUnregister, pageable);
    ASK("pageable memory", cudaHostGetDevicePointer, &volume.ptr, pageable, 0);
    ASK("0 bytes", cudaHostRegister, pageable, 0, 0);
    ASK("pinned memory", cudaHostRegister, pinned, VOLUME, 0);
    NEED(cudaHostRegister, pageable, VOLUME, 0);
    ASK("twice", cudaHostRegister, pageable, VOLUME, 0);
    NEED(cudaHostUnregister, pageable);
    NEED(cudaFree, device);
    ASK("twice", cudaFree, device);
    free(pageable);
}

static const char *relation(const void *value, const void *address) {
    return !value ? "NULL" : value == address ? "same" : "other";
}

static void ask_pointer(const char *what, const void *address) {
    struct cudaPointerAttributes found = {0};
    const cudaError_t error = CALL(cudaPointerGetAttributes, &found, address);
    answer(about("cudaPointerGetAttributes", what), "%s type=%d device=%d on_device=%s on_host=%s",
           error_name(error), found.type, found.device, relation(found.devicePointer, address),
           relation(found.hostPointer, address));
}

void probe_pointers(NO_STATE) {
    void *address = NULL;
    ask_pointer("NULL", NULL);
    ask_pointer("pageable", (const void *)&address);
    ask_pointer("device", device_bytes(VOLUME) + 8);
    ask_pointer("pinned", pinned_bytes(VOLUME) + 8);
    NEED(cudaMallocManaged, &address, VOLUME, cudaMemAttachGlobal);
    ask_pointer("managed", address);
    NEED(cudaMallocAsync, &address, VOLUME, NULL);
    ask_pointer("pool", address);
    ASK("no place for them", cudaPointerGetAttributes, NULL, address);
}

static void ask_format(const char *what, struct cudaChannelFormatDesc format) {
    cudaArray_t array = NULL;
    const cudaError_t error = CALL(cudaMallocArray, &array, &format, 16, 16, 0);
    if (error != cudaSuccess) {
        answer_error(about("cudaMallocArray", what), error);
        return;
    }
    CUDA_ARRAY3D_DESCRIPTOR shape = {0};
    MUST(cuArray3DGetDescriptor, &shape, (CUarray)array);
    NEED(cudaGetChannelDesc, &format, array);
    answer(about("cudaMallocArray", what), "format %#x x %u, read back as %d %d %d %d kind %d",
           shape.Format, shape.NumChannels, format.x, format.y, format.z, format.w, format.f);
}

#define FORMAT(x, y, z, w, kind)                                                                   \
    ask_format(#x " " #y " " #z " " #w " " #kind,                                                  \
               (struct cudaChannelFormatDesc){x, y, z, w, cudaChannelFormatKind##kind})

void probe_arrays(NO_STATE) {
    FORMAT(8, 0, 0, 0, Unsigned);
    FORMAT(16, 16, 0, 0, Signed);
    FORMAT(16, 0, 0, 0, Float);
    FORMAT(32, 32, 32, 32, Float);
    FORMAT(8, 8, 8, 0, Unsigned);
    FORMAT(8, 16, 0, 0, Unsigned);
    FORMAT(8, 0, 8, 0, Unsigned);
    FORMAT(8, 0, 0, 0, Float);
    FORMAT(64, 0, 0, 0, Signed);
    FORMAT(8, 0, 0, 0, None);
    FORMAT(8, 8, 0, 0, UnsignedNormalized8X2);
    FORMAT(16, 16, 16, 16, SignedNormalized16X4);
    FORMAT(8, 0, 0, 0, UnsignedNormalized16X1);
    FORMAT(8, 8, 8, 8, UnsignedBlockCompressed1);
    FORMAT(8, 8, 0, 0, SignedBlockCompressed5);
    FORMAT(16, 16, 16, 0, UnsignedBlockCompressed6H);

    struct cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
    struct cudaExtent extent = {0};
    cudaArray_t array = NULL;
    unsigned flags = 9;
    ASK("width 0", cudaMallocArray, &array, &format, 0, 4, 0);
    ASK("no format", cudaMallocArray, &array, NULL, 4, 4, 0);
    ASK("layered", cudaMallocArray, &array, &format, 4, 4, cudaArrayLayered);
    ASK("depth but no height", cudaMalloc3DArray, &array, &format, (struct cudaExtent){4, 0, 4}, 0);
    NEED(cudaArrayGetInfo, &format, &extent, &flags, float_array(5, 0, 0));
    answer("cudaArrayGetInfo: 1D", "%zu x %zu x %zu, flags %u", extent.width, extent.height,
           extent.depth, flags);
    ASK("NULL", cudaArrayGetInfo, &format, &extent, &flags, NULL);

    format = (struct cudaChannelFormatDesc){32, 0, 0, 0, cudaChannelFormatKindFloat};
    cudaMipmappedArray_t mipmap = NULL;
    NEED(cudaMallocMipmappedArray, &mipmap, &format, (struct cudaExtent){21, 3, 0}, 99, 0);
    NEED(cudaGetMipmappedArrayLevel, &array, mipmap, 2);
    NEED(cudaArrayGetInfo, NULL, &extent, NULL, array);
    answer("cudaGetMipmappedArrayLevel: 2 of 21 x 3", "%zu x %zu x %zu", extent.width,
           extent.height, extent.depth);
    ASK("4 of 21 x 3", cudaGetMipmappedArrayLevel, &array, mipmap, 4);
    ASK("5 of 21 x 3", cudaGetMipmappedArrayLevel, &array, mipmap, 5);
    NEED(cudaFreeMipmappedArray, mipmap);
    ASK("NULL", cudaFreeMipmappedArray, NULL);
}
