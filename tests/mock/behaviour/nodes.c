/* Graph nodes that wait, are disabled or choose, and what a launch gives a kernel. */
#include "behaviour.h"

static CUgraphNode add_fill(CUgraph graph, CUdeviceptr dst, unsigned value) {
    const CUDA_MEMSET_NODE_PARAMS fill = {dst, 0, value, 1, 1, 1};
    CUgraphNode node = NULL;
    MUST(cuGraphAddMemsetNode, &node, graph, NULL, 0, &fill, NULL);
    return node;
}

static void a_wait_node_follows_the_record_before_its_launch(NO_STATE) {
    use_device(0);
    CUstream producer = new_stream(CU_STREAM_NON_BLOCKING);
    CUstream consumer = new_stream(CU_STREAM_NON_BLOCKING);
    const download bytes = prepare_download();
    CUevent event = new_event();
    CUgraph graph = NULL;
    MUST(cuStreamBeginCapture, consumer, CU_STREAM_CAPTURE_MODE_GLOBAL);
    MUST(cuStreamWaitEvent, consumer, event, CU_EVENT_WAIT_EXTERNAL);
    MUST(cuMemcpyDtoHAsync, bytes.host, bytes.device, 1, consumer);
    MUST(cuStreamEndCapture, consumer, &graph);
    CUgraphExec executable = instantiate(graph);
    for (int value = 1; value < 3; ++value) {
        MUST(cuMemsetD8Async, bytes.device, value, 1, producer);
        MUST(cuEventRecord, event, producer);
        MUST(cuGraphLaunch, executable, consumer);
        MUST(cuStreamSynchronize, consumer);
        assert_int_equal(*bytes.host, value);
    }
}

static void a_disabled_node_does_nothing(NO_STATE) {
    use_device(0);
    const CUdeviceptr device = device_memory(1);
    CUgraph graph = new_graph();
    CUgraphNode node = add_fill(graph, device, 7);
    CUgraphExec executable = instantiate(graph);
    for (unsigned enabled = 0; enabled < 2; ++enabled) {
        MUST(cuGraphNodeSetEnabled, executable, node, enabled);
        MUST(cuGraphLaunch, executable, NULL);
        assert_int_equal(byte_at(device), enabled ? 7 : PC_MOCK_POISON);
    }
}

static void a_condition_keeps_its_default(NO_STATE) {
#if CUDA_VERSION >= 13000
    CUcontext context = use_device(0);
    const CUdeviceptr device = device_memory(1);
    for (unsigned value = 0; value < 2; ++value) {
        CUgraph graph = new_graph();
        CUgraphNode node = NULL;
        CUgraphNodeParams choice = {.type = CU_GRAPH_NODE_TYPE_CONDITIONAL,
                                    .conditional = {.size = 2, .ctx = context}};
        MUST(cuGraphConditionalHandleCreate, &choice.conditional.handle, graph, context, value,
             CU_GRAPH_COND_ASSIGN_DEFAULT);
        MUST(cuGraphAddNode, &node, graph, NULL, NULL, 0, &choice);
        add_fill(choice.conditional.phGraph_out[0], device, 'y');
        add_fill(choice.conditional.phGraph_out[1], device, 'n');
        MUST(cuGraphLaunch, instantiate(graph), NULL);
        assert_int_equal(byte_at(device), value ? 'y' : 'n');
    }
#else
    skip();
#endif
}

static uint32_t shared_bytes_seen;

static int note_shared_bytes(const void *argument, uint32_t blocks, uint32_t threads) {
    (void)argument, (void)blocks, (void)threads;
    shared_bytes_seen = FUNCTION(pc_mock_shared_bytes)();
    return CUDA_SUCCESS;
}

static void much_shared_memory_must_be_asked_for(NO_STATE) {
    enum { MUCH = 100000 };
    use_device(0);
    CUmodule module = NULL;
    CUfunction kernel = NULL;
    void *arguments[] = {(void *)&module};
    TRY(pc_mock_register_kernel, "note", note_shared_bytes, 1);
    MUST(cuModuleLoadData, &module, "any image");
    MUST(cuModuleGetFunction, &kernel, module, "note");
    GIVES(CUDA_ERROR_INVALID_VALUE, cuLaunchKernel, kernel, 1, 1, 1, 1024, 1, 1, MUCH, NULL,
          arguments, NULL);
    MUST(cuFuncSetAttribute, kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, MUCH);
    MUST(cuLaunchKernel, kernel, 1, 1, 1, 1024, 1, 1, MUCH, NULL, arguments, NULL);
    MUST(cuStreamSynchronize, NULL);
    assert_int_equal(shared_bytes_seen, MUCH);
}

GROUP(nodes, T(a_wait_node_follows_the_record_before_its_launch), T(a_disabled_node_does_nothing),
      T(a_condition_keeps_its_default), T(much_shared_memory_must_be_asked_for));
