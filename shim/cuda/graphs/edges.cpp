// The edges of a graph. Every one is an ordinary edge, whose data is all zero.
#include "calls/api.hpp"
#include "graphs/graph.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace mock {
namespace {

constexpr size_t edge_data_bytes = 8;

void clear_edge_data(CUgraphEdgeData_st *edge_data, size_t count) {
    if (edge_data)
        std::memset(static_cast<void *>(edge_data), 0, count * edge_data_bytes);
}

bool depends_on(const Node &node, CUgraphNode other) {
    return std::count(node.dependencies.begin(), node.dependencies.end(), other) != 0;
}

void check_edges(const Graph &graph, const CUgraphNode *from, const CUgraphNode *to, size_t count,
                 bool present) {
    std::set<std::pair<CUgraphNode, CUgraphNode>> edges;
    for (size_t i = 0; i < count; ++i) {
        node_in(graph, (&required(from))[i]);
        if (depends_on(*node_in(graph, (&required(to))[i]), from[i]) != present)
            invalid("edge %zu %s", i, present ? "does not exist" : "exists already");
        if (!edges.emplace(from[i], to[i]).second || from[i] == to[i])
            invalid("edge %zu repeats an earlier one, or joins a node to itself", i);
    }
}

} // namespace

void check_ordinary_edges(const CUgraphEdgeData_st *edge_data, size_t count) {
    const auto *bytes = reinterpret_cast<const char *>(edge_data);
    if (bytes &&
        std::any_of(bytes, bytes + count * edge_data_bytes, [](char byte) { return byte; }))
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model edge data");
}

void api::cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                 size_t count) {
    check_edges(*find<Graph>(graph), from, to, count, false);
    for (size_t i = 0; i < count; ++i)
        find<Node>(to[i])->dependencies.push_back(from[i]);
}

void api::cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                    const CUgraphEdgeData_st *edge_data, size_t count) {
    check_ordinary_edges(edge_data, count);
    api::cuGraphAddDependencies(graph, from, to, count);
}

void api::cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                    size_t count) {
    check_edges(*find<Graph>(graph), from, to, count, true);
    for (size_t i = 0; i < count; ++i)
        std::erase(find<Node>(to[i])->dependencies, from[i]);
}

void api::cuGraphRemoveDependencies_v2(CUgraph graph, const CUgraphNode *from,
                                       const CUgraphNode *to, const CUgraphEdgeData_st *edge_data,
                                       size_t count) {
    check_ordinary_edges(edge_data, count);
    api::cuGraphRemoveDependencies(graph, from, to, count);
}

void api::cuGraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count) {
    if (!from != !to)
        invalid("only one of the lists of edges is NULL");
    std::vector<CUgraphNode> tails;
    std::vector<CUgraphNode> heads;
    for (const auto &node : find<Graph>(graph)->nodes)
        for (CUgraphNode dependency : node->dependencies) {
            tails.push_back(dependency);
            heads.push_back(handle_of(*node));
        }
    size_t capacity = from ? required(count) : 0;
    write_nodes(tails, from, &capacity);
    write_nodes(heads, to, count);
}

void api::cuGraphGetEdges_v2(CUgraph graph, CUgraphNode *from, CUgraphNode *to,
                             CUgraphEdgeData_st *edge_data, size_t *count) {
    api::cuGraphGetEdges(graph, from, to, count);
    clear_edge_data(edge_data, from ? *count : 0);
}

void api::cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode *list, size_t *count) {
    write_nodes(find<Node>(node)->dependencies, list, count);
}

void api::cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode *list,
                                        CUgraphEdgeData_st *edge_data, size_t *count) {
    api::cuGraphNodeGetDependencies(node, list, count);
    clear_edge_data(edge_data, list ? *count : 0);
}

void api::cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode *list, size_t *count) {
    std::vector<CUgraphNode> dependents;
    for (const auto &other : find<Node>(node)->graph->nodes)
        if (depends_on(*other, node))
            dependents.push_back(handle_of(*other));
    write_nodes(dependents, list, count);
}

void api::cuGraphNodeGetDependentNodes_v2(CUgraphNode node, CUgraphNode *list,
                                          CUgraphEdgeData_st *edge_data, size_t *count) {
    api::cuGraphNodeGetDependentNodes(node, list, count);
    clear_edge_data(edge_data, list ? *count : 0);
}

} // namespace mock
