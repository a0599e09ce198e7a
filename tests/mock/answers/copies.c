#include "answers.h"

#include <stdio.h>

/* Puts the question about `base` with some fields changed. */
#define ASK(ask, what, ...)                                                                        \
    do {                                                                                           \
        __typeof__(base) c = base;                                                                 \
        __VA_ARGS__;                                                                               \
        ask(what, &c);                                                                             \
    } while (0)

static void plane(const char *what, const CUDA_MEMCPY2D *copy) {
    answer_result(about("cuMemcpy2D", what), TRY(cuMemcpy2D, copy));
    answer_result(about("cuMemcpy2DUnaligned", what), TRY(cuMemcpy2DUnaligned, copy));
    answer_result(about("cuMemcpy2DAsync", what), TRY(cuMemcpy2DAsync, copy, NULL));
    MUST(cuStreamSynchronize, NULL);
}

static void volume(const char *what, const CUDA_MEMCPY3D *copy) {
    answer_result(about("cuMemcpy3D", what), TRY(cuMemcpy3D, copy));
    MUST(cuStreamSynchronize, NULL);
}

void probe_plane_copies(NO_STATE) {
    CUDA_MEMCPY2D base = plane_copy(device_memory(VOLUME), device_memory(VOLUME));
    base.srcMemoryType = base.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    const size_t padding = PITCH - WIDTH;
    plane("valid", &base);
    ASK(plane, "width 0", c.WidthInBytes = 0);
    ASK(plane, "height 0", c.Height = 0);
    ASK(plane, "width 0 and null pointers", c.WidthInBytes = c.srcDevice = c.dstDevice = 0);
    ASK(plane, "null source", c.srcDevice = 0);
    ASK(plane, "source pitch < width", c.srcPitch = 256);
    ASK(plane, "source pitch 0", c.srcPitch = 0);
    ASK(plane, "source pitch < width, height 1", c.srcPitch = 256, c.Height = 1);
    ASK(plane, "source pitch 0, height 1", c.srcPitch = 0, c.Height = 1);
    ASK(plane, "x + width = pitch + 1", c.srcXInBytes = padding + 1, c.Height = 2);
    ASK(plane, "x + width = pitch + 1, height 1", c.srcXInBytes = padding + 1, c.Height = 1);
    ASK(plane, "odd pitch 481", c.srcPitch = 481);
    ASK(plane, "one row past the allocation", c.Height += 1);
    ASK(plane, "y past the allocation", c.srcY = 1);
    ASK(plane, "last row ends at the allocation's end", c.srcDevice += padding);
    ASK(plane, "last row one byte past the allocation's end", c.srcDevice += padding + 1);
    ASK(plane, "overlapping", c.dstDevice = c.srcDevice + 16);
    ASK(plane, "memory type 0", c.srcMemoryType = 0);
    ASK(plane, "negative pitch", c.srcDevice += VOLUME - PITCH, c.srcPitch = -(size_t)PITCH);
    ASK(plane, "pitch 2^31, height 1", c.srcPitch = 2 * GIB, c.Height = 1);
}

void probe_volume_copies(NO_STATE) {
    static char pageable[VOLUME];
    CUDA_MEMCPY3D base = volume_copy(device_memory(VOLUME), device_memory(VOLUME));
    base.srcMemoryType = base.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    volume("valid", &base);
    volume("null descriptor", NULL);
    ASK(volume, "depth 0", c.Depth = 0);
    ASK(volume, "width 0", c.WidthInBytes = 0);
    ASK(volume, "source pitch < width", c.srcPitch = 256);
    ASK(volume, "source pitch 0", c.srcPitch = 0);
    ASK(volume, "source height < height", c.srcHeight = ROWS / 2);
    ASK(volume, "source height 0", c.srcHeight = 0);
    ASK(volume, "source height 0, depth 1", c.srcHeight = 0, c.Depth = 1);
    ASK(volume, "source height < height, depth 1", c.srcHeight = ROWS / 2, c.Depth = 1);
    ASK(volume, "x + width = pitch + 1", c.srcXInBytes = PITCH - WIDTH + 1, c.Depth = 2);
    ASK(volume, "y + height = slice height + 1, inside the allocation", c.srcY = 1, c.Depth = 2);
    ASK(volume, "y + height = slice height + 1, depth 1", c.srcY = 1, c.Depth = 1);
    ASK(volume, "z past the allocation", c.srcZ = 1);
    ASK(volume, "reserved0 set", c.reserved0 = pageable);
    ASK(volume, "LOD 1", c.srcLOD = 1);
    ASK(volume, "device pointer declared as host", c.srcMemoryType = CU_MEMORYTYPE_HOST,
        c.srcHost = (void *)c.srcDevice);
    ASK(volume, "pageable pointer declared as device", c.srcDevice = address_of(pageable));
    ASK(volume, "pageable pointer declared as unified", c.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
        c.srcDevice = address_of(pageable));
}

void probe_zero_strides(NO_STATE) {
    const CUdeviceptr src = device_memory(VOLUME);
    const CUdeviceptr dst = device_memory(VOLUME);
    MUST(cuMemsetD8, src, 0, VOLUME);
    MUST(cuMemsetD8, src + WIDTH, 1, 1);
    MUST(cuMemsetD8, src + VOLUME / SLICES, 1, 1);
    CUDA_MEMCPY2D rows = plane_copy(dst, src);
    rows.srcPitch = 0;
    MUST(cuMemcpy2D, &rows);
    answer("cuMemcpy2D: what source pitch 0 reads",
           byte_at(dst + PITCH) ? "rows end to end" : "the first row again");
    CUDA_MEMCPY3D slices = volume_copy(dst, src);
    slices.srcHeight = 0;
    MUST(cuMemcpy3D, &slices);
    answer("cuMemcpy3D: what source height 0 reads",
           byte_at(dst + VOLUME / SLICES) ? "slices end to end" : "the first slice again");
}

void probe_fills(NO_STATE) {
    const CUdeviceptr dst = device_memory(VOLUME);
    answer_result("cuMemsetD2D8: pitch < width", TRY(cuMemsetD2D8, dst, 256, 0, WIDTH, ROWS));
    answer_result("cuMemsetD2D32: address not a multiple of 4",
                  TRY(cuMemsetD2D32, dst + 2, PITCH, 0, WIDTH / 4, ROWS));
    answer_result("cuMemsetD2D32: pitch 510", TRY(cuMemsetD2D32, dst, 510, 0, WIDTH / 4, ROWS));
    answer_result("cuMemsetD2D8: past the allocation",
                  TRY(cuMemsetD2D8, dst, PITCH, 0, WIDTH, VOLUME / PITCH + 1));
}

void probe_huge_copies(NO_STATE) {
    const CUdeviceptr src = device_memory(5 * GIB);
    const CUdeviceptr dst = device_memory(5 * GIB);
    const size_t pitches[] = {2 * GIB - 1, 2 * GIB, 4 * GIB + PITCH};
    for (size_t i = 0; i < COUNT(pitches); ++i) {
        char what[64];
        snprintf(what, sizeof what, "pitch %zu, height 2", pitches[i]);
        MUST(cuMemsetD8, src + pitches[i], i + 1, WIDTH);
        MUST(cuMemsetD8, dst + PITCH, 0, WIDTH);
        CUDA_MEMCPY2D rows = plane_copy(dst, src);
        rows.srcPitch = pitches[i];
        rows.Height = 2;
        const CUresult result = TRY(cuMemcpy2D, &rows);
        answer(about("cuMemcpy2D", what), "%s, second row %s", name_of(result),
               byte_at(dst + PITCH) == i + 1 ? "copied" : "lost");
        CUDA_MEMCPY3D base = volume_copy(dst, src);
        ASK(volume, what, c.srcPitch = pitches[i], c.srcHeight = c.Height = 2, c.Depth = 1);
    }

    const size_t far = 5 * GIB - 1;
    MUST(cuMemsetD8, src + far, 7, 1);
    MUST(cuMemsetD8, dst + far, 0, 1);
    CUDA_MEMCPY2D row = plane_copy(dst, src);
    row.srcPitch = row.dstPitch = row.WidthInBytes = 5 * GIB;
    row.Height = 1;
    const CUresult result = TRY(cuMemcpy2D, &row);
    answer("cuMemcpy2D: one row of 5 GiB", "%s, byte past 4 GiB %s", name_of(result),
           byte_at(dst + far) == 7 ? "copied" : "lost");
    MUST(cuMemFree, src);
    MUST(cuMemFree, dst);
}

void probe_arrays(NO_STATE) {
    CUDA_MEMCPY3D base = volume_copy(0, device_memory(VOLUME));
    base.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    base.dstArray = new_array(CU_AD_FORMAT_FLOAT, 1, 64, ROWS, SLICES);
    base.dstPitch = base.dstHeight = 0;
    base.WidthInBytes = 256;
    volume("float array 64x16x4, whole", &base);
    ASK(volume, "float array 64x16x4, width 260", c.WidthInBytes = 260);
    ASK(volume, "float array 64x16x4, width 6", c.WidthInBytes = 6);
    ASK(volume, "float array 64x16x4, x = 2 bytes", c.dstXInBytes = 2, c.WidthInBytes = 8);
    ASK(volume, "float array 64x16x4, y past the end", c.dstY = 1);
    ASK(volume, "float array 64x16x4, z past the end", c.dstZ = 1);
    ASK(volume, "float array 64x16x4, null array", c.dstArray = NULL);
}

static CUgraphNode node;
static CUgraphExec executable;

static void set_node(const char *what, const CUDA_MEMCPY3D *copy) {
    answer_result(about("cuGraphMemcpyNodeSetParams", what),
                  TRY(cuGraphMemcpyNodeSetParams, node, copy));
}

static void set_executable(const char *what, const CUDA_MEMCPY3D *copy) {
    answer_result(about("cuGraphExecMemcpyNodeSetParams on a 3D node", what),
                  TRY(cuGraphExecMemcpyNodeSetParams, executable, node, copy, use_device(0)));
}

void probe_copy_nodes(NO_STATE) {
    static char pageable[VOLUME];
    CUcontext context = use_device(0);
    const CUdeviceptr other = device_memory(VOLUME);
    CUDA_MEMCPY3D base = volume_copy(device_memory(VOLUME), device_memory(VOLUME));
    base.srcMemoryType = base.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    CUDA_MEMCPY3D empty = base;
    empty.Depth = 0;
    CUgraph graph = new_graph();
    answer_result("cuGraphAddMemcpyNode: depth 0",
                  TRY(cuGraphAddMemcpyNode, &node, new_graph(), NULL, 0, &empty, context));
    answer_result("cuGraphAddMemcpyNode: null context",
                  TRY(cuGraphAddMemcpyNode, &node, new_graph(), NULL, 0, &base, NULL));
    answer_result("cuGraphAddMemcpyNode: valid",
                  TRY(cuGraphAddMemcpyNode, &node, graph, NULL, 0, &base, context));

    answer_result("cuGraphMemcpyNodeSetParams: null node",
                  TRY(cuGraphMemcpyNodeSetParams, NULL, &base));
    ASK(set_node, "null source", c.srcDevice = 0);
    ASK(set_node, "pitch < width", c.srcPitch = 256);
    ASK(set_node, "pitch = MAX_PITCH", c.srcPitch = 2 * GIB - 1);
    ASK(set_node, "x + width > pitch", c.srcXInBytes = PITCH - WIDTH + 1);
    ASK(set_node, "y = 1", c.srcY = 1);
    ASK(set_node, "z = 1", c.srcZ = 1);
    ASK(set_node, "other buffer", c.srcDevice = other);
    ASK(set_node, "pageable source", c.srcMemoryType = CU_MEMORYTYPE_HOST, c.srcHost = pageable);

    MUST(cuGraphMemcpyNodeSetParams, node, &base);
    answer_result("cuGraphInstantiate", TRY(cuGraphInstantiateWithFlags, &executable, graph, 0));
    set_executable("unchanged", &base);
    ASK(set_executable, "other buffer", c.srcDevice = other);
    ASK(set_executable, "other extent", c.Depth = 2);
    ASK(set_executable, "pinned source", c.srcMemoryType = CU_MEMORYTYPE_HOST,
        c.srcHost = pinned_memory(VOLUME));
}
