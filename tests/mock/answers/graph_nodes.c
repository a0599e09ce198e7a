/* Graph nodes that allocate, free, record or wait. */
#include "answers.h"

static CUgraph capture_allocation(CUstream stream, CUdeviceptr *address) {
    CUgraph graph = NULL;
    MUST(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    MUST(cuMemAllocAsync, address, VOLUME, stream);
    MUST(cuMemsetD8Async, *address, 7, VOLUME, stream);
    MUST(cuStreamEndCapture, stream, &graph);
    return graph;
}

void probe_graph_memory(NO_STATE) {
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    CUdeviceptr address = 0;
    CUgraph graph = capture_allocation(stream, &address);
    answer_attributes("captured allocation", address, address);
    CUgraphNode root = NULL;
    size_t count = 1;
    CUDA_MEM_ALLOC_NODE_PARAMS stated = {0};
    MUST(cuGraphGetRootNodes, graph, &root, &count);
    MUST(cuGraphMemAllocNodeGetParams, root, &stated);
    answer("cuGraphMemAllocNodeGetParams: captured", "%zu bytes at %s address", stated.bytesize,
           stated.dptr == address ? "the same" : "another");
    CUgraph clone = NULL;
    ASK_CALL("graph that allocates", cuGraphClone, &clone, graph);
    ASK_CALL("allocation node", cuGraphDestroyNode, root);
    ASK_CALL("graph's memory before a launch", cuMemFreeAsync, address, stream);

    CUgraphExec executable = instantiate(graph);
    MUST(cuGraphLaunch, executable, stream);
    answer_attributes("graph's allocation after a launch", address, address);
    ASK_CALL("its memory is still allocated", cuGraphLaunch, executable, stream);
    MUST(cuMemFreeAsync, address, stream);
    ASK_CALL("its memory was freed on the stream", cuGraphLaunch, executable, stream);
    MUST(cuStreamSynchronize, stream);
    MUST(cuGraphExecDestroy, executable);
    MUST(cuGraphDestroy, graph);
    answer("graph's memory after the graph is destroyed", "holds %d", byte_at(address + 9));
    ASK_CALL("graph's memory", cuMemFree, address);

    graph = capture_allocation(stream, &address);
    MUST(cuGraphInstantiateWithFlags, &executable, graph,
         CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
    MUST(cuGraphLaunch, executable, stream);
    ASK_CALL("again, freeing on launch", cuGraphLaunch, executable, stream);
    MUST(cuMemFreeAsync, address, stream);
    MUST(cuStreamSynchronize, stream);
}

void probe_event_nodes(NO_STATE) {
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    CUevent event = new_event();
    ASK_CALL("external, outside a capture", cuEventRecordWithFlags, event, stream,
             CU_EVENT_RECORD_EXTERNAL);
    ASK_CALL("external, outside a capture", cuStreamWaitEvent, stream, event,
             CU_EVENT_WAIT_EXTERNAL);

    const CUdeviceptr device = device_memory(1);
    CUgraph graph = NULL;
    MUST(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    MUST(cuMemsetD8Async, device, 7, 1, stream);
    MUST(cuEventRecordWithFlags, event, stream, CU_EVENT_RECORD_EXTERNAL);
    MUST(cuMemsetD8Async, device, 7, 1, stream);
    MUST(cuStreamEndCapture, stream, &graph);
    size_t nodes = 0;
    MUST(cuGraphGetNodes, graph, NULL, &nodes);
    MUST(cuGraphLaunch, instantiate(graph), stream);
    MUST(cuEventSynchronize, event);
    answer("graph records an event after a fill", "%zu nodes; the event orders the fill: %s", nodes,
           byte_at(device) == 7 ? "yes" : "no");
    MUST(cuStreamSynchronize, stream);
}
