#include "backends/cuda/exec/graph.hpp"

#include "backends/cuda/exec/compiled_plan.hpp"
#include "backends/cuda/exec/run.hpp"

#include <tuple>

// The node is a child graph that holds one more child graph for each context. Those are made by
// capturing a run, and can be swapped in place, which the driver allows for no node's own graph.
namespace pitchcopy::cuda {
namespace {

// Records what `queue(stream)` puts on a private stream of the context.
template <class Queue>
Graph capture(Context &context, Context *current, Queue queue) {
    const Driver &driver = cu();
    driver.cuStreamEndCapture.require();
    driver.cuGraphDestroy.require();
    const ContextGuard guard(context, current);
    const Stream stream = make_stream();
    driver.cuStreamBeginCapture_v2(stream.get(), CU_STREAM_CAPTURE_MODE_RELAXED);
    pc_error error{};
    const pc_status status = guarded(&error, [&] { queue(stream.get()); });
    CUgraph recorded = nullptr;
    const CUresult result = driver.cuStreamEndCapture.attempt(stream.get(), &recorded);
    Graph graph(recorded);
    if (status != PC_OK)
        throw Failure{error};
    driver.cuStreamEndCapture.check(result);
    return graph;
}

// A job that is rewritten has parts that must follow one another, so all of it is captured on one
// stream, as if the caller had done that.
Graph capture_whole(const pc_job &job, const ContextSelection &selection) {
    Context &context = *selection.contexts_for(*job.transfers).front();
    return capture(context, selection.current(), [&](CUstream stream) {
        pc_options options = selection.options();
        options.stream = reinterpret_cast<pc_stream>(stream);
        pc_job on_stream = job;
        on_stream.options = &options;
        on_stream.compiled = nullptr;
        run(on_stream);
    });
}

std::vector<Graph> record(const pc_job &job) {
    pc_options options = *job.options;
    options.flags |= PC_FLAG_ASYNC;
    const ContextSelection selection(options, Purpose::graph_node);
    std::optional<CompiledPlan> one_off;
    const CompiledPlan *plan = overlaps(job) ? nullptr : &plan_for(job, selection, one_off);
    std::vector<Graph> graphs;
    if (plan == nullptr || plan->rewrite().kind != gpu::RewriteKind::none) {
        graphs.push_back(capture_whole(job, selection));
        return graphs;
    }
    plan->check_limits();
    for (const ContextPlan &part : plan->parts()) {
        graphs.push_back(capture(part.context(), selection.current(), [&](CUstream stream) {
            part.run({part.context(), stream, true});
        }));
    }
    return graphs;
}

CUgraphNode add_child(CUgraph parent, CUgraph child, std::span<const CUgraphNode> after = {}) {
    CUgraphNode node = nullptr;
    const CUresult result =
        cu().cuGraphAddChildGraphNode.attempt(&node, parent, after.data(), after.size(), child);
    if (result == CUDA_ERROR_INVALID_VALUE)
        fail(PC_ERR_INVALID_VALUE,
             "the driver refuses the graph, or a dependency that is not in it");
    cu().cuGraphAddChildGraphNode.check(result);
    return node;
}

Graph wrap(const std::vector<Graph> &parts) {
    Graph wrapper = make_graph();
    for (const Graph &part : parts)
        add_child(wrapper.get(), part.get());
    return wrapper;
}

CUgraph wrapper_of(CUgraphNode node) {
    CUgraphNodeType type{};
    cu().cuGraphNodeGetType(node, &type);
    if (type != CU_GRAPH_NODE_TYPE_GRAPH)
        fail(PC_ERR_INVALID_VALUE, "node (of type %d) was not made by pc_graph_add", int{type});
    CUgraph wrapper = nullptr;
    cu().cuGraphChildGraphNodeGetGraph(node, &wrapper);
    return wrapper;
}

void replace_in_graph(CUgraph wrapper, const std::vector<Graph> &parts) {
    cu().cuGraphDestroyNode.require();
    const std::vector<CUgraphNode> old = nodes_of(wrapper);
    std::vector<GraphNode> added;
    added.reserve(parts.size());
    for (const Graph &part : parts)
        added.emplace_back(add_child(wrapper, part.get()));
    for (CUgraphNode node : old)
        cu().cuGraphDestroyNode(node);
    for (GraphNode &node : added)
        std::ignore = node.release();
}

void update(CUgraphExec exec, CUgraphNode node, CUgraph wrapper) {
    const auto &set = cu().cuGraphExecChildGraphNodeSetParams;
    const CUresult result = set.attempt(exec, node, wrapper);
    if (result == CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE || result == CUDA_ERROR_INVALID_VALUE) {
        Failure thrown = failure(
            PC_ERR_NOT_SUPPORTED,
            "the driver cannot make this change to an instantiated graph, where only kernel copies "
            "(device and pinned memory, one context) change freely: set the node with a NULL exec, "
            "and instantiate again");
        thrown.error.driver_code = result;
        fail(thrown);
    }
    set.check(result);
}

// The driver does not promise that a refused update of several nodes changed none of them.
void rehearse(CUgraph old_wrapper, CUgraph wrapper) {
    cu().cuGraphExecDestroy.require();
    Context *current = current_context();
    const ContextGuard guard(current != nullptr ? *current : primary_context(0), current);
    const Graph scratch = make_graph();
    CUgraphNode node = add_child(scratch.get(), old_wrapper);
    CUgraphExec handle = nullptr;
    cu().cuGraphInstantiateWithFlags(&handle, scratch.get(), 0);
    const GraphExec exec(handle);
    update(exec.get(), node, wrapper);
}

} // namespace

pc_graph_node add_node(pc_graph graph, std::span<const pc_graph_node> dependencies,
                       const pc_job &job) {
    require_symbols(transfers_of(job));
    const CaptureModeGuard relaxed;
    return add_child(graph, wrap(record(job)).get(), dependencies);
}

void set_node(pc_graph_exec exec, pc_graph_node node, const pc_job &job) {
    require_symbols(transfers_of(job));
    const CaptureModeGuard relaxed;
    CUgraph old_wrapper = wrapper_of(node);
    const std::vector<Graph> parts = record(job);
    if (exec == nullptr)
        return replace_in_graph(old_wrapper, parts);
    const Graph wrapper = wrap(parts);
    if (parts.size() > 1 || nodes_of(parts.front().get()).size() > 1)
        rehearse(old_wrapper, wrapper.get());
    update(exec, node, wrapper.get());
}

} // namespace pitchcopy::cuda
