// A job as one graph node: the table's `graph_add` and `graph_set`. The graph owns all that the
// node needs. Any thread may call them, one at a time for one graph.
#pragma once

#include <pitchcopy/backend.h>

#include <span>

namespace pitchcopy::cuda {

pc_graph_node add_node(pc_graph graph, std::span<const pc_graph_node> dependencies,
                       const pc_job &job);
void set_node(pc_graph_exec exec, pc_graph_node node, const pc_job &job);

} // namespace pitchcopy::cuda
