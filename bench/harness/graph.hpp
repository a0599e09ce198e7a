// A CUDA graph as a contender.
#pragma once

#include "harness/measure.hpp"

namespace pitchcopy::bench {

// Instantiates the graph that `add_nodes` builds, and returns what launches it.
inline Prepared graph_launcher(const Job &job, const std::function<void(CUgraph)> &add_nodes) {
    CUgraph new_graph = nullptr;
    driver().cuGraphCreate(&new_graph, 0);
    const std::shared_ptr<CUgraph_st> graph(
        new_graph, [](CUgraph handle) { driver().cuGraphDestroy.attempt(handle); });
    add_nodes(graph.get());

    CUgraphExec new_exec = nullptr;
    driver().cuGraphInstantiateWithFlags(&new_exec, graph.get(), 0);
    const std::shared_ptr<CUgraphExec_st> exec(
        new_exec, [](CUgraphExec handle) { driver().cuGraphExecDestroy.attempt(handle); });
    Prepared launcher;
    launcher.run = [exec, stream = job.gpu->stream()] {
        driver().cuGraphLaunch(exec.get(), stream);
    };
    return launcher;
}

} // namespace pitchcopy::bench
