/* Devices, the contexts that the runtime makes behind them, and its rules for errors. */
#include "runtime.h"

static const char *context_state(void) {
    CUcontext context = NULL;
    unsigned flags = 0;
    int active = 0;
    MUST(cuCtxGetCurrent, &context);
    MUST(cuDevicePrimaryCtxGetState, 0, &flags, &active);
    return context  ? active ? "current, active" : "current, inactive"
           : active ? "none current, active"
                    : "none current, inactive";
}

static void *query_on_new_thread(void *memory) {
    struct cudaPointerAttributes attributes;
    int device = -1;
    NEED(cudaGetDevice, &device);
    answer("context on a new thread after cudaGetDevice", "%s", context_state());
    NEED(cudaPointerGetAttributes, &attributes, &device);
    answer("context on a new thread after cudaPointerGetAttributes", "%s", context_state());
    NEED(cudaPointerGetAttributes, &attributes, memory);
    answer("cudaPointerGetAttributes: device memory, on a new thread", "on_device=%s; %s",
           attributes.devicePointer ? "set" : "NULL", context_state());
    NEED(cudaStreamSynchronize, NULL);
    answer("context on a new thread after cudaStreamSynchronize", "%s", context_state());
    return NULL;
}

void probe_start_up(NO_STATE) {
    int number = 0;
    struct cudaDeviceProp properties;
    NEED(cudaGetDeviceCount, &number);
    NEED(cudaGetDevice, &number);
    NEED(cudaGetDeviceProperties, &properties, 0);
    answer("context after questions about devices", "%s", context_state());
    NEED(cudaSetDevice, 0);
    answer("context after cudaSetDevice", "%s", context_state());
    on_new_thread(query_on_new_thread, device_bytes(8));
    NEED(cudaRuntimeGetVersion, &number);
    answer("cudaRuntimeGetVersion", "%s",
           number / 1000 == CUDART_VERSION / 1000 ? "the headers' major version" : "another");
}

static void *peek_on_new_thread(void *unused) {
    answer_error("last error on another thread", RUNTIME(cudaPeekAtLastError)());
    return unused;
}

void probe_last_error(NO_STATE) {
    CALL(cudaSetDevice, 99);
    NEED(cudaStreamSynchronize, NULL);
    on_new_thread(peek_on_new_thread, NULL);
    const cudaError_t peeked = RUNTIME(cudaPeekAtLastError)();
    const cudaError_t taken = RUNTIME(cudaGetLastError)();
    answer("last error after a failure and a success", "peek %s, get %s, get %s",
           error_name(peeked), error_name(taken), error_name(RUNTIME(cudaGetLastError)()));
    CALL(cudaSetDevice, 99);
    CALL(cudaMalloc, NULL, 1);
    answer_error("last error after two failures", RUNTIME(cudaGetLastError)());

    static hold held;
    cudaStream_t stream = runtime_stream();
    hold_stream(&held, stream, LONG_WAIT);
    const cudaError_t query = CALL(cudaStreamQuery, stream);
    answer("last error after a query of a busy stream", "query %s, last %s", error_name(query),
           error_name(RUNTIME(cudaGetLastError)()));
    raise_flag(&held.released);
    NEED(cudaStreamSynchronize, stream);
}

void probe_texts(NO_STATE) {
    const int codes[] = {0, 1, 2, 3, 12, 13, 21, 35, 98, 100, 101, 209, 400, 600, 700, 801, 12345};
    for (size_t i = 0; i < COUNT(codes); ++i)
        answer(about("cudaGetErrorString", error_name(codes[i])), "%s",
               CALL(cudaGetErrorString, codes[i]));
}

void probe_devices(NO_STATE) {
    int number = 0;
    unsigned flags = 0;
    struct cudaDeviceProp properties;
    ASK("-1", cudaSetDevice, -1);
    ASK("99", cudaSetDevice, 99);
    ASK("NULL", cudaGetDevice, NULL);
    ASK("NULL", cudaGetDeviceCount, NULL);
    ASK("99", cudaGetDeviceProperties, &properties, 99);
    ASK("device 99", cudaDeviceGetAttribute, &number, cudaDevAttrWarpSize, 99);
    ASK("attribute 9999", cudaDeviceGetAttribute, &number, 9999, 0);
    ASK("itself", cudaDeviceEnablePeerAccess, 0, 0);
    ASK("itself", cudaDeviceDisablePeerAccess, 0);
    ASK("two schedules", cudaSetDeviceFlags, cudaDeviceScheduleSpin | cudaDeviceScheduleYield);
    ASK("while active", cudaSetDeviceFlags, cudaDeviceScheduleBlockingSync);
    NEED(cudaGetDeviceFlags, &flags);
    answer("cudaGetDeviceFlags: after setting blocking sync", "%u", flags);
    NEED(cudaSetDeviceFlags, 0);
    NEED(cudaGetDeviceProperties, &properties, 0);
    answer("cudaGetDeviceProperties", "warp %d, threads %d x %d x %d, pitch %zu, alignment %zu",
           properties.warpSize, properties.maxThreadsDim[0], properties.maxThreadsDim[1],
           properties.maxThreadsDim[2], properties.memPitch, properties.textureAlignment);
}

void probe_kernels(NO_STATE) {
    static int not_a_symbol;
    const dim3 one = {1, 1, 1};
    struct cudaFuncAttributes attributes;
    ASK("NULL", cudaLaunchKernel, NULL, one, one, NULL, 0, NULL);
    ASK("NULL", cudaFuncGetAttributes, &attributes, NULL);
    ASK("not a symbol", cudaMemcpyToSymbol, &not_a_symbol, &one, 4, 0, cudaMemcpyHostToDevice);
}

void probe_contexts(NO_STATE) {
    CUcontext made = NULL;
    CUcontext owner = NULL;
    MUST(cuCtxCreate_v2, &made, 0, 0);
    MUST(cuPointerGetAttribute, &owner, CU_POINTER_ATTRIBUTE_CONTEXT, address_of(device_bytes(8)));
    answer("cudaMalloc under a context of the driver's", "%s",
           owner == made ? "uses that context" : "uses another");
    NEED(cudaSetDevice, 0);
    MUST(cuCtxGetCurrent, &owner);
    answer("cudaSetDevice under a context of the driver's", "%s",
           owner == made ? "keeps that context" : "replaces it");
    MUST(cuCtxDestroy, made);

    NEED(cudaSetDevice, 0);
    char *earlier = device_bytes(8);
    assert_int_equal(RUNTIME(cudaDeviceReset)(), cudaSuccess);
    answer("context after cudaDeviceReset", "%s", context_state());
    ASK("memory from before a reset", cudaFree, earlier);
    ASK("after a reset", cudaMalloc, (void **)&earlier, 8);
    MUST(cuDevicePrimaryCtxReset, 0);
    ASK("after the driver's reset", cudaMalloc, (void **)&earlier, 8);
}

void probe_sticky_error(NO_STATE) {
    void *address = NULL;
    NEED(cudaSetDevice, 0);
    assert_int_equal(launch_move(load_kernel("move"), 1, NULL, (move){8, 8}), CUDA_SUCCESS);
    const cudaError_t wait = RUNTIME(cudaDeviceSynchronize)();
    const cudaError_t first = RUNTIME(cudaGetLastError)();
    answer("after a stray kernel", "wait %s, get %s, get %s", error_name(wait), error_name(first),
           error_name(RUNTIME(cudaGetLastError)()));
    ASK("after a stray kernel", cudaMalloc, &address, 8);
}
