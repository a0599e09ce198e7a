// Graphs of copy, empty and child nodes. Where HIP 5 would crash, the face gives hipErrorUnknown.
#include <algorithm>

#include "state.hpp"

struct ihipGraph {
    std::vector<hipGraphNode_t> nodes; // each after its dependencies
};

struct hipGraphNode {
    hipGraphNodeType type;
    hipMemcpy3DParms copy{};
    hipGraph_t child = nullptr;
    hipGraph_t owner = nullptr;
    std::vector<hipGraphNode_t> dependencies{};
};

namespace hip_mock {

// A top-level node as it was instantiated.
struct Step {
    hipGraphNode_t source;
    std::vector<hipMemcpy3DParms> copies;
};

} // namespace hip_mock

struct hipGraphExec {
    std::vector<hip_mock::Step> steps;
};

namespace hip_mock {
namespace {

using Graphs = Handles<ihipGraph>;
using Nodes = Handles<hipGraphNode>;
using Executables = Handles<hipGraphExec>;

hipGraphNode_t add_node(hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count,
                        hipGraphNode node) {
    Graphs::get(graph);
    node.owner = graph;
    node.dependencies.assign(dependencies, dependencies + count);
    for (hipGraphNode_t dependency : node.dependencies)
        require(Nodes::get(dependency).owner == graph);
    return graph->nodes.emplace_back(Nodes::add(node));
}

hipGraph_t clone(hipGraph_t original) {
    hipGraph_t graph = create_graph();
    std::map<hipGraphNode_t, hipGraphNode_t> twins;
    for (hipGraphNode_t node : original->nodes) {
        std::vector<hipGraphNode_t> after = node->dependencies;
        for (hipGraphNode_t &dependency : after)
            dependency = twins[dependency];
        twins[node] =
            add_node(graph, after.data(), after.size(),
                     {node->type, node->copy, node->child ? clone(node->child) : nullptr});
    }
    return graph;
}

void destroy(hipGraph_t graph) {
    for (hipGraphNode_t node : Graphs::get(graph).nodes) {
        if (node->child)
            destroy(node->child);
        Nodes::remove(node);
    }
    Graphs::remove(graph);
}

// Of the orders that the edges allow, one far from that of insertion, so a missing edge shows.
std::vector<hipGraphNode_t> run_order(hipGraph_t graph) {
    std::map<hipGraphNode_t, size_t> level;
    for (hipGraphNode_t node : graph->nodes)
        for (hipGraphNode_t dependency : node->dependencies)
            level[node] = std::max(level[node], level[dependency] + 1);
    std::multimap<size_t, hipGraphNode_t> sorted;
    for (auto node = graph->nodes.rbegin(); node != graph->nodes.rend(); ++node)
        sorted.emplace(level[*node], *node);
    std::vector<hipGraphNode_t> order;
    order.reserve(sorted.size());
    for (const auto &each : sorted)
        order.push_back(each.second);
    return order;
}

std::vector<hipMemcpy3DParms> copies_of(const hipGraphNode &node) {
    if (node.type == hipGraphNodeTypeMemcpy)
        return {node.copy};
    std::vector<hipMemcpy3DParms> copies;
    if (node.child) {
        require(!node.child->nodes.empty(), hipErrorUnknown);
        for (hipGraphNode_t inner : run_order(node.child))
            for (const hipMemcpy3DParms &copy : copies_of(*inner))
                copies.push_back(copy);
    }
    return copies;
}

} // namespace

hipGraph_t create_graph() {
    return Graphs::add({});
}

void append_copy(hipGraph_t graph, const hipMemcpy3DParms &copy) {
    const bool first = graph->nodes.empty();
    add_node(graph, first ? nullptr : &graph->nodes.back(), !first, {hipGraphNodeTypeMemcpy, copy});
}

size_t count_graphs_and_nodes() {
    return Graphs::all().size() + Nodes::all().size() + Executables::all().size();
}

} // namespace hip_mock

using namespace hip_mock;

hipError_t hipGraphCreate(hipGraph_t *pGraph, unsigned) {
    return api(__func__, [&] { *pGraph = create_graph(); });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
    return api(__func__, [&] { destroy(graph); });
}

hipError_t hipGraphAddEmptyNode(hipGraphNode_t *pGraphNode, hipGraph_t graph,
                                const hipGraphNode_t *pDependencies, size_t numDependencies) {
    return api(__func__, [&] {
        *pGraphNode = add_node(graph, pDependencies, numDependencies, {hipGraphNodeTypeEmpty});
    });
}

// As in HIP, the copy is not checked until the launch.
hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *pGraphNode, hipGraph_t graph,
                                 const hipGraphNode_t *pDependencies, size_t numDependencies,
                                 const hipMemcpy3DParms *pCopyParams) {
    return api(__func__, [&] {
        *pGraphNode =
            add_node(graph, pDependencies, numDependencies, {hipGraphNodeTypeMemcpy, *pCopyParams});
    });
}

hipError_t hipGraphAddChildGraphNode(hipGraphNode_t *pGraphNode, hipGraph_t graph,
                                     const hipGraphNode_t *pDependencies, size_t numDependencies,
                                     hipGraph_t childGraph) {
    return api(__func__, [&] {
        Graphs::get(childGraph);
        *pGraphNode = add_node(graph, pDependencies, numDependencies, {hipGraphNodeTypeGraph});
        (*pGraphNode)->child = clone(childGraph);
    });
}

hipError_t hipGraphDestroyNode(hipGraphNode_t node) {
    return api(__func__, [&] {
        hipGraph_t graph = Nodes::get(node).owner;
        std::erase(graph->nodes, node);
        for (hipGraphNode_t other : graph->nodes)
            std::erase(other->dependencies, node);
        if (node->child)
            destroy(node->child);
        Nodes::remove(node);
    });
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *numNodes) {
    return api(__func__, [&] {
        const size_t count = Graphs::get(graph).nodes.size();
        *numNodes = nodes ? std::min(*numNodes, count) : count;
        if (nodes)
            std::copy_n(graph->nodes.begin(), *numNodes, nodes);
    });
}

// HIP 5.3 numbered the types from 0, where 5.2 had from 1.
hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType *pType) {
    return api(__func__, [&] {
        const int from_zero = Nodes::get(node).type - hipGraphNodeTypeKernel;
        *pType = static_cast<hipGraphNodeType>(from_zero + (is_at_least(5, 3) ? 0 : 1));
    });
}

hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t *pGraph) {
    return api(__func__, [&] {
        require(Nodes::get(node).child != nullptr, hipErrorUnknown);
        *pGraph = node->child;
    });
}

hipError_t hipGraphInstantiate(hipGraphExec_t *pGraphExec, hipGraph_t graph, hipGraphNode_t *,
                               char *, size_t) {
    return api(__func__, [&] {
        hipGraphExec exec;
        for (hipGraphNode_t node : run_order(&Graphs::get(graph)))
            exec.steps.push_back({node, copies_of(*node)});
        *pGraphExec = Executables::add(exec);
    });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t graphExec) {
    return api(__func__, [&] { Executables::remove(graphExec); });
}

hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t hGraphExec, hipGraphNode_t node,
                                               hipGraph_t childGraph) {
    return api(__func__, [&] {
        std::vector<Step> &steps = Executables::get(hGraphExec).steps;
        const auto step = std::find_if(steps.begin(), steps.end(),
                                       [&](const Step &each) { return each.source == node; });
        require(step != steps.end());
        // HIP 5.2 compares the child with the whole executable graph, which cannot match.
        require(is_at_least(5, 7), hipErrorGraphExecUpdateFailure);
        const auto copies = copies_of({hipGraphNodeTypeGraph, {}, &Graphs::get(childGraph)});
        require(copies.size() == step->copies.size(), hipErrorUnknown);
        step->copies = copies;
    });
}

hipError_t hipGraphLaunch(hipGraphExec_t graphExec, hipStream_t stream) {
    return api(__func__, [&] {
        for (const Step &step : Executables::get(graphExec).steps)
            for (const hipMemcpy3DParms &parameters : step.copies) {
                const CheckedCopy copy = check_copy(parameters);
                require(!copy.all_pageable, hipErrorUnknown);
                enqueue(stream, copy.work);
            }
    });
}
