#include "calls/api.hpp"
#include "graphs/capture.hpp"
#include "graphs/memory_nodes.hpp"
#include "graphs/nodes.hpp"
#include "kernels/launch.hpp"
#include "streams/event.hpp"
#include "streams/queue.hpp"

namespace mock {
namespace {

constexpr uint64_t most_bytes_held = uint64_t{64} << 20;

// A graph as it was at one moment. Queued launches share it, so a change makes a new one.
struct Snapshot {
    struct Step {
        CUgraphNode node;
        CUgraphNodeType type;
        std::vector<size_t> dependencies;
        shared_ptr<const Work> work;
        shared_ptr<const Snapshot> child;
        bool enabled = true;
    };
    std::vector<Step> steps;
    std::vector<size_t> order;
    Shares shares;
};

struct Executable : Object {
    using Handle = CUgraphExec;
    static constexpr const char *noun = "executable graph";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_VALUE;

    shared_ptr<const Snapshot> snapshot;
    shared_ptr<const Program> program; // made from the snapshot at the next launch, if null
    uint64_t flags = 0;
    Point last_launch;
    uint64_t bytes_held = 0; // read by launches since the last wait for them

    void replace(shared_ptr<const Snapshot> next) {
        snapshot = std::move(next);
        program.reset();
    }
};

// Of the nodes that are ready, the newest runs first, which shows up a missing dependency.
std::vector<size_t> running_order(const std::vector<Snapshot::Step> &steps) {
    std::vector<std::vector<size_t>> dependents(steps.size());
    std::vector<size_t> waiting(steps.size());
    std::vector<size_t> ready;
    for (size_t i = 0; i < steps.size(); ++i) {
        for (const size_t dependency : steps[i].dependencies)
            dependents[dependency].push_back(i);
        waiting[i] = steps[i].dependencies.size();
        if (waiting[i] == 0)
            ready.push_back(i);
    }
    std::vector<size_t> order;
    while (!ready.empty()) {
        order.push_back(ready.back());
        ready.pop_back();
        for (const size_t dependent : dependents[order.back()])
            if (--waiting[dependent] == 0)
                ready.push_back(dependent);
    }
    if (order.size() != steps.size())
        invalid("the graph has a cycle");
    return order;
}

shared_ptr<Snapshot> snapshot_of(const Graph &graph) {
    std::map<CUgraphNode, size_t> index;
    for (const auto &node : graph.nodes)
        index.emplace(handle_of(*node), index.size());
    auto snapshot = std::make_shared<Snapshot>();
    snapshot->shares = graph.shares;
    for (const auto &node : graph.nodes) {
        Snapshot::Step step{handle_of(*node),
                            node->type(),
                            {},
                            node->work,
                            node->child ? snapshot_of(*node->child) : nullptr};
        for (CUgraphNode dependency : node->dependencies)
            step.dependencies.push_back(index.at(dependency));
        snapshot->steps.push_back(std::move(step));
    }
    snapshot->order = running_order(snapshot->steps);
    return snapshot;
}

void flatten(const Snapshot &snapshot, Program &program) {
    for (const size_t index : snapshot.order) {
        const Snapshot::Step &step = snapshot.steps[index];
        if (step.child)
            flatten(*step.child, program);
        else if (step.enabled)
            program.steps.push_back(step.work);
    }
}

shared_ptr<const Program> program_to_launch(Executable &executable) {
    if (!executable.program) {
        const auto program = std::make_shared<Program>();
        flatten(*executable.snapshot, *program);
        program->keeps = executable.snapshot;
        executable.program = program;
    }
    shared_ptr<Program> own;
    Launching launch;
    for (size_t i = 0; i < executable.program->steps.size(); ++i)
        if (auto early = executable.program->steps[i]->at_launch(launch)) {
            if (!own)
                own = std::make_shared<Program>(*executable.program);
            own->steps[i] = std::move(early);
        }
    executable.bytes_held += launch.bytes_read;
    return own ? own : executable.program;
}

void check_update(const Snapshot &old, const Snapshot &next, CUgraphExecUpdateResultInfo &info) {
    const auto fail = [&](CUgraphExecUpdateResult result, CUgraphNode node, const char *why) {
        info = {result, node, nullptr};
        refuse(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, "%zu nodes cannot replace %zu: %s",
               next.steps.size(), old.steps.size(), why);
    };
    if (old.steps.size() != next.steps.size())
        fail(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, nullptr, "the count cannot change");
    for (size_t i = 0; i < old.steps.size(); ++i) {
        const Snapshot::Step &was = old.steps[i];
        const Snapshot::Step &is = next.steps[i];
        if (was.dependencies != is.dependencies)
            fail(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, is.node, "edges cannot change");
        if (was.type != is.type)
            fail(CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED, is.node, "types cannot change");
        if (was.child && is.child)
            check_update(*was.child, *is.child, info);
        else if (const char *why = was.work->obstacle_to(*is.work))
            fail(CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED, is.node, why);
    }
}

size_t step_of(const Executable &executable, CUgraphNode node, CUgraphNodeType type) {
    node_of_type(node, type);
    const auto &steps = executable.snapshot->steps;
    for (size_t i = 0; i < steps.size(); ++i)
        if (steps[i].node == node)
            return i;
    invalid("the node was not in the graph that was instantiated");
}

size_t switchable_step(const Executable &executable, CUgraphNode node) {
    const CUgraphNodeType type = find<Node>(node)->type();
    if (type != CU_GRAPH_NODE_TYPE_KERNEL && type != CU_GRAPH_NODE_TYPE_MEMCPY &&
        type != CU_GRAPH_NODE_TYPE_MEMSET)
        invalid("only kernel, copy and fill nodes can be disabled");
    return step_of(executable, node, type);
}

// An event node splits the launch, since other streams see the event between two steps.
Point enqueue_launch(const shared_ptr<Stream> &stream, const shared_ptr<const Program> &program,
                     const Point &after) {
    auto begin = program->steps.begin();
    const auto up_to = [&](auto end) {
        return std::make_shared<Program>(Program{{begin, end}, program->keeps});
    };
    for (auto step = begin; step != program->steps.end(); ++step)
        if ((*step)->type() == CU_GRAPH_NODE_TYPE_EVENT_RECORD ||
            (*step)->type() == CU_GRAPH_NODE_TYPE_WAIT_EVENT) {
            enqueue(stream, up_to(step), after);
            static_cast<const EventWork &>(**step).queue_on(stream);
            begin = step + 1;
        }
    if (begin == program->steps.begin())
        return enqueue(stream, program, after);
    return enqueue(stream, up_to(program->steps.end()), after);
}

} // namespace

void replace_work(CUgraphExec handle, CUgraphNode node, const shared_ptr<const Work> &work) {
    const auto executable = find<Executable>(handle);
    const auto next = std::make_shared<Snapshot>(*executable->snapshot);
    Snapshot::Step &step = next->steps[step_of(*executable, node, work->type())];
    if (const char *why = step.work->obstacle_to(*work))
        invalid("in an executable graph, %s", why);
    step.work = work;
    executable->replace(next);
}

void api::cuGraphInstantiateWithFlags(CUgraphExec *handle, CUgraph graph,
                                      unsigned long long flags) {
    const auto context = current_context();
    required(handle);
    allow_flags(flags, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH |
                           CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
    auto snapshot = snapshot_of(*find<Graph>(graph));
    const auto executable = create<Executable>(context->id);
    executable->replace(std::move(snapshot));
    executable->flags = flags;
    executable->tally = Tally(PC_MOCK_GRAPH_EXECS);
    *handle = handle_of(*executable);
}

void api::cuGraphInstantiate_v2(CUgraphExec *handle, CUgraph graph, CUgraphNode *error_node,
                                char *log, size_t log_size) {
    if (error_node)
        *error_node = nullptr;
    if (log && log_size != 0)
        *log = '\0';
    api::cuGraphInstantiateWithFlags(handle, graph, 0);
}

void api::cuGraphInstantiate(CUgraphExec *handle, CUgraph graph, CUgraphNode *error_node, char *log,
                             size_t log_size) {
    api::cuGraphInstantiate_v2(handle, graph, error_node, log, log_size);
}

void api::cuGraphInstantiateWithParams(CUgraphExec *handle, CUgraph graph,
                                       CUDA_GRAPH_INSTANTIATE_PARAMS *stated) {
    required(stated).hErrNode_out = nullptr;
    stated->result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
    constexpr cuuint64_t upload = CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD;
    if (stated->flags & upload)
        forbid_capture(*stream_for_work(stated->hUploadStream));
    api::cuGraphInstantiateWithFlags(handle, graph, stated->flags & ~upload);
    stated->result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
}

void api::cuGraphExecGetFlags(CUgraphExec handle, cuuint64_t *flags) {
    required(flags) = find<Executable>(handle)->flags;
}

void api::cuGraphNodeSetEnabled(CUgraphExec handle, CUgraphNode node, unsigned enabled) {
    const auto executable = find<Executable>(handle);
    const auto next = std::make_shared<Snapshot>(*executable->snapshot);
    next->steps[switchable_step(*executable, node)].enabled = enabled != 0;
    executable->replace(next);
}

void api::cuGraphNodeGetEnabled(CUgraphExec handle, CUgraphNode node, unsigned *enabled) {
    const auto executable = find<Executable>(handle);
    required(enabled) = executable->snapshot->steps[switchable_step(*executable, node)].enabled;
}

void api::cuGraphExecDestroy(CUgraphExec handle) {
    withdraw(find<Executable>(handle)->handle);
}

void api::cuGraphUpload(CUgraphExec handle, CUstream stream) {
    forbid_capture(*stream_for_work(stream));
    find<Executable>(handle);
}

void api::cuGraphLaunch(CUgraphExec handle, CUstream stream_handle) {
    const auto stream = stream_for_work(stream_handle);
    const auto executable = find<Executable>(handle);
    forbid_capture(*stream);
    if (executable->bytes_held > most_bytes_held) {
        executable->bytes_held = 0;
        await(Point(executable->last_launch));
    }
    const auto program = program_to_launch(*executable);
    launch_memory_nodes(*program,
                        executable->flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
    executable->last_launch = enqueue_launch(stream, program, Point(executable->last_launch));
}

void api::cuGraphExecUpdate_v2(CUgraphExec handle, CUgraph graph,
                               CUgraphExecUpdateResultInfo *info) {
    required(info) = {CU_GRAPH_EXEC_UPDATE_ERROR, nullptr, nullptr};
    const auto executable = find<Executable>(handle);
    const auto next = snapshot_of(*find<Graph>(graph));
    check_update(*executable->snapshot, *next, *info);
    // The program goes on naming nodes by the graph that it instantiated.
    for (size_t i = 0; i < next->steps.size(); ++i) {
        next->steps[i].node = executable->snapshot->steps[i].node;
        next->steps[i].enabled = executable->snapshot->steps[i].enabled;
    }
    executable->replace(next);
    info->result = CU_GRAPH_EXEC_UPDATE_SUCCESS;
}

void api::cuGraphExecChildGraphNodeSetParams(CUgraphExec handle, CUgraphNode node, CUgraph graph) {
    const auto executable = find<Executable>(handle);
    const auto next = std::make_shared<Snapshot>(*executable->snapshot);
    Snapshot::Step &step = next->steps[step_of(*executable, node, CU_GRAPH_NODE_TYPE_GRAPH)];
    const auto child = snapshot_of(*find<Graph>(graph));
    CUgraphExecUpdateResultInfo unwanted{};
    check_update(*step.child, *child, unwanted);
    step.child = child;
    executable->replace(next);
}

void api::cuGraphExecMemcpyNodeSetParams(CUgraphExec handle, CUgraphNode node,
                                         const CUDA_MEMCPY3D *copy, CUcontext context) {
    replace_work(handle, node, node_copy(copy, context));
}

void api::cuGraphExecMemsetNodeSetParams(CUgraphExec handle, CUgraphNode node,
                                         const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context) {
    replace_work(handle, node, node_fill(fill, context));
}

void api::cuGraphExecEventRecordNodeSetEvent(CUgraphExec handle, CUgraphNode node, CUevent event) {
    replace_work(handle, node, event_node(CU_GRAPH_NODE_TYPE_EVENT_RECORD, event));
}

void api::cuGraphExecEventWaitNodeSetEvent(CUgraphExec handle, CUgraphNode node, CUevent event) {
    replace_work(handle, node, event_node(CU_GRAPH_NODE_TYPE_WAIT_EVENT, event));
}

void api::cuGraphExecHostNodeSetParams(CUgraphExec handle, CUgraphNode node,
                                       const CUDA_HOST_NODE_PARAMS *call) {
    replace_work(handle, node, host_call(required(call).fn, required(call).userData));
}

void api::cuGraphExecKernelNodeSetParams_v2(CUgraphExec handle, CUgraphNode node,
                                            const CUDA_KERNEL_NODE_PARAMS *launch) {
    replace_work(handle, node, checked_launch(required(launch)));
}

} // namespace mock
