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
    shared_ptr<const Work> work; // a node has work or a child
    shared_ptr<Graph> child;
    CUgraphNode cloned_from = nullptr;

    CUgraphNodeType type() const { return child ? CU_GRAPH_NODE_TYPE_GRAPH : work->type(); }
};

struct Graph : Object {
    using Handle = CUgraph;
    static constexpr const char *noun = "graph";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_VALUE;

    std::vector<shared_ptr<Node>> nodes; // in the order of their creation
    Shares shares;
    bool borrowed = false; // a parent node or a capture owns it, so the program cannot destroy it
};

shared_ptr<Graph> create_graph();
void destroy_graph(Graph &graph);

shared_ptr<Node> add_node(Graph &graph, std::vector<CUgraphNode> dependencies,
                          shared_ptr<const Work> work);
shared_ptr<Node> node_of_type(CUgraphNode handle, CUgraphNodeType type);

// What a copy node may hold. A NULL context is the current one.
shared_ptr<Work> node_copy(const CUDA_MEMCPY3D *stated, CUcontext context);

} // namespace mock
