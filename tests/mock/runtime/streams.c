/* Streams, events, host functions, capture and graphs. */
#include "runtime.h"

static void allocate_in_host_function(void *error) {
    void *address = NULL;
    *(cudaError_t *)error = CALL(cudaMalloc, &address, 1);
}

static void note_status(cudaStream_t stream, cudaError_t status, void *error) {
    (void)stream;
    *(cudaError_t *)error = status;
}

void probe_streams(NO_STATE) {
    static cudaError_t error;
    cudaStream_t stream = NULL;
    ASK("NULL", cudaStreamCreate, NULL);
    ASK("flags 8", cudaStreamCreateWithFlags, &stream, 8);
    ASK("stream 0", cudaStreamDestroy, NULL);
    ASK("the per-thread stream", cudaStreamDestroy, cudaStreamPerThread);
    ASK("NULL event", cudaStreamWaitEvent, NULL, NULL, 0);
    ASK("NULL", cudaLaunchHostFunc, NULL, NULL, NULL);
    ASK("flags 1", cudaStreamAddCallback, NULL, note_status, &error, 1);
    int priority = 9;
    NEED(cudaStreamCreateWithPriority, &stream, 0, -99);
    NEED(cudaStreamGetPriority, stream, &priority);
    answer("cudaStreamCreateWithPriority: -99", "priority %d", priority);
    NEED(cudaLaunchHostFunc, stream, allocate_in_host_function, &error);
    NEED(cudaStreamSynchronize, stream);
    answer_error("cudaMalloc: in a host function", error);
    NEED(cudaStreamAddCallback, stream, note_status, &error, 0);
    NEED(cudaStreamSynchronize, stream);
    answer_error("cudaStreamAddCallback: status", error);
}

void probe_events(NO_STATE) {
    cudaEvent_t timed = NULL;
    cudaEvent_t untimed = NULL;
    float time = 0;
    NEED(cudaEventCreate, &timed);
    ASK("flags 8", cudaEventCreateWithFlags, &untimed, 8);
    NEED(cudaEventCreateWithFlags, &untimed, cudaEventDisableTiming);
    ASK("NULL", cudaEventDestroy, NULL);
    ASK("NULL", cudaEventRecord, NULL, NULL);
    ASK("NULL", cudaEventQuery, NULL);
    ASK("never recorded", cudaEventQuery, timed);
    ASK("never recorded", cudaEventSynchronize, timed);
    ASK("never recorded", cudaEventElapsedTime, &time, timed, timed);
    NEED(cudaEventRecord, timed, NULL);
    NEED(cudaEventRecord, untimed, NULL);
    NEED(cudaStreamSynchronize, NULL);
    ASK("no timing", cudaEventElapsedTime, &time, timed, untimed);
    ASK("no place for it", cudaEventElapsedTime, NULL, timed, timed);
}

static void ask_captured_copy(cudaStream_t stream, char *device, char *pinned) {
    cudaGraph_t graph = NULL;
    cudaGraphExec_t executable = NULL;
    NEED(cudaStreamBeginCapture, stream, cudaStreamCaptureModeGlobal);
    NEED(cudaMemsetAsync, device, 7, VOLUME, stream);
    NEED(cudaMemcpy2DAsync, pinned, WIDTH, device, PITCH, WIDTH, ROWS, cudaMemcpyDeviceToHost,
         stream);
    NEED(cudaStreamEndCapture, stream, &graph);
    NEED(cudaGraphInstantiate, &executable, graph, 0);
    NEED(cudaGraphLaunch, executable, stream);
    NEED(cudaStreamSynchronize, stream);

    cudaGraphNode_t nodes[2];
    size_t count = COUNT(nodes);
    struct cudaMemsetParams fill = {0};
    struct cudaMemcpy3DParms copy = {0};
    NEED(cudaGraphGetNodes, graph, nodes, &count);
    NEED(cudaGraphMemsetNodeGetParams, nodes[0], &fill);
    NEED(cudaGraphMemcpyNodeGetParams, nodes[1], &copy);
    answer(
        "captured fill and 2D copy",
        "%zu nodes give %d; fill %zu x %zu of %u; copy %zu x %zu x %zu, pitch %zu to %zu, kind %d",
        count, pinned[WIDTH * ROWS - 1], fill.width, fill.height, fill.elementSize,
        copy.extent.width, copy.extent.height, copy.extent.depth, copy.srcPtr.pitch,
        copy.dstPtr.pitch, copy.kind);
}

void probe_graphs(NO_STATE) {
    cudaStream_t stream = runtime_stream();
    char *device = device_bytes(VOLUME);
    char *pinned = pinned_bytes(VOLUME);
    cudaGraph_t graph = NULL;
    cudaGraphNode_t node = NULL;
    void *address = NULL;
    ask_captured_copy(stream, device, pinned);
    ASK("stream 0", cudaStreamBeginCapture, NULL, cudaStreamCaptureModeGlobal);
    ASK("not capturing", cudaStreamEndCapture, stream, &graph);
    NEED(cudaStreamBeginCapture, stream, cudaStreamCaptureModeGlobal);
    ASK("during a capture", cudaMalloc, &address, 8);
    ASK("after that", cudaStreamEndCapture, stream, &graph);
    ASK("NULL", cudaGraphLaunch, NULL, stream);
    ASK("NULL", cudaGraphDestroy, NULL);
    NEED(cudaGraphCreate, &graph, 0);
    ASK("0 bytes", cudaGraphAddMemcpyNode1D, &node, graph, NULL, 0, device, pinned, 0,
        cudaMemcpyHostToDevice);
    ASK("kind 9", cudaGraphAddMemcpyNode1D, &node, graph, NULL, 0, device, pinned, 8, 9);
    struct cudaMemAllocNodeParams allocation = {
        .poolProps = {.allocType = cudaMemAllocationTypePinned,
                      .location = {cudaMemLocationTypeDevice, 0}},
        .bytesize = VOLUME};
    cudaGraphNode_t allocating = NULL;
    NEED(cudaGraphAddMemAllocNode, &allocating, graph, NULL, 0, &allocation);
    ASK("into the graph's memory", cudaGraphAddMemcpyNode1D, &node, graph, &allocating, 1,
        allocation.dptr, pinned, VOLUME, cudaMemcpyHostToDevice);
    NEED(cudaGraphAddMemFreeNode, &allocating, graph, &node, 1, allocation.dptr);
    ASK("twice", cudaGraphAddMemFreeNode, &allocating, graph, &node, 1, allocation.dptr);
    ASK("NULL", cudaGraphAddMemcpyNode, &node, graph, NULL, 0, NULL);
}
