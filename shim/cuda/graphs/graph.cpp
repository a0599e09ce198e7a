#include "graphs/graph.hpp"

#include "calls/api.hpp"
#include "memory/copy.hpp"
#include "memory/fill.hpp"
#include "streams/kernel.hpp"

#include <set>

namespace mock {
namespace {

void make_child(Node &node, shared_ptr<Graph> child) {
    child->borrowed = true;
    child->tally = {};
    node.child = std::move(child);
}

shared_ptr<Graph> clone(const Graph &original) {
    auto graph = create_graph();
    graph->shares = original.shares;
    std::map<CUgraphNode, CUgraphNode> twin_of;
    for (const auto &node : original.nodes) {
        const auto twin = add_node(*graph, node->dependencies, node->work);
        twin->cloned_from = handle_of(*node);
        if (node->child)
            make_child(*twin, clone(*node->child));
        twin_of[twin->cloned_from] = handle_of(*twin);
    }
    for (const auto &twin : graph->nodes)
        for (CUgraphNode &dependency : twin->dependencies)
            dependency = twin_of[dependency];
    return graph;
}

void destroy_node(Node &node) {
    if (node.child)
        destroy_graph(*node.child);
    withdraw(node.handle);
}

shared_ptr<Node> node_in(const Graph &graph, CUgraphNode handle) {
    auto node = find<Node>(handle);
    if (node->graph != &graph)
        invalid("node %#lx belongs to another graph", node->handle);
    return node;
}

// The arguments that every cuGraphAdd...Node starts with, checked.
class Insertion {
public:
    Insertion(CUgraphNode *handle, CUgraph graph, const CUgraphNode *dependencies, size_t count)
        : handle_(required(handle)), graph_(find<Graph>(graph)) {
        std::set<CUgraphNode> seen;
        for (size_t i = 0; i < count; ++i) {
            CUgraphNode dependency = (&required(dependencies))[i];
            node_in(*graph_, dependency);
            if (!seen.insert(dependency).second)
                invalid("dependency %zu repeats an earlier one", i);
            dependencies_.push_back(dependency);
        }
    }

    shared_ptr<Node> add(shared_ptr<const Work> work) {
        auto node = add_node(*graph_, dependencies_, std::move(work));
        handle_ = handle_of(*node);
        return node;
    }

private:
    CUgraphNode &handle_;
    shared_ptr<Graph> graph_;
    std::vector<CUgraphNode> dependencies_;
};

void list_nodes(CUgraph graph, bool roots_only, CUgraphNode *list, size_t *count) {
    const size_t capacity = list ? required(count) : 0;
    size_t found = 0;
    for (const auto &node : find<Graph>(graph)->nodes)
        if ((!roots_only || node->dependencies.empty()) && found++ < capacity)
            list[found - 1] = handle_of(*node);
    for (size_t i = found; i < capacity; ++i)
        list[i] = nullptr;
    required(count) = list ? std::min(found, capacity) : found;
}

} // namespace

shared_ptr<Graph> create_graph() {
    auto graph = create<Graph>();
    graph->tally = Tally(PC_MOCK_GRAPHS);
    return graph;
}

void destroy_graph(Graph &graph) {
    for (const auto &node : graph.nodes)
        destroy_node(*node);
    graph.nodes.clear();
    graph.shares.clear();
    withdraw(graph.handle);
}

shared_ptr<Node> add_node(Graph &graph, std::vector<CUgraphNode> dependencies,
                          shared_ptr<const Work> work) {
    auto node = create<Node>();
    node->graph = &graph;
    node->dependencies = std::move(dependencies);
    node->work = std::move(work);
    graph.nodes.push_back(node);
    return node;
}

shared_ptr<Node> node_of_type(CUgraphNode handle, CUgraphNodeType type) {
    auto node = find<Node>(handle);
    if (node->type() != type)
        invalid("the node has type %d, not %d", node->type(), type);
    return node;
}

shared_ptr<Work> node_copy(const CUDA_MEMCPY3D *stated, CUcontext context) {
    auto copy = checked_copy(required(stated), *context_or_current(context));
    if (!copy)
        invalid("a copy node cannot be empty");
    return copy;
}

void api::cuGraphCreate(CUgraph *handle, unsigned flags) {
    allow_flags(flags, 0);
    required(handle);
    *handle = handle_of(*create_graph());
}

void api::cuGraphDestroy(CUgraph handle) {
    const auto graph = find<Graph>(handle);
    if (graph->borrowed)
        invalid("the graph belongs to a child graph node or to a capture in progress");
    destroy_graph(*graph);
}

void api::cuGraphClone(CUgraph *handle, CUgraph original) {
    required(handle);
    *handle = handle_of(*clone(*find<Graph>(original)));
}

void api::cuGraphNodeFindInClone(CUgraphNode *handle, CUgraphNode original, CUgraph graph) {
    find<Node>(original);
    for (const auto &node : find<Graph>(graph)->nodes)
        if (node->cloned_from == original) {
            required(handle) = handle_of(*node);
            return;
        }
    invalid("the graph has no clone of that node");
}

void api::cuGraphGetNodes(CUgraph graph, CUgraphNode *list, size_t *count) {
    list_nodes(graph, false, list, count);
}

void api::cuGraphGetRootNodes(CUgraph graph, CUgraphNode *list, size_t *count) {
    list_nodes(graph, true, list, count);
}

void api::cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type) {
    required(type) = find<Node>(node)->type();
}

void api::cuGraphDestroyNode(CUgraphNode handle) {
    const auto node = find<Node>(handle);
    std::erase(node->graph->nodes, node);
    for (const auto &other : node->graph->nodes)
        std::erase(other->dependencies, handle);
    destroy_node(*node);
}

void api::cuGraphAddDependencies(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to,
                                 size_t count) {
    const auto graph = find<Graph>(handle);
    std::set<std::pair<CUgraphNode, CUgraphNode>> edges;
    for (size_t i = 0; i < count; ++i) {
        node_in(*graph, (&required(from))[i]);
        bool refused = !edges.emplace(from[i], (&required(to))[i]).second || from[i] == to[i];
        for (CUgraphNode dependency : node_in(*graph, to[i])->dependencies)
            refused |= dependency == from[i];
        if (refused)
            invalid("edge %zu exists already, or joins a node to itself", i);
    }
    for (size_t i = 0; i < count; ++i)
        find<Node>(to[i])->dependencies.push_back(from[i]);
}

void api::cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                    const CUgraphEdgeData_st *edge_data, size_t count) {
    if (edge_data)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model edge data");
    api::cuGraphAddDependencies(graph, from, to, count);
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
    make_child(*insertion.add(nullptr), std::move(copy));
}

void api::cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph *graph) {
    required(graph) = handle_of(*node_of_type(node, CU_GRAPH_NODE_TYPE_GRAPH)->child);
}

void api::cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                               size_t count, const CUDA_MEMCPY3D *copy, CUcontext context) {
    Insertion(node, graph, after, count).add(node_copy(copy, context));
}

void api::cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D *copy) {
    required(copy) =
        static_cast<const Copy &>(*node_of_type(node, CU_GRAPH_NODE_TYPE_MEMCPY)->work).stated;
}

void api::cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D *copy) {
    node_of_type(node, CU_GRAPH_NODE_TYPE_MEMCPY)->work = node_copy(copy, nullptr);
}

void api::cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                               size_t count, const CUDA_MEMSET_NODE_PARAMS *stated,
                               CUcontext context) {
    const auto fill = checked_fill(required(stated), *context_or_current(context));
    if (!fill)
        invalid("a fill node cannot be empty");
    Insertion(node, graph, after, count).add(fill);
}

void api::cuGraphAddHostNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                             size_t count, const CUDA_HOST_NODE_PARAMS *call) {
    Insertion(node, graph, after, count).add(host_call(required(call).fn, required(call).userData));
}

void api::cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS *call) {
    node_of_type(node, CU_GRAPH_NODE_TYPE_HOST)->work =
        host_call(required(call).fn, required(call).userData);
}

void api::cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                  size_t count, const CUDA_KERNEL_NODE_PARAMS *launch) {
    Insertion(node, graph, after, count).add(checked_launch(required(launch)));
}

void api::cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *launch) {
    required(launch) = launch_parameters(*node_of_type(node, CU_GRAPH_NODE_TYPE_KERNEL)->work);
}

void api::cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch) {
    node_of_type(node, CU_GRAPH_NODE_TYPE_KERNEL)->work = checked_launch(required(launch));
}

} // namespace mock
