// What the kinds of graph node hold, checked, and how a node gets into its graph. Call these with
// the mock's lock held.
#pragma once

#include "graphs/graph.hpp"

namespace mock {

// A NULL context is the current one.
shared_ptr<Work> node_copy(const CUDA_MEMCPY3D *stated, CUcontext context);
shared_ptr<Work> node_fill(const CUDA_MEMSET_NODE_PARAMS *stated, CUcontext context);

// The node must have the work's type.
void replace_work(CUgraphNode node, shared_ptr<const Work> work);
// The same, in an executable graph that was made from the node's graph.
void replace_work(CUgraphExec handle, CUgraphNode node, const shared_ptr<const Work> &work);

// The arguments that every cuGraphAdd...Node starts with, checked.
class Insertion {
public:
    Insertion(CUgraphNode *handle, CUgraph graph, const CUgraphNode *dependencies, size_t count)
        : handle_(required(handle)), graph_(find<Graph>(graph)),
          dependencies_(checked_nodes(*graph_, dependencies, count)) {}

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

} // namespace mock
