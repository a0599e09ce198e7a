#include "behaviour.h"

static CUgraph end_capture(CUstream stream) {
    CUgraph graph = NULL;
    MUST(cuStreamEndCapture, stream, &graph);
    return graph;
}

static CUgraphNode add_child(CUgraph parent, CUgraph child) {
    CUgraphNode node = NULL;
    MUST(cuGraphAddChildGraphNode, &node, parent, NULL, 0, child);
    MUST(cuGraphDestroy, child);
    return node;
}

static void a_replay_reads_pageable_memory_afresh(NO_STATE) {
    static atomic_int calls;
    use_device(0);
    CUstream stream = new_stream(CU_STREAM_DEFAULT);
    const CUdeviceptr device = device_memory(1);
    unsigned char source = 0;
    MUST(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    MUST(cuMemcpyHtoDAsync, device, &source, 1, stream);
    MUST(cuLaunchHostFunc, stream, raise_flag, &calls);
    CUgraphExec executable = instantiate(end_capture(stream));
    assert_int_equal(byte_at(device), PC_MOCK_POISON);
    for (source = 1; source <= 3; ++source) {
        MUST(cuGraphLaunch, executable, stream);
        assert_int_equal(byte_at(device), source);
        assert_int_equal(calls, source);
    }
    MUST(cuMemFree, device);
    MUST(cuGraphLaunch, executable, stream);
    GIVES(CUDA_ERROR_ILLEGAL_ADDRESS, cuStreamSynchronize, stream);
    assert_refusal("freed");
}

static void a_forked_capture_must_be_joined(NO_STATE) {
    use_device(0);
    CUstream origin = new_stream(CU_STREAM_NON_BLOCKING);
    CUstream branch = new_stream(CU_STREAM_NON_BLOCKING);
    CUevent event = new_event();
    const download bytes = prepare_download();
    for (int joined = 0; joined < 2; ++joined) {
        CUgraph graph = NULL;
        MUST(cuStreamBeginCapture, origin, CU_STREAM_CAPTURE_MODE_GLOBAL);
        MUST(cuEventRecord, event, origin);
        MUST(cuStreamWaitEvent, branch, event, 0);
        MUST(cuMemsetD8Async, bytes.device, 9, 1, branch);
        MUST(cuEventRecord, event, branch);
        if (joined)
            MUST(cuStreamWaitEvent, origin, event, 0);
        MUST(cuMemcpyDtoHAsync, bytes.host, bytes.device, 1, origin);
        GIVES(joined ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNJOINED, cuStreamEndCapture,
              origin, &graph);
        if (joined)
            MUST(cuGraphLaunch, instantiate(graph), branch);
        MUST(cuStreamSynchronize, branch);
        assert_int_equal(*bytes.host, joined ? 9 : 0);
    }
}

static void *allocate_elsewhere(void *result) {
    CUdeviceptr address = 0;
    use_device(0);
    *(CUresult *)result = TRY(cuMemAlloc, &address, 1);
    return NULL;
}

static void only_a_global_capture_binds_other_threads(NO_STATE) {
    use_device(0);
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    for (int mode = 0; mode <= CU_STREAM_CAPTURE_MODE_RELAXED; ++mode) {
        const bool global = mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
        CUresult result = CUDA_ERROR_UNKNOWN;
        CUgraph graph = NULL;
        MUST(cuStreamBeginCapture, stream, mode);
        on_new_thread(allocate_elsewhere, &result);
        assert_int_equal(result, global ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : CUDA_SUCCESS);
        GIVES(global ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS, cuStreamEndCapture,
              stream, &graph);
    }
}

static void a_missing_edge_shows(NO_STATE) {
    CUcontext context = use_device(0);
    const CUdeviceptr device = device_memory(1);
    CUgraph graph = new_graph();
    CUgraphNode nodes[2];
    for (unsigned i = 0; i < 2; ++i) {
        const CUDA_MEMSET_NODE_PARAMS fill = {device, 0, i, 1, 1, 1};
        MUST(cuGraphAddMemsetNode, &nodes[i], graph, NULL, 0, &fill, context);
    }
    CUgraphExec executable = instantiate(graph);
    MUST(cuGraphLaunch, executable, NULL);
    assert_int_equal(byte_at(device), 0);

    CUresult (*add_edges)(CUgraph, const CUgraphNode *, const CUgraphNode *, size_t) =
        needed_symbol("cuGraphAddDependencies");
    CUgraphExecUpdateResultInfo info;
    CUgraph clone = NULL;
    assert_int_equal(add_edges(graph, &nodes[0], &nodes[1], 1), CUDA_SUCCESS);
    GIVES(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, cuGraphExecUpdate, executable, graph, &info);
    assert_int_equal(info.result, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED);
    MUST(cuGraphClone, &clone, graph);
    MUST(cuGraphLaunch, instantiate(clone), NULL);
    assert_int_equal(byte_at(device), 1);
    assert_int_equal(add_edges(graph, &nodes[1], &nodes[0], 1), CUDA_SUCCESS);
    GIVES(CUDA_ERROR_INVALID_VALUE, cuGraphInstantiateWithFlags, &executable, graph, 0);
}

/* A kernel two child graphs deep, whose innermost graph holds a user object. */
static CUgraph nested_move(CUfunction kernel, download bytes, atomic_int *released) {
    CUuserObject object = NULL;
    CUstream stream = CU_STREAM_PER_THREAD;
    MUST(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    assert_int_equal(launch_move(kernel, 1, stream, (move){address_of(bytes.host), bytes.device}),
                     0);
    CUgraph inner = end_capture(stream);
    MUST(cuUserObjectCreate, &object, released, raise_flag, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    MUST(cuGraphRetainUserObject, inner, object, 1, 0);
    MUST(cuUserObjectRelease, object, 1);
    GIVES(CUDA_ERROR_INVALID_VALUE, cuUserObjectRelease, object, 1);
    CUgraph outer = new_graph();
    add_child(outer, inner);
    return outer;
}

static void an_update_leaves_queued_launches_alone(NO_STATE) {
    static atomic_int released;
    use_device(0);
    CUfunction kernel = load_kernel("move");
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    const download bytes[] = {prepare_download(), prepare_download(), prepare_download()};
    CUgraph parent = new_graph();
    CUgraphNode node = add_child(parent, nested_move(kernel, bytes[0], &released));
    CUgraphExec executable = instantiate(parent);
    for (int i = 1; i < 3; ++i) {
        CUgraph next = nested_move(kernel, bytes[i], &released);
        MUST(cuGraphExecChildGraphNodeSetParams, executable, node, next);
        MUST(cuGraphDestroy, next);
        MUST(cuGraphLaunch, executable, stream);
    }
    MUST(cuGraphExecDestroy, executable);
    MUST(cuGraphDestroy, parent);
    assert_int_equal(LIVE(USER_OBJECTS), 2);
    MUST(cuStreamSynchronize, stream);
    assert_true(*bytes[0].host == 0 && *bytes[1].host == 7 && *bytes[2].host == 7);
    assert_int_equal(LIVE(USER_OBJECTS) + LIVE(GRAPHS), 0);
    assert_true(await_flag(&released, LONG_WAIT));
}

GROUP(graphs, T(a_replay_reads_pageable_memory_afresh), T(a_forked_capture_must_be_joined),
      T(only_a_global_capture_binds_other_threads), T(a_missing_edge_shows),
      T(an_update_leaves_queued_launches_alone));
