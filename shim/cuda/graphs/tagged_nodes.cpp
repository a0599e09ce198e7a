// The calls that take any kind of node, in a tagged union; and conditional nodes, which only they
// can add.
#include "calls/api.hpp"
#include "graphs/memory_nodes.hpp"
#include "graphs/nodes.hpp"
#include "kernels/launch.hpp"
#include "streams/event.hpp"

namespace mock {

#if CUDA_VERSION >= 12040
namespace {

// Only GPU code can change a condition, so here it keeps its default, and the choice of a body is
// made when the node is added.
struct Conditional : Work {
    std::vector<CUgraph> bodies; // the program is given this list

    CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_CONDITIONAL; }
};

void add_conditional(Insertion &insertion, const Graph &graph,
                     CUDA_CONDITIONAL_NODE_PARAMS &stated) {
    enum { if_node, while_node, switch_node }; // Toolkits before 12.8 lack the last
    const auto condition = graph.conditions.find(stated.handle);
    if (condition == graph.conditions.end())
        invalid("the condition was not created for this graph");
    const int type = stated.type;
    const unsigned most = type == if_node ? 2 : type == while_node ? 1 : UINT16_MAX;
    if (type > switch_node || stated.size == 0 || stated.size > most)
        invalid("a conditional node of type %d cannot have %u bodies", type, stated.size);
    const unsigned value = condition->second;
    if (type == while_node && value != 0)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock runs no GPU code, so this loop would not end");

    const auto work = std::make_shared<Conditional>();
    const auto node = insertion.add(work);
    for (unsigned i = 0; i < stated.size; ++i)
        work->bodies.push_back(handle_of(*adopt(*node, create_graph())));
    const unsigned chosen = type == switch_node ? value : value == 0 ? 1 : 0;
    if (chosen < stated.size)
        node->child = node->bodies[chosen];
    stated.phGraph_out = work->bodies.data();
}

// The kinds whose parameters can be set again.
shared_ptr<Work> replaceable_work(const CUgraphNodeParams &stated) {
    switch (stated.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: {
        const auto &k = stated.kernel;
        return checked_launch({k.func, k.gridDimX, k.gridDimY, k.gridDimZ, k.blockDimX, k.blockDimY,
                               k.blockDimZ, k.sharedMemBytes, k.kernelParams, k.extra, k.kern,
                               k.ctx});
    }
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        return node_copy(&stated.memcpy.copyParams, stated.memcpy.copyCtx);
    case CU_GRAPH_NODE_TYPE_MEMSET: {
        const auto &m = stated.memset;
        const CUDA_MEMSET_NODE_PARAMS fill{m.dst,         m.pitch, m.value,
                                           m.elementSize, m.width, m.height};
        return node_fill(&fill, m.ctx);
    }
    case CU_GRAPH_NODE_TYPE_HOST:
        return host_call(stated.host.fn, stated.host.userData);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
        return event_node(stated.type, stated.eventRecord.event);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
        return event_node(stated.type, stated.eventWait.event);
    case CU_GRAPH_NODE_TYPE_EMPTY:
        return std::make_shared<Work>();
    default:
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock cannot do this with a node of type %d",
               stated.type);
    }
}

} // namespace

void api::cuGraphConditionalHandleCreate(CUgraphConditionalHandle *handle, CUgraph graph,
                                         CUcontext context, unsigned value, unsigned flags) {
    static CUgraphConditionalHandle last = 0;
    context_or_current(context);
    allow_flags(flags, CU_GRAPH_COND_ASSIGN_DEFAULT);
    required(handle) = ++last;
    find<Graph>(graph)->conditions[last] = flags != 0 ? value : 0;
}

void api::cuGraphAddNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                         CUgraphNodeParams *stated) {
    Insertion insertion(node, graph, after, count);
    switch (required(stated).type) {
    case CU_GRAPH_NODE_TYPE_GRAPH:
        return api::cuGraphAddChildGraphNode(node, graph, after, count, stated->graph.graph);
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
        return add_conditional(insertion, *find<Graph>(graph), stated->conditional);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: {
        auto &given = stated->alloc;
        CUDA_MEM_ALLOC_NODE_PARAMS wanted{given.poolProps, given.accessDescs, given.accessDescCount,
                                          given.bytesize, 0};
        insertion.add(allocation_node(wanted));
        given.dptr = wanted.dptr;
        break;
    }
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
        insertion.add(free_node(stated->free.dptr));
        break;
    default:
        insertion.add(replaceable_work(*stated));
    }
}

void api::cuGraphAddNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                            const CUgraphEdgeData *edge_data, size_t count,
                            CUgraphNodeParams *stated) {
    check_ordinary_edges(edge_data, count);
    api::cuGraphAddNode(node, graph, after, count, stated);
}

void api::cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams *stated) {
    replace_work(node, replaceable_work(required(stated)));
}

void api::cuGraphExecNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                   CUgraphNodeParams *stated) {
    if (required(stated).type == CU_GRAPH_NODE_TYPE_GRAPH)
        return api::cuGraphExecChildGraphNodeSetParams(executable, node, stated->graph.graph);
    replace_work(executable, node, replaceable_work(*stated));
}
#endif

} // namespace mock
