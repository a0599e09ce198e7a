#include "answers.h"

#include <stdio.h>
#include <string.h>

enum { TALL = 32768 };

typedef struct side {
    const char *name;
    CUdeviceptr src, dst;
} side;

/* The hold is long where the call should not wait for it, so that a slow machine cannot fail. */
static void ask_waiting(bool async, const side *from, const side *to, size_t rows) {
    static hold queued;
    char question[128];
    snprintf(question, sizeof question, "%s behind queued work: %s to %s, 480 x %zu",
             async ? "cuMemcpy3DAsync" : "cuMemcpy3D", from->name, to->name, rows);
    CUDA_MEMCPY3D copy = volume_copy(to->dst, from->src);
    copy.Height = copy.srcHeight = copy.dstHeight = rows;
    copy.Depth = 1;
    CUstream stream = async ? new_stream(CU_STREAM_NON_BLOCKING) : NULL;
    MUST(cuMemcpy3D, &copy);
    MUST(cuStreamSynchronize, NULL);

    hold_stream(&queued, stream, strcmp(listed_answer(question), "waits") == 0 ? 30 : LONG_WAIT);
    const CUresult result = async ? TRY(cuMemcpy3DAsync, &copy, stream) : TRY(cuMemcpy3D, &copy);
    answer(question, "%s", result ? name_of(result) : queued.ended ? "waits" : "returns at once");
    raise_flag(&queued.released);
    MUST(cuStreamSynchronize, stream);
}

void probe_waiting(NO_STATE) {
    static char pageable_bytes[2][TALL * PITCH];
    const size_t size = sizeof *pageable_bytes;
    const side device = {"device", device_memory(size), device_memory(size)};
    const side pinned = {"pinned", address_of(pinned_memory(size)),
                         address_of(pinned_memory(size))};
    const side pageable = {"pageable", address_of(pageable_bytes[0]),
                           address_of(pageable_bytes[1])};
    const side *directions[][2] = {{&device, &device},   {&pinned, &device},
                                   {&device, &pinned},   {&pageable, &device},
                                   {&device, &pageable}, {&pageable, &pageable}};
    for (int async = 0; async < 2; ++async)
        for (size_t i = 0; i < COUNT(directions); ++i) {
            ask_waiting(async, directions[i][0], directions[i][1], ROWS);
            ask_waiting(async, directions[i][0], directions[i][1], TALL);
        }
    ask_waiting(true, &pinned, &pinned, ROWS);
}

static void allocate_in_host_function(void *result) {
    CUdeviceptr address = 0;
    *(CUresult *)result = TRY(cuMemAlloc, &address, 1);
}

void probe_host_functions(NO_STATE) {
    static hold queued;
    static CUresult result;
    CUstream stream = new_stream(CU_STREAM_DEFAULT);
    hold_stream(&queued, stream, LONG_WAIT);
    answer_result("cuStreamQuery on stream 0 while a blocking stream is held up",
                  TRY(cuStreamQuery, NULL));
    raise_flag(&queued.released);
    MUST(cuLaunchHostFunc, stream, allocate_in_host_function, &result);
    MUST(cuStreamSynchronize, stream);
    answer_result("cuMemAlloc in a host function", result);
}

static CUstream begin_capture(unsigned flags) {
    CUstream stream = new_stream(flags);
    MUST(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    return stream;
}

static void end_capture(const char *question, CUstream stream, const char *first,
                        const char *second) {
    CUgraph graph = NULL;
    answer(question, "%s%s%s; end capture: %s", first, second ? ", " : "", second ? second : "",
           name_of(TRY(cuStreamEndCapture, stream, &graph)));
}

#define DURING_CAPTURE(what, ...)                                                                  \
    do {                                                                                           \
        CUstream stream = begin_capture(CU_STREAM_NON_BLOCKING);                                   \
        const CUresult result = TRY(__VA_ARGS__);                                                  \
        end_capture("during global capture" what, stream, name_of(result), NULL);                  \
    } while (0)

static void ask_batch_in_capture(CUdeviceptr dst, CUdeviceptr src) {
    answer("during global capture: cuMemcpy3DBatchAsync", UNASKABLE);
#if CUDA_VERSION >= 13000
    CUDA_MEMCPY3D_BATCH_OP copy = {.src = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {.ptr = src}}},
                                   .dst = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {.ptr = dst}}},
                                   .extent = {WIDTH, ROWS, SLICES},
                                   .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    if (optional_symbol("cuMemcpy3DBatchAsync_v2"))
        DURING_CAPTURE(": cuMemcpy3DBatchAsync", cuMemcpy3DBatchAsync, 1, &copy, 0, stream);
#else
    (void)dst, (void)src;
#endif
}

static void ask_in_relaxed_mode(void) {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUdeviceptr device = 0;
    void *host = NULL;
    MUST(cuThreadExchangeStreamCaptureMode, &mode);
    CUstream capturing = begin_capture(CU_STREAM_NON_BLOCKING);
    const CUresult first = TRY(cuMemAlloc, &device, VOLUME);
    const CUresult second = TRY(cuMemAllocHost, &host, VOLUME);
    end_capture(
        "during global capture, thread switched to relaxed mode: cuMemAlloc, cuMemAllocHost",
        capturing, name_of(first), name_of(second));
    capturing = begin_capture(CU_STREAM_NON_BLOCKING);
    end_capture("during global capture, thread switched to relaxed mode: cuCtxSynchronize",
                capturing, name_of(FUNCTION(cuCtxSynchronize)()), NULL);
    MUST(cuThreadExchangeStreamCaptureMode, &mode);
}

void probe_captures(NO_STATE) {
    static char pageable[VOLUME];
    const CUdeviceptr src = device_memory(VOLUME);
    const CUdeviceptr dst = device_memory(VOLUME);
    const CUDA_MEMCPY3D upload = volume_copy(dst, address_of(pageable));
    CUdeviceptr device = 0;
    void *host = NULL;
    CUstream other = new_stream(CU_STREAM_NON_BLOCKING);
    CUevent earlier = new_event();
    MUST(cuEventRecord, earlier, other);
    MUST(cuEventSynchronize, earlier);

    DURING_CAPTURE(": cuMemcpy3DAsync from pageable memory", cuMemcpy3DAsync, &upload, stream);
    DURING_CAPTURE(": cuMemAlloc", cuMemAlloc, &device, VOLUME);
    DURING_CAPTURE(": cuMemAllocHost", cuMemAllocHost, &host, VOLUME);
    DURING_CAPTURE(": cuStreamSynchronize", cuStreamSynchronize, stream);
    DURING_CAPTURE(": cuStreamSynchronize of another stream", cuStreamSynchronize, other);
    DURING_CAPTURE(": cuEventQuery of an earlier event", cuEventQuery, earlier);
    DURING_CAPTURE(": cuStreamWaitEvent on an earlier event", cuStreamWaitEvent, stream, earlier,
                   0);
    DURING_CAPTURE(": cuStreamCreate", cuStreamCreate, &other, CU_STREAM_NON_BLOCKING);
    DURING_CAPTURE(": cuMemcpy3D on stream 0", cuMemcpy3D, &upload);
    ask_batch_in_capture(dst, src);
    ask_in_relaxed_mode();

    CUstream stream = begin_capture(CU_STREAM_NON_BLOCKING);
    const CUresult launched = launch_move(load_kernel("move"), 1, stream, (move){dst, src});
    end_capture("during global capture: cuModuleLoadData, then cuLaunchKernel", stream,
                name_of(CUDA_SUCCESS), name_of(launched));

    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    stream = begin_capture(CU_STREAM_DEFAULT);
    end_capture("cuStreamIsCapturing on stream 0 while a blocking stream captures", stream,
                name_of(TRY(cuStreamIsCapturing, NULL, &status)), NULL);
}
