/* Seeded random calls, valid and not. Prints each one's result, and a checksum of the memory that
 * it may have written. */
#include "client.h"

enum { SIZE = 3 << 20, PAGE = 4096 };
enum memory { PAGEABLE, PINNED, DEVICE, POOL, MANAGED, HALF_REGISTERED, MEMORIES };

/* A source and a destination of each kind. */
static CUdeviceptr buffers[2][MEMORIES];
static uint8_t *readback;

static bool one_in(uint64_t chances) {
    return random_below(chances) == 0;
}

static bool is_host_memory(enum memory memory) {
    return memory == PAGEABLE || memory == PINNED || memory == HALF_REGISTERED;
}

static CUdeviceptr buffer_new(enum memory memory) {
    CUdeviceptr address = 0;
    if (memory == PINNED) {
        address = (CUdeviceptr)pinned_new(SIZE);
    } else if (memory == DEVICE) {
        address = device_new(SIZE);
    } else if (memory == POOL) {
        CU(cuMemAllocAsync(&address, SIZE, NULL));
    } else if (memory == MANAGED) {
        CU(cuMemAllocManaged(&address, SIZE, CU_MEM_ATTACH_GLOBAL));
    } else {
        address = (CUdeviceptr)aligned_alloc(PAGE, SIZE);
        if (memory == HALF_REGISTERED)
            CU(cuMemHostRegister((void *)(address + SIZE / 3), SIZE / 3, 0));
    }
    fill_randomly(readback, SIZE);
    if (is_host_memory(memory))
        memcpy((void *)address, readback, SIZE);
    else
        CU(cuMemcpyHtoD(address, readback, SIZE));
    return address;
}

struct side {
    enum memory memory;
    CUmemorytype type;
    CUdeviceptr address;
    size_t pitch, height, x, y, z;
};

static void spoil(struct side *side, const size_t extent[3]) {
    switch (random_below(8)) {
    case 0:
        side->pitch = extent[0] - 1;
        break;
    case 1:
        side->pitch = side->x = 0;
        break;
    case 2:
        side->height = side->y = 0;
        break;
    case 3:
        side->height = extent[1] - 1;
        break;
    case 4:
        side->x = side->pitch - extent[0] + 1;
        break;
    case 5:
        side->address = 0;
        break;
    case 6:
        side->type = (CUmemorytype)(one_in(2) ? 0 : 5);
        break;
    default:
        side->type = is_host_memory(side->memory) ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    }
}

/* Says whether the side fits its buffer. Only memory whose end the driver checks is overrun. */
static bool choose_side(struct side *side, int is_dst, const size_t extent[3], int dimensions) {
    const enum memory memory = one_in(3) ? DEVICE : (enum memory)random_below(MEMORIES);
    const bool padded = dimensions > 1 && !one_in(3), deep = dimensions == 3;
    *side = (struct side){.memory = memory};
    side->type = one_in(3)                ? CU_MEMORYTYPE_UNIFIED
                 : is_host_memory(memory) ? CU_MEMORYTYPE_HOST
                                          : CU_MEMORYTYPE_DEVICE;
    side->x = padded ? random_below(5) : 0;
    side->y = padded ? random_below(3) : 0;
    side->z = deep ? random_below(2) : 0;
    side->pitch = extent[0] + side->x + (padded ? random_below(40) : 0);
    side->height = extent[1] + side->y + (deep ? random_below(3) : 0);
    const size_t last_row = (side->z + extent[2] - 1) * side->height + side->y + extent[1] - 1;
    const size_t span = last_row * side->pitch + side->x + extent[0];
    if (span > SIZE)
        return false;
    const size_t room = SIZE - span;
    side->address = buffers[is_dst][memory] + (one_in(2) ? 0 : random_below(room + 1));
    if ((memory == DEVICE || memory == PINNED) && span > 1 && one_in(12))
        side->address = buffers[is_dst][memory] + room + random_below(2);
    else if (dimensions > 1 && one_in(10))
        spoil(side, extent);
    return true;
}

static void choose_extent(size_t extent[3], int dimensions) {
    const size_t bytes = SIZE >> random_below(one_in(4) ? 16 : 3);
    extent[0] = 1 + random_below(dimensions == 1 ? bytes : one_in(2) ? 8 : 3000);
    extent[2] = dimensions == 3 ? 1 + random_below(9) : 1;
    extent[1] = dimensions == 1 ? 1 : 1 + random_below(1 + bytes / (extent[0] + 4) / extent[2]);
}

#define SIDE_FIELDS(side)                                                                          \
    .side##MemoryType = (side).type, .side##Host = (void *)(side).address,                         \
    .side##Device = (side).address, .side##Pitch = (side).pitch, .side##XInBytes = (side).x,       \
    .side##Y = (side).y

static CUresult call_at_random(struct side dst, struct side src, const size_t extent[3],
                               int dimensions, CUstream stream) {
    const bool async = one_in(2);
    const size_t width = one_in(40) ? 0 : extent[0];
    if (dimensions == 1 && dst.type == CU_MEMORYTYPE_DEVICE && src.type == CU_MEMORYTYPE_HOST)
        return async ? cuMemcpyHtoDAsync(dst.address, (void *)src.address, width, stream)
                     : cuMemcpyHtoD(dst.address, (void *)src.address, width);
    if (dimensions == 1 && dst.type == CU_MEMORYTYPE_HOST && src.type == CU_MEMORYTYPE_DEVICE)
        return async ? cuMemcpyDtoHAsync((void *)dst.address, src.address, width, stream)
                     : cuMemcpyDtoH((void *)dst.address, src.address, width);
    if (dimensions == 1)
        return async ? cuMemcpyAsync(dst.address, src.address, width, stream)
                     : cuMemcpy(dst.address, src.address, width);
    if (dimensions == 2) {
        const CUDA_MEMCPY2D plane = {SIDE_FIELDS(dst), SIDE_FIELDS(src), .WidthInBytes = width,
                                     .Height = extent[1]};
        return async       ? cuMemcpy2DAsync(&plane, stream)
               : one_in(2) ? cuMemcpy2D(&plane)
                           : cuMemcpy2DUnaligned(&plane);
    }
    const CUDA_MEMCPY3D volume = {
        SIDE_FIELDS(dst),      SIDE_FIELDS(src),        .dstZ = dst.z,
        .srcZ = src.z,         .dstHeight = dst.height, .srcHeight = src.height,
        .WidthInBytes = width, .Height = extent[1],     .Depth = extent[2]};
    return async ? cuMemcpy3DAsync(&volume, stream) : cuMemcpy3D(&volume);
}

void random_calls(void) {
    const char *scale = getenv("PITCHCOPY_TEST_SCALE");
    const int count = (int)(600 * (scale != NULL ? strtod(scale, NULL) : 1));
    start_driver();
    readback = pinned_new(SIZE);
    const CUstream streams[] = {NULL, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, stream_new()};
    for (int i = 0; i < 2 * MEMORIES; i++)
        buffers[i % 2][i / 2] = buffer_new((enum memory)(i / 2));

    for (int done = 0; done < count;) {
        const int dimensions = 1 + (int)random_below(3);
        size_t extent[3];
        struct side dst, src;
        choose_extent(extent, dimensions);
        if (!choose_side(&dst, 1, extent, dimensions) || !choose_side(&src, 0, extent, dimensions))
            continue;
        CUstream stream = streams[random_below(COUNT(streams))];
        const CUresult result = call_at_random(dst, src, extent, dimensions, stream);
        CU(cuCtxSynchronize());
        const CUdeviceptr written = buffers[1][dst.memory];
        if (!is_host_memory(dst.memory))
            CU(cuMemcpyDtoH(readback, written, SIZE));
        printf("%d: %zux%zux%zu, memory %d to %d: result %d, bytes %lx\n", done++, extent[0],
               extent[1], extent[2], src.memory, dst.memory, result,
               checksum(is_host_memory(dst.memory) ? (void *)written : readback, SIZE));
    }
}
