/* Taken copies keep their place among other work, and wait no more than the driver's do. A call
 * that waits when it should not hangs here, which the test's time limit reports. */
#include "client.h"

#include <pthread.h>
#include <unistd.h>

CUresult cuMemcpy2DAsync_v2_ptsz(const CUDA_MEMCPY2D *copy, CUstream stream);
CUresult cuMemcpyDtoH_v2_ptds(void *dst, CUdeviceptr src, size_t size);

/* Holds `stream` up until the word is set. */
static uint32_t *hold_up(CUstream stream) {
    uint32_t *word = (uint32_t *)pinned_new(sizeof *word);
    *word = 0;
    CU(cuStreamWaitValue32(stream, (CUdeviceptr)word, 1, CU_STREAM_WAIT_VALUE_EQ));
    return word;
}

static void let_go(uint32_t *word) { /* NOLINT(readability-non-const-parameter) */
    __atomic_store_n(word, 1, __ATOMIC_RELEASE);
}

/* The delay only gives a call that fails to wait the chance to show it. */
static void *let_go_soon(void *word) {
    usleep(50000);
    let_go(word);
    return NULL;
}

void capture(void) {
    start_driver();
    uint8_t *pageable = pageable_new(LARGE), *expected = narrow_rows_of(pageable);
    const CUdeviceptr device = device_new(LARGE), packed = device_new(LARGE);
    const CUDA_MEMCPY2D rows = narrow_rows(packed, device);
    CUstream stream = stream_new();
    CUgraph graph = NULL;
    CU(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CU(cuMemcpyHtoDAsync(device, pageable, LARGE, stream));
    CU(cuMemcpy2DAsync(&rows, stream));
    CU(cuStreamEndCapture(stream, &graph));

    CUgraphNode nodes[3];
    size_t count = COUNT(nodes);
    CU(cuGraphGetNodes(graph, nodes, &count));
    CHECK(count == 2);
    for (size_t i = 0; i < count; i++) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
        CU(cuGraphNodeGetType(nodes[i], &type));
        CHECK(type == CU_GRAPH_NODE_TYPE_MEMCPY);
    }
    CUgraphExec exec = NULL;
    CU(cuGraphInstantiateWithFlags(&exec, graph, 0));
    CU(cuGraphLaunch(exec, stream));
    CHECK(device_holds(packed, expected, 4 * MANY_ROWS));

    /* Copies beside a capture: what they give, and whether the capture survives them. */
    CUstream blocking = NULL, beside = stream_new();
    CU(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
    for (int variant = 0; variant < 8; variant++) {
        CUstream capturing = variant % 2 ? blocking : stream;
        CU(cuStreamBeginCapture(capturing, CU_STREAM_CAPTURE_MODE_GLOBAL));
        const CUresult copied = variant / 2 == 0   ? cuMemcpyHtoD(device, pageable, LARGE)
                                : variant / 2 == 1 ? cuMemcpy2D(&rows)
                                : variant / 2 == 2
                                    ? cuMemcpyHtoDAsync(device, pageable, LARGE, beside)
                                    : cuMemcpyDtoHAsync(pageable, device, LARGE, beside);
        printf("%d: %d, then %d\n", variant, copied, cuStreamEndCapture(capturing, &graph));
        CU(cuCtxSynchronize());
    }
    free(pageable);
    free(expected);
}

void only_queues(void) {
    start_driver();
    uint8_t *pinned = pinned_new(LARGE), *expected = narrow_rows_of(pinned);
    uint8_t *back = pinned_new(LARGE), *pageable = pageable_new(LARGE);
    const CUdeviceptr sparse = device_new(LARGE), packed = device_new(LARGE);
    const CUdeviceptr uploaded = device_new(LARGE), little = device_new(LARGE);
    device_write(sparse, pinned, LARGE);
    const CUDA_MEMCPY2D within = narrow_rows(packed, sparse);
    const CUDA_MEMCPY2D up = narrow_rows(uploaded, (CUdeviceptr)pinned);
    const CUDA_MEMCPY2D down = narrow_rows((CUdeviceptr)back, sparse);
    CUDA_MEMCPY2D few = narrow_rows(little, (CUdeviceptr)pageable);
    few.WidthInBytes = few.dstPitch = 20, few.srcPitch = 32, few.Height = 3000;

    uint32_t *word = hold_up(CU_STREAM_LEGACY);
    for (int round = 0; round < 12; round++) {
        CU(cuMemcpy2D(&within)); /* within a device, the blocking form does not wait either */
        CU(cuMemcpy2DAsync(&up, NULL));
        CU(cuMemcpy2DAsync(&down, NULL));
    }
    CU(cuMemcpy2DAsync(&few, NULL));
    let_go(word);
    CHECK(device_holds(packed, expected, 4 * MANY_ROWS));
    CHECK(device_holds(uploaded, expected, 4 * MANY_ROWS));
    CHECK(memcmp(back, expected, 4 * MANY_ROWS) == 0);
    free(expected);
    free(pageable);
}

/* On a GPU alone: the driver queues a pageable upload of 2 MiB, and waits in one of 4 MiB. */
void uploads_behind_other_work(void) {
    start_driver();
    uint8_t *pageable = pageable_new(LARGE);
    const CUdeviceptr device = device_new(LARGE);
    CUstream stream = stream_new();
    pthread_t thread;
    uint32_t *word = hold_up(stream);
    CU(cuMemcpyHtoDAsync(device, pageable, 2 << 20, stream));
    let_go(word);
    CU(cuStreamSynchronize(stream));

    word = hold_up(stream);
    CHECK(pthread_create(&thread, NULL, let_go_soon, word) == 0);
    CU(cuMemcpyHtoDAsync(device, pageable, 4 << 20, stream));
    printf("waited: %u\n", __atomic_load_n(word, __ATOMIC_ACQUIRE));
    CHECK(pthread_join(thread, NULL) == 0);
    free(pageable);
}

void stream_order(void) {
    start_driver();
    uint8_t *pageable = pageable_new(LARGE), *expected = pageable_new(LARGE);
    const CUdeviceptr device = device_new(LARGE), copy = device_new(LARGE);
    CUstream stream = stream_new();
    pthread_t thread;
    memcpy(expected, pageable, LARGE);

    /* An upload lands after an earlier fill and before a later copy, and its source is free. */
    CHECK(pthread_create(&thread, NULL, let_go_soon, hold_up(stream)) == 0);
    CU(cuMemsetD8Async(device, 1, LARGE, stream));
    CU(cuMemcpyHtoDAsync(device, pageable, LARGE, stream));
    memset(pageable, 0, LARGE);
    CU(cuMemcpyDtoDAsync(copy, device, LARGE, stream));
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK(device_holds(copy, expected, LARGE));

    /* A download to pageable memory sees an earlier fill, and is done on return. */
    CHECK(pthread_create(&thread, NULL, let_go_soon, hold_up(stream)) == 0);
    CU(cuMemsetD8Async(device, 7, LARGE, stream));
    CU(cuMemcpyDtoHAsync(pageable, device, LARGE, stream));
    memset(expected, 7, LARGE);
    CHECK(memcmp(pageable, expected, LARGE) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    free(pageable);
    free(expected);
}

void default_streams(void) {
    start_driver();
    uint8_t *pageable = pageable_new(LARGE), *expected = pageable_new(LARGE);
    const CUdeviceptr device = device_new(LARGE), other = device_new(LARGE);
    CUstream blocking = NULL;
    pthread_t thread;
    CU(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
    device_write(other, expected, LARGE);

    /* The per-thread forms do not wait for a blocking stream. */
    uint32_t *word = hold_up(blocking);
    CU(cuMemsetD8Async(device, 9, LARGE, blocking));
    const CUDA_MEMCPY2D rows = narrow_rows((CUdeviceptr)pageable, other);
    CU(cuMemcpy2DAsync_v2_ptsz(&rows, NULL));
    CU(cuMemcpyDtoH_v2_ptds(pageable, other, LARGE));
    CHECK(memcmp(pageable, expected, LARGE) == 0);

    /* The legacy forms do. */
    CHECK(pthread_create(&thread, NULL, let_go_soon, word) == 0);
    CU(cuMemcpyDtoH(pageable, device, LARGE));
    memset(expected, 9, LARGE);
    CHECK(memcmp(pageable, expected, LARGE) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    free(pageable);
    free(expected);
}

/* Loading kernels in the copy, or in the second retain, would wait for the other stream. */
void first_copy_beside_busy_stream(void) {
    start_driver();
    uint8_t *pageable = pageable_new(LARGE), *expected = narrow_rows_of(pageable);
    const CUdeviceptr device = device_new(LARGE), packed = device_new(LARGE);
    const CUDA_MEMCPY2D rows = narrow_rows(packed, device);
    CUstream busy = stream_new(), stream = stream_new();
    uint32_t *word = hold_up(busy);
    start_driver();
    CU(cuMemcpyHtoDAsync(device, pageable, LARGE, stream));
    CU(cuMemcpy2DAsync(&rows, stream));
    CU(cuMemcpyDtoHAsync(pageable, packed, LARGE, stream));
    CHECK(memcmp(pageable, expected, 4 * MANY_ROWS) == 0);
    let_go(word);
    CU(cuCtxSynchronize());
    free(pageable);
    free(expected);
}

/* With this attribute, which GPUDirect RDMA needs, a blocking copy has finished on return. */
void synchronous_memory(void) {
    start_driver();
    const CUdeviceptr device = device_new(LARGE), packed = device_new(LARGE);
    const CUDA_MEMCPY2D rows = narrow_rows(packed, device);
    const unsigned on = 1;
    pthread_t thread;
    CU(cuPointerSetAttribute(&on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, packed));
    uint32_t *word = hold_up(CU_STREAM_LEGACY);
    CHECK(pthread_create(&thread, NULL, let_go_soon, word) == 0);
    CU(cuMemcpy2D(&rows));
    printf("waited: %u\n", __atomic_load_n(word, __ATOMIC_ACQUIRE));
    CHECK(pthread_join(thread, NULL) == 0);
}
