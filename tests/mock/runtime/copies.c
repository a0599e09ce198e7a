/* Copies and fills. */
#include "runtime.h"

#include <string.h>

static const enum cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost,
                                 within = cudaMemcpyDeviceToDevice, on_host = cudaMemcpyHostToHost;
static char pageable[2][VOLUME];

/* Each stated direction, with each real one. */
static void ask_directions(const char *call, bool plane) {
    char *device = device_bytes(2 * VOLUME);
    char *pinned = pinned_bytes(2 * VOLUME);
    const struct {
        const char *name;
        char *dst, *src;
    } cases[] = {{"device to device", device, device + VOLUME},
                 {"pageable to device", device, pageable[0]},
                 {"device to pageable", pageable[0], device},
                 {"pinned to device", device, pinned},
                 {"pinned to pinned", pinned, pinned + VOLUME},
                 {"pageable to pageable", pageable[0], pageable[1]}};
    for (size_t i = 0; i < COUNT(cases); ++i) {
        cudaError_t errors[5];
        for (int kind = 0; kind < 5; ++kind)
            errors[kind] = plane ? CALL(cudaMemcpy2D, cases[i].dst, PITCH, cases[i].src, PITCH,
                                        WIDTH, ROWS, kind)
                                 : CALL(cudaMemcpy, cases[i].dst, cases[i].src, VOLUME, kind);
        answer(about(call, cases[i].name), "as HtoH %d, HtoD %d, DtoH %d, DtoD %d, default %d",
               errors[0], errors[1], errors[2], errors[3], errors[4]);
    }
}

void probe_linear_copies(NO_STATE) {
    char *device = device_bytes(4 * MIB);
    ask_directions("cudaMemcpy", false);
    ASK("0 bytes of NULL", cudaMemcpy, NULL, NULL, 0, up);
    ASK("to NULL", cudaMemcpy, NULL, pageable[0], 8, up);
    ASK("from NULL", cudaMemcpy, device, NULL, 8, up);
    ASK("kind 9", cudaMemcpy, device, pageable[0], 8, 9);
    ASK("kind 9, 0 bytes", cudaMemcpy, device, pageable[0], 0, 9);
    ASK("kind 9", cudaMemcpyAsync, device, pageable[0], 8, 9, NULL);
    ASK("past the end", cudaMemcpy, device + 4 * MIB - 4, pageable[0], 8, up);
    ASK("one device", cudaMemcpyPeer, device, 0, device + 8, 0, 8);
    ASK("device 99", cudaMemcpyPeer, device, 99, device + 8, 0, 8);
    ASK("device 99, 0 bytes", cudaMemcpyPeer, device, 99, device + 8, 0, 0);
}

void probe_plane_copies(NO_STATE) {
    char *device = device_bytes(4 * MIB);
    char *host = pageable[0];
    ask_directions("cudaMemcpy2D", true);
    ASK("pitch 0, 4 rows", cudaMemcpy2D, device, 0, host, 0, 8, 4, up);
    ASK("pitch 0, 1 row", cudaMemcpy2D, device, 0, host, 0, 8, 1, up);
    ASK("1 row of 8 at pitch 4", cudaMemcpy2D, device, 4, host, 4, 8, 1, up);
    ASK("4 rows of 8 at source pitch 4", cudaMemcpy2D, device, 8, host, 4, 8, 4, up);
    ASK("4 rows of 8 at destination pitch 4", cudaMemcpy2D, device, 4, host, 8, 8, 4, up);
    ASK("4 rows of 8 at pitch 4", cudaMemcpy2DAsync, device, 4, host, 4, 8, 4, up, NULL);
    ASK("0 rows of 8 at pitch 4", cudaMemcpy2D, device, 4, host, 4, 8, 0, up);
    ASK("width 0 of NULL", cudaMemcpy2D, NULL, 0, NULL, 0, 0, 4, up);
    ASK("to NULL", cudaMemcpy2D, NULL, 8, host, 8, 8, 4, up);
    ASK("kind 9", cudaMemcpy2D, device, 8, host, 8, 8, 4, 9);
    ASK("kind 9, 0 rows", cudaMemcpy2D, device, 8, host, 8, 8, 0, 9);
    ASK("kind 9 and a short pitch", cudaMemcpy2D, device, 4, host, 8, 8, 4, 9);
    ASK("past the end", cudaMemcpy2D, device, 2 * MIB, host, 8, 8, 3, up);
    ASK("odd pitch within the device", cudaMemcpy2D, device, 13, device + MIB, 11, 7, 3, within);
}

/* Asks about a sound upload of 480 x 16 x 4, after some changes to it. */
#define VOLUME_WITH(what, ...)                                                                     \
    do {                                                                                           \
        struct cudaMemcpy3DParms p = sound;                                                        \
        __VA_ARGS__;                                                                               \
        ASK(what, cudaMemcpy3D, &p);                                                               \
    } while (0)

void probe_volume_copies(NO_STATE) {
    const struct cudaMemcpy3DParms sound = {.srcPtr = {pageable[0], PITCH, WIDTH, ROWS},
                                            .dstPtr = {device_bytes(VOLUME), PITCH, WIDTH, ROWS},
                                            .extent = {WIDTH, ROWS, SLICES},
                                            .kind = up};
    cudaArray_t array = float_array(WIDTH / 4, ROWS, SLICES);
    ASK("NULL", cudaMemcpy3D, NULL);
    VOLUME_WITH("sound", (void)0);
    VOLUME_WITH("kind 9", p.kind = 9);
    VOLUME_WITH("kind 9, depth 0", p.kind = 9, p.extent.depth = 0);
    VOLUME_WITH("depth 0", p.extent.depth = 0);
    VOLUME_WITH("depth 0 of NULL", p.extent.depth = 0, p.srcPtr.ptr = NULL);
    VOLUME_WITH("no source", p.srcPtr.ptr = NULL);
    VOLUME_WITH("pointer and array", p.dstArray = array);
    VOLUME_WITH("short pitch", p.srcPtr.pitch = WIDTH - 1);
    VOLUME_WITH("short pitch, 1 slice", p.dstPtr.pitch = WIDTH - 1, p.extent.depth = 1);
    VOLUME_WITH("short pitch, 1 row", p.srcPtr.pitch = 4, p.extent.height = p.extent.depth = 1);
    VOLUME_WITH("short pitch, 1 row a slice", p.srcPtr.pitch = 4, p.extent.height = 1);
    VOLUME_WITH("pitch 0, 1 row", p.srcPtr.pitch = 0, p.extent.height = p.extent.depth = 1);
    VOLUME_WITH("x past the pitch", p.srcPos.x = 64, p.extent.depth = 1);
    VOLUME_WITH("short slice", p.srcPtr.ysize = ROWS - 1);
    VOLUME_WITH("short slice, 1 slice", p.srcPtr.ysize = ROWS - 1, p.extent.depth = 1);
    VOLUME_WITH("slice height 0", p.dstPtr.ysize = 0);
    VOLUME_WITH("slice height 0, 1 slice", p.dstPtr.ysize = 0, p.extent.depth = 1);
    VOLUME_WITH("y past the slice", p.srcPos.y = 1, p.extent.depth = 2);
    VOLUME_WITH("xsize 0", p.srcPtr.xsize = 0);
    VOLUME_WITH("past the end", p.dstPos.z = 1);
    VOLUME_WITH("to an array", p.dstPtr.ptr = NULL, p.dstArray = array, p.extent.width /= 4);
    VOLUME_WITH("to an array, counting bytes", p.dstPtr.ptr = NULL, p.dstArray = array);
    VOLUME_WITH("to an array, past its width", p.dstPtr.ptr = NULL, p.dstArray = array,
                p.extent.width /= 4, p.dstPos.x = 1);
    VOLUME_WITH("to an array, as a download", p.dstPtr.ptr = NULL, p.dstArray = array,
                p.extent.width /= 4, p.kind = down);
    const struct cudaChannelFormatDesc bytes = {8, 0, 0, 0, cudaChannelFormatKindUnsigned};
    cudaArray_t other = NULL;
    NEED(cudaMalloc3DArray, &other, &bytes, sound.extent, 0);
    VOLUME_WITH("between arrays of unlike texels", p.srcPtr.ptr = p.dstPtr.ptr = NULL,
                p.srcArray = other, p.dstArray = array, p.extent.width = 4, p.kind = within);
}

static size_t count_sevens(const char *device) {
    size_t count = 0;
    NEED(cudaMemcpy, pageable[0], device, VOLUME, down);
    for (size_t i = 0; i < VOLUME; ++i)
        count += pageable[0][i] == 7;
    return count;
}

void probe_fills(NO_STATE) {
    char *device = device_bytes(VOLUME);
    ASK("0 bytes of NULL", cudaMemset, NULL, 0, 0);
    ASK("NULL", cudaMemset, NULL, 0, 8);
    ASK("pageable memory", cudaMemset, pageable[0], 0, 8);
    ASK("pinned memory", cudaMemset, pinned_bytes(8), 0, 8);
    ASK("past the end", cudaMemset, device, 0, VOLUME + 1);
    ASK("short pitch", cudaMemset2D, device, 4, 0, 8, 4);
    ASK("short pitch, 1 row", cudaMemset2D, device, 4, 0, 8, 1);
    ASK("0 rows of NULL", cudaMemset2D, NULL, 0, 0, 8, 0);
    const struct cudaPitchedPtr volume = {device, PITCH, WIDTH, ROWS};
    ASK("short pitch", cudaMemset3D, volume, 0, (struct cudaExtent){PITCH + 1, 2, 2});
    ASK("short slice", cudaMemset3D, volume, 0, (struct cudaExtent){8, ROWS + 1, 2});
    ASK("short slice, 1 slice", cudaMemset3D, volume, 0, (struct cudaExtent){8, ROWS + 1, 1});
    ASK("slice height 0, 1 slice", cudaMemset3D, (struct cudaPitchedPtr){device, PITCH, 0, 0}, 0,
        (struct cudaExtent){8, 2, 1});
    ASK("depth 0", cudaMemset3D, volume, 0, (struct cudaExtent){8, 2, 0});
    NEED(cudaMemset, device, 0, VOLUME);
    NEED(cudaMemset3D, volume, 0x107, (struct cudaExtent){5, 3, 2});
    const size_t sevens = count_sevens(device);
    answer("cudaMemset3D: 0x107 over 5 x 3 x 2", "%zu sevens, %d in the second slice", sevens,
           pageable[0][PITCH * ROWS]);
}

void probe_array_copies(NO_STATE) {
    cudaArray_t array = float_array(4, 4, 0);
    char *host = pageable[0];
    ASK("sound", cudaMemcpy2DToArray, array, 4, 1, host, 16, 12, 3, up);
    ASK("as a download", cudaMemcpy2DToArray, array, 0, 0, host, 16, 16, 4, down);
    ASK("as host to host", cudaMemcpy2DToArray, array, 0, 0, host, 16, 16, 4, on_host);
    ASK("short pitch", cudaMemcpy2DToArray, array, 0, 0, host, 8, 16, 4, up);
    ASK("short pitch, 1 row", cudaMemcpy2DToArray, array, 0, 0, host, 8, 16, 1, up);
    ASK("past the width", cudaMemcpy2DToArray, array, 4, 0, host, 16, 16, 4, up);
    ASK("NULL array", cudaMemcpy2DToArray, NULL, 0, 0, host, 16, 16, 4, up);
    ASK("0 rows of NULL", cudaMemcpy2DToArray, NULL, 0, 0, NULL, 16, 16, 0, up);
    ASK("as an upload", cudaMemcpy2DFromArray, host, 16, array, 0, 0, 16, 4, up);
    ASK("short pitch", cudaMemcpy2DFromArray, host, 8, array, 0, 0, 16, 4, down);
    ASK("as an upload", cudaMemcpy2DArrayToArray, array, 0, 0, array, 0, 2, 16, 1, up);

    memset(host, '-', 64);
    NEED(cudaMemcpy2DToArray, array, 0, 0, host, 16, 16, 4, up);
    NEED(cudaMemcpyToArray, array, 12, 0, "abcdefghijklmnopqrstuvwx", 24, up);
    NEED(cudaMemcpyFromArray, host, array, 8, 0, 32, down);
    answer("cudaMemcpyToArray: across rows", "%.32s", host);
    ASK("past the end", cudaMemcpyToArray, array, 8, 3, host, 12, up);

    const struct cudaChannelFormatDesc format = {8, 8, 8, 8,
                                                 cudaChannelFormatKindUnsignedBlockCompressed1};
    struct cudaMemcpy3DParms blocks = {.srcPtr = {host, 32, 32, 4}, .kind = up};
    NEED(cudaMallocArray, &blocks.dstArray, &format, 16, 16, 0);
    ASK("4 x 4 blocks of 8 bytes", cudaMemcpy2DToArray, blocks.dstArray, 0, 0, host, 32, 32, 4, up);
    blocks.extent = (struct cudaExtent){16, 16, 1};
    ASK("16 x 16 of a compressed array of 16 x 16", cudaMemcpy3D, &blocks);
    blocks.extent = (struct cudaExtent){4, 4, 1};
    ASK("4 x 4 of a compressed array of 16 x 16", cudaMemcpy3D, &blocks);
}
