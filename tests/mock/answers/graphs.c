#include "answers.h"

static CUgraph kernel_graph(const char *name, unsigned blocks, move argument) {
    CUfunction kernel = load_kernel(name);
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    CUgraph graph = NULL;
    MUST(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    assert_int_equal(launch_move(kernel, blocks, stream, argument), CUDA_SUCCESS);
    MUST(cuStreamEndCapture, stream, &graph);
    return graph;
}

static CUresult add_copy(CUgraph graph, CUdeviceptr dst, CUdeviceptr src) {
    const CUDA_MEMCPY3D copy = volume_copy(dst, src);
    CUgraphNode node = NULL;
    return TRY(cuGraphAddMemcpyNode, &node, graph, NULL, 0, &copy, use_device(0));
}

static CUgraph copy_graph(CUdeviceptr dst, CUdeviceptr src) {
    CUgraph graph = new_graph();
    assert_int_equal(add_copy(graph, dst, src), CUDA_SUCCESS);
    return graph;
}

static const char *effect_on(CUdeviceptr dst, CUgraphExec executable) {
    MUST(cuMemsetD8, dst, 0, VOLUME);
    MUST(cuGraphLaunch, executable, NULL);
    return byte_at(dst) == 7 ? "new copy ran" : "new copy did not run";
}

void probe_child_graphs(NO_STATE) {
    static const char *const set = "cuGraphExecChildGraphNodeSetParams";
    const move old = {device_memory(VOLUME), device_memory(VOLUME)};
    const move next = {device_memory(VOLUME), device_memory(VOLUME)};
    MUST(cuMemsetD8, next.src, 7, VOLUME);
    CUgraph parent = new_graph();
    CUgraphNode node = NULL;
    MUST(cuGraphAddChildGraphNode, &node, parent, NULL, 0, kernel_graph("move", 1, old));
    CUgraphExec executable = instantiate(parent);

    CUresult result = TRY(cuGraphExecChildGraphNodeSetParams, executable, node,
                          kernel_graph("move_too", 2, next));
    answer(about(set, "one kernel node to another kernel, grid and buffers"), "%s, %s",
           name_of(result), effect_on(next.dst, executable));
    CUgraph copies = copy_graph(next.dst, next.src);
    answer_result(about(set, "kernel node to memcpy node"),
                  TRY(cuGraphExecChildGraphNodeSetParams, executable, node, copies));

    CUgraph child = NULL;
    CUgraphNode inner = NULL;
    size_t count = 1;
    MUST(cuGraphChildGraphNodeGetGraph, node, &child);
    MUST(cuGraphGetNodes, child, &inner, &count);
    const CUresult destroyed = TRY(cuGraphDestroyNode, inner);
    const CUresult added = add_copy(child, next.dst, next.src);
    result = TRY(cuGraphInstantiateWithFlags, &executable, parent, 0);
    answer("child graph edited in place (destroy node, add memcpy node), instantiated again",
           "%s, %s, %s, %s", name_of(destroyed), name_of(added), name_of(result),
           effect_on(next.dst, executable));

    answer_result(
        about(set, "3D memcpy node to another buffer"),
        TRY(cuGraphExecChildGraphNodeSetParams, executable, node, copy_graph(old.dst, next.src)));
    assert_int_equal(add_copy(copies, old.dst, old.src), CUDA_SUCCESS);
    answer_result(about(set, "one node to two"),
                  TRY(cuGraphExecChildGraphNodeSetParams, executable, node, copies));
}

static atomic_int released[2];

static CUgraph graph_holding(atomic_int *flag) {
    CUgraph graph = kernel_graph("move", 1, (move){device_memory(4), device_memory(4)});
    CUuserObject object = NULL;
    MUST(cuUserObjectCreate, &object, flag, raise_flag, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    MUST(cuGraphRetainUserObject, graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
    return graph;
}

/* Destructors run on another thread: those that are due get long to do so, the others a moment. */
static void ask_held(const char *question, int due) {
    const char *fate[2];
    for (int i = 0; i < 2; ++i)
        fate[i] = await_flag(&released[i], i < due ? LONG_WAIT : 30) ? "released" : "held";
    answer(question, "first %s, second %s", fate[0], fate[1]);
}

void probe_user_objects(NO_STATE) {
    CUgraph first = graph_holding(&released[0]);
    CUgraph second = graph_holding(&released[1]);
    CUgraph parent = new_graph();
    CUgraphNode node = NULL;
    MUST(cuGraphAddChildGraphNode, &node, parent, NULL, 0, first);
    CUgraphExec executable = instantiate(parent);
    MUST(cuGraphExecChildGraphNodeSetParams, executable, node, second);
    MUST(cuGraphDestroy, first);
    MUST(cuGraphDestroy, second);
    ask_held("user objects of child graphs, first added and instantiated, second set on the exec, "
             "both originals destroyed",
             0);
    MUST(cuGraphDestroy, parent);
    ask_held("user objects of child graphs, then the parent destroyed", 1);
    MUST(cuGraphExecDestroy, executable);
    ask_held("user objects of child graphs, then the exec destroyed", 2);
}

static void write_one(void *byte) {
    *(unsigned char *)byte = 1;
}

static void ask_upload(const char *question, unsigned char *host, bool by_host_node) {
    const CUdeviceptr ones = device_memory(VOLUME);
    const CUdeviceptr dst = device_memory(VOLUME);
    const CUDA_MEMCPY3D download = volume_copy(address_of(host), ones);
    const CUDA_MEMCPY3D upload = volume_copy(dst, address_of(host));
    CUstream stream = new_stream(CU_STREAM_DEFAULT);
    CUgraph graph = NULL;
    MUST(cuMemsetD8, ones, 1, VOLUME);
    MUST(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    if (by_host_node)
        MUST(cuLaunchHostFunc, stream, write_one, host);
    else
        MUST(cuMemcpy3DAsync, &download, stream);
    MUST(cuMemcpy3DAsync, &upload, stream);
    MUST(cuStreamEndCapture, stream, &graph);
    CUgraphExec executable = instantiate(graph);
    *host = 2;
    MUST(cuGraphLaunch, executable, stream);
    MUST(cuStreamSynchronize, stream);
    const unsigned char seen = byte_at(dst);
    answer(question, seen == 1   ? "new bytes"
                     : seen == 2 ? "bytes from before the launch"
                                 : "older bytes");
}

void probe_pageable_in_graphs(NO_STATE) {
    static unsigned char pageable[2][VOLUME];
    ask_upload("graph uploads pageable memory after a host node writes it", pageable[0], true);
    ask_upload("graph uploads pageable memory after a copy node writes it", pageable[1], false);
    ask_upload("graph uploads pinned memory after a host node writes it", pinned_memory(VOLUME),
               true);
}

static void copy_layers(CUarray array, CUdeviceptr linear, bool upload, size_t slice_height,
                        bool in_graph) {
    CUDA_MEMCPY3D copy = {.srcMemoryType = upload ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_ARRAY,
                          .dstMemoryType = upload ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_DEVICE,
                          .WidthInBytes = 4,
                          .Height = 1,
                          .Depth = 2};
    *(upload ? &copy.dstArray : &copy.srcArray) = array;
    *(upload ? &copy.srcDevice : &copy.dstDevice) = linear;
    *(upload ? &copy.srcPitch : &copy.dstPitch) = PITCH;
    *(upload ? &copy.srcHeight : &copy.dstHeight) = slice_height;
    if (!in_graph) {
        MUST(cuMemcpy3D, &copy);
        return;
    }
    CUgraph graph = new_graph();
    CUgraphNode node = NULL;
    MUST(cuGraphAddMemcpyNode, &node, graph, NULL, 0, &copy, use_device(0));
    MUST(cuGraphLaunch, instantiate(graph), NULL);
}

void probe_layers_of_one_row(NO_STATE) {
    const char *cases[] = {"download", "upload", "download in a graph", "upload in a graph"};
    const CUDA_ARRAY3D_DESCRIPTOR shape = {
        4, 0, 2, CU_AD_FORMAT_UNSIGNED_INT8, 1, CUDA_ARRAY3D_LAYERED};
    CUarray array = NULL;
    MUST(cuArray3DCreate, &array, &shape);
    const CUdeviceptr src = device_memory(VOLUME);
    const CUdeviceptr dst = device_memory(VOLUME);
    MUST(cuMemsetD8, src, 0, VOLUME);
    MUST(cuMemsetD8, src + PITCH, 1, 4);
    /* A slice height of 1 means the same either way, and one of 2 tells them apart. */
    for (size_t i = 0; i < COUNT(cases); ++i) {
        const bool upload = i % 2;
        const bool in_graph = i / 2;
        MUST(cuMemsetD8, dst, 0, VOLUME);
        copy_layers(array, src, true, upload ? 2 : 1, upload && in_graph);
        copy_layers(array, dst, false, upload ? 1 : 2, !upload && in_graph);
        answer(about("1D layered array", cases[i]),
               byte_at(dst + PITCH) ? "steps by pitch" : "steps by slice");
    }
}
