#include "graphs/graph.hpp"

#include "calls/api.hpp"

#include <set>

namespace mock {
namespace {

void forbid_memory_nodes(const Graph &graph, const char *action) {
    for (const auto &node : graph.nodes)
        if (node->type() == CU_GRAPH_NODE_TYPE_MEM_ALLOC ||
            node->type() == CU_GRAPH_NODE_TYPE_MEM_FREE)
            refuse(CUDA_ERROR_NOT_SUPPORTED, "a graph that allocates or frees cannot %s", action);
}

void destroy_node(Node &node) {
    for (const auto &body : node.bodies)
        destroy_graph(*body);
    withdraw(node.handle);
}

void list_nodes(CUgraph graph, bool roots_only, CUgraphNode *list, size_t *count) {
    std::vector<CUgraphNode> found;
    for (const auto &node : find<Graph>(graph)->nodes)
        if (!roots_only || node->dependencies.empty())
            found.push_back(handle_of(*node));
    write_nodes(found, list, count);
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

shared_ptr<Graph> clone(const Graph &original) {
    forbid_memory_nodes(original, "be cloned, or be a child");
    if (!original.conditions.empty())
        refuse(CUDA_ERROR_NOT_SUPPORTED, "a graph with conditions cannot be cloned, or be a child");
    auto graph = create_graph();
    graph->shares = original.shares;
    std::map<CUgraphNode, CUgraphNode> clone_of;
    for (const auto &node : original.nodes) {
        const auto made = add_node(*graph, node->dependencies, node->work);
        made->cloned_from = handle_of(*node);
        if (node->child)
            made->child = adopt(*made, clone(*node->child));
        clone_of[made->cloned_from] = handle_of(*made);
    }
    for (const auto &made : graph->nodes)
        for (CUgraphNode &dependency : made->dependencies)
            dependency = clone_of[dependency];
    return graph;
}

shared_ptr<Node> node_in(const Graph &graph, CUgraphNode handle) {
    auto node = find<Node>(handle);
    if (node->graph != &graph)
        invalid("node %#lx belongs to another graph", node->handle);
    return node;
}

void write_nodes(const std::vector<CUgraphNode> &nodes, CUgraphNode *list, size_t *count) {
    const size_t capacity = list ? required(count) : 0;
    for (size_t i = 0; i < capacity; ++i)
        list[i] = i < nodes.size() ? nodes[i] : nullptr;
    required(count) = list ? std::min(nodes.size(), capacity) : nodes.size();
}

std::vector<CUgraphNode> checked_nodes(const Graph &graph, const CUgraphNode *list, size_t count) {
    std::set<CUgraphNode> seen;
    for (size_t i = 0; i < count; ++i)
        if (!seen.insert(handle_of(*node_in(graph, (&required(list))[i]))).second)
            invalid("dependency %zu repeats an earlier one", i);
    return {list, list + count};
}

shared_ptr<Graph> adopt(Node &node, shared_ptr<Graph> graph) {
    graph->borrowed = true;
    graph->tally = {};
    node.bodies.push_back(graph);
    return graph;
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
    forbid_memory_nodes(*node->graph, "lose a node");
    std::erase(node->graph->nodes, node);
    for (const auto &other : node->graph->nodes)
        std::erase(other->dependencies, handle);
    destroy_node(*node);
}

} // namespace mock
