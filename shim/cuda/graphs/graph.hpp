// Graphs and their nodes. A graph owns its nodes, and a node the graphs inside it. Call these with
// the mock's lock held.
#pragma once

#include "streams/work.hpp"

#include <map>

namespace mock {

struct Graph;

// The shares of user objects that a graph holds, by handle.
struct Share {
    shared_ptr<void> payload;
    uint64_t count = 0;
};
using Shares = std::map<CUuserObject, Share>;

struct Node : Object {
    using Handle = CUgraphNode;
    static constexpr const char *noun = "graph node";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_VALUE;

    Graph *graph = nullptr;
    std::vector<CUgraphNode> dependencies;
    shared_ptr<const Work> work;           // null for a child graph node
    std::vector<shared_ptr<Graph>> bodies; // the graphs that it owns
    shared_ptr<Graph> child;               // the one of them that runs, if any
    CUgraphNode cloned_from = nullptr;

    CUgraphNodeType type() const { return work ? work->type() : CU_GRAPH_NODE_TYPE_GRAPH; }
};

struct Graph : Object {
    using Handle = CUgraph;
    static constexpr const char *noun = "graph";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_VALUE;

    std::vector<shared_ptr<Node>> nodes; // in the order of their creation
    Shares shares;
    std::map<uint64_t, unsigned> conditions; // each conditional handle's value
    bool borrowed = false; // a parent node or a capture owns it, so the program cannot destroy it
};

shared_ptr<Graph> create_graph();
void destroy_graph(Graph &graph);

shared_ptr<Node> add_node(Graph &graph, std::vector<CUgraphNode> dependencies,
                          shared_ptr<const Work> work);
shared_ptr<Node> node_of_type(CUgraphNode handle, CUgraphNodeType type);

shared_ptr<Node> node_in(const Graph &graph, CUgraphNode handle);
shared_ptr<Graph> clone(const Graph &original);
// Makes the node the graph's owner, and returns the graph.
shared_ptr<Graph> adopt(Node &node, shared_ptr<Graph> graph);

// A program's list of distinct nodes of one graph.
std::vector<CUgraphNode> checked_nodes(const Graph &graph, const CUgraphNode *list, size_t count);
void check_ordinary_edges(const CUgraphEdgeData_st *edge_data, size_t count);
// Fills a program's list, or with no list gives the count.
void write_nodes(const std::vector<CUgraphNode> &nodes, CUgraphNode *list, size_t *count);

} // namespace mock
