#include "graph.hpp"

#include <memory>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "pieces.hpp"

namespace pitchcopy::hip {
namespace {

// HIP 5.2 applies the new child graph to the whole executable graph, and earlier versions report
// success without doing anything.
constexpr int first_version_that_updates = version(5, 7);

using Nodes = std::vector<hipGraphNode_t>;

struct GraphDeleter {
    void operator()(hipGraph_t graph) const { undo(runtime().hipGraphDestroy, graph); }
};
using Graph = std::unique_ptr<ihipGraph, GraphDeleter>;

// HIP vets an update against the node as it is now, not as it was instantiated, and then writes
// past the end of a shorter chain. So a node whose chain has ever changed takes no such update.
struct Reshaped {
    std::mutex mutex;
    std::unordered_set<hipGraphNode_t> nodes;
};

Reshaped &reshaped() {
    static auto *const instance = new Reshaped;
    return *instance;
}

void set_reshaped(hipGraphNode_t node, bool value) {
    const std::lock_guard lock(reshaped().mutex);
    if (value)
        reshaped().nodes.insert(node);
    else
        reshaped().nodes.erase(node);
}

bool is_reshaped(hipGraphNode_t node) {
    const std::lock_guard lock(reshaped().mutex);
    return reshaped().nodes.contains(node);
}

Nodes nodes_of(hipGraph_t graph) {
    size_t count = 0;
    PC_HIP_CALL(hipGraphGetNodes, graph, nullptr, &count);
    Nodes nodes(count);
    if (count > 0)
        PC_HIP_CALL(hipGraphGetNodes, graph, nodes.data(), &count);
    return nodes;
}

// As HIP has numbered them since 5.3. Before that, each was one more.
enum class NodeType { child_graph = 4, empty = 5 };

bool has_type(hipGraphNode_t node, NodeType wanted) {
    hipGraphNodeType type{};
    PC_HIP_CALL(hipGraphNodeGetType, node, &type);
    const int shift = runtime_version() < version(5, 3) ? 1 : 0;
    return static_cast<int>(type) == static_cast<int>(wanted) + shift;
}

size_t count_copies(const Nodes &chain) {
    return chain.empty() || has_type(chain.front(), NodeType::empty) ? 0 : chain.size();
}

// Adds all of the job or, on failure, nothing. HIP cannot launch a child graph with no node, and
// makes only its first branch wait for the parent's dependencies.
Nodes add_chain(hipGraph_t graph, const pc_job &job) {
    Nodes chain;
    chain.reserve(check_recordable(job) + 1);
    hipGraphNode_t node = nullptr;
    try {
        for (uint64_t i = 0; i < job.count; ++i)
            for_each_piece(*pc_job_transfer(&job, i), [&](const hipMemcpy3DParms &piece) {
                PC_HIP_CALL(hipGraphAddMemcpyNode, &node, graph,
                            chain.empty() ? nullptr : &chain.back(), chain.empty() ? 0 : 1, &piece);
                chain.push_back(node);
            });
    } catch (...) {
        for (hipGraphNode_t added : chain)
            undo(runtime().hipGraphDestroyNode, added);
        throw;
    }
    if (chain.empty()) {
        PC_HIP_CALL(hipGraphAddEmptyNode, &node, graph, nullptr, 0);
        chain.push_back(node);
    }
    return chain;
}

Graph new_graph() {
    hipGraph_t graph = nullptr;
    PC_HIP_CALL(hipGraphCreate, &graph, 0);
    return Graph(graph);
}

void update_executable(hipGraphExec_t exec, hipGraphNode_t node, size_t copies, const pc_job &job) {
    if (const int number = runtime_version(); number < first_version_that_updates)
        fail(PC_ERR_NOT_SUPPORTED, 0,
             "updating an instantiated graph needs HIP 5.7, and this is %s; set the node in its "
             "graph and instantiate that again",
             version_text(number).c_str());
    if (is_reshaped(node))
        fail(PC_ERR_NOT_SUPPORTED, 0,
             "HIP cannot update an instantiated node whose number of copies has been changed");

    const Graph replacement = new_graph();
    const size_t needed = count_copies(add_chain(replacement.get(), job));
    if (needed != copies)
        fail(PC_ERR_NOT_SUPPORTED, 0,
             "HIP cannot update an instantiated node of %zu driver copies to one of %zu", copies,
             needed);
    PC_HIP_CALL(hipGraphExecChildGraphNodeSetParams, exec, node, replacement.get());
}

} // namespace

void graph_add(pc_graph_node *node, pc_graph graph, const pc_graph_node *dependencies, size_t count,
               const pc_job *job) {
    Nodes after(count);
    for (size_t i = 0; i < count; ++i)
        after[i] = reinterpret_cast<hipGraphNode_t>(dependencies[i]);
    const Graph child = new_graph();
    add_chain(child.get(), *job);
    hipGraphNode_t added = nullptr;
    PC_HIP_CALL(hipGraphAddChildGraphNode, &added, reinterpret_cast<hipGraph_t>(graph),
                after.data(), count, child.get());
    set_reshaped(added, false);
    *node = reinterpret_cast<pc_graph_node>(added);
}

void graph_set(pc_graph_exec exec, pc_graph_node node, const pc_job *job) {
    auto *const parent = reinterpret_cast<hipGraphNode_t>(node);
    // HIP 5.2 would take any node for a child graph.
    if (!has_type(parent, NodeType::child_graph))
        fail(PC_ERR_INVALID_VALUE, 0, "node %p is not from pc_graph_add",
             static_cast<void *>(node));
    hipGraph_t child = nullptr;
    PC_HIP_CALL(hipGraphChildGraphNodeGetGraph, parent, &child);
    const Nodes before = nodes_of(child);
    const size_t copies = count_copies(before);
    if (exec)
        return update_executable(reinterpret_cast<hipGraphExec_t>(exec), parent, copies, *job);

    if (count_copies(add_chain(child, *job)) != copies)
        set_reshaped(parent, true);
    for (hipGraphNode_t old : before)
        PC_HIP_CALL(hipGraphDestroyNode, old);
}

} // namespace pitchcopy::hip
