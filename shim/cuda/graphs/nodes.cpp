#include "graphs/nodes.hpp"

#include "calls/api.hpp"
#include "graphs/memory_nodes.hpp"
#include "kernels/launch.hpp"
#include "memory/copy.hpp"
#include "memory/fill.hpp"
#include "streams/event.hpp"

namespace mock {
namespace {

template <class Type>
const Type &work_of(CUgraphNode node, CUgraphNodeType type) {
    return static_cast<const Type &>(*node_of_type(node, type)->work);
}

} // namespace

shared_ptr<Work> node_copy(const CUDA_MEMCPY3D *stated, CUcontext context) {
    auto copy = checked_copy(required(stated), *context_or_current(context));
    if (!copy)
        invalid("a copy node cannot be empty");
    return copy;
}

shared_ptr<Work> node_fill(const CUDA_MEMSET_NODE_PARAMS *stated, CUcontext context) {
    auto fill = checked_fill(required(stated), *context_or_current(context));
    if (!fill)
        invalid("a fill node cannot be empty");
    return fill;
}

void replace_work(CUgraphNode node, shared_ptr<const Work> work) {
    const auto found = node_of_type(node, work->type());
    found->work = std::move(work);
}

void api::cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count) {
    Insertion(node, graph, after, count).add(std::make_shared<Work>());
}

void api::cuGraphAddChildGraphNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                   size_t count, CUgraph child) {
    Insertion insertion(node, graph, after, count);
    if (child == graph)
        invalid("a graph cannot be its own child");
    auto copy = clone(*find<Graph>(child));
    const auto made = insertion.add(nullptr);
    made->child = adopt(*made, std::move(copy));
}

void api::cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph *graph) {
    required(graph) = handle_of(*node_of_type(node, CU_GRAPH_NODE_TYPE_GRAPH)->child);
}

void api::cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                               size_t count, const CUDA_MEMCPY3D *copy, CUcontext context) {
    Insertion(node, graph, after, count).add(node_copy(copy, context));
}

void api::cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D *copy) {
    required(copy) = work_of<Copy>(node, CU_GRAPH_NODE_TYPE_MEMCPY).stated;
}

void api::cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D *copy) {
    replace_work(node, node_copy(copy, nullptr));
}

void api::cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                               size_t count, const CUDA_MEMSET_NODE_PARAMS *stated,
                               CUcontext context) {
    Insertion(node, graph, after, count).add(node_fill(stated, context));
}

void api::cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS *stated) {
    required(stated) = work_of<Fill>(node, CU_GRAPH_NODE_TYPE_MEMSET).stated;
}

void api::cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *stated) {
    replace_work(node, node_fill(stated, nullptr));
}

void api::cuGraphAddMemAllocNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                 size_t count, CUDA_MEM_ALLOC_NODE_PARAMS *stated) {
    Insertion(node, graph, after, count).add(allocation_node(required(stated)));
}

void api::cuGraphAddMemFreeNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                size_t count, CUdeviceptr address) {
    Insertion(node, graph, after, count).add(free_node(address));
}

void api::cuGraphAddHostNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                             size_t count, const CUDA_HOST_NODE_PARAMS *call) {
    Insertion(node, graph, after, count).add(host_call(required(call).fn, required(call).userData));
}

void api::cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call) {
    replace_work(node, host_call(required(call).fn, required(call).userData));
}

void api::cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                  size_t count, const CUDA_KERNEL_NODE_PARAMS *launch) {
    Insertion(node, graph, after, count).add(checked_launch(required(launch)));
}

void api::cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *launch) {
    required(launch) = launch_parameters(*node_of_type(node, CU_GRAPH_NODE_TYPE_KERNEL)->work);
}

void api::cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch) {
    replace_work(node, checked_launch(required(launch)));
}

void api::cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS *call) {
    const auto &work = work_of<HostCall>(node, CU_GRAPH_NODE_TYPE_HOST);
    required(call) = {work.function, work.data};
}

void api::cuGraphAddEventRecordNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                    size_t count, CUevent event) {
    Insertion(node, graph, after, count).add(event_node(CU_GRAPH_NODE_TYPE_EVENT_RECORD, event));
}

void api::cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent *event) {
    required(event) = work_of<EventWork>(node, CU_GRAPH_NODE_TYPE_EVENT_RECORD).event;
}

void api::cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event) {
    replace_work(node, event_node(CU_GRAPH_NODE_TYPE_EVENT_RECORD, event));
}

void api::cuGraphAddEventWaitNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                  size_t count, CUevent event) {
    Insertion(node, graph, after, count).add(event_node(CU_GRAPH_NODE_TYPE_WAIT_EVENT, event));
}

void api::cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent *event) {
    required(event) = work_of<EventWork>(node, CU_GRAPH_NODE_TYPE_WAIT_EVENT).event;
}

void api::cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event) {
    replace_work(node, event_node(CU_GRAPH_NODE_TYPE_WAIT_EVENT, event));
}

} // namespace mock
