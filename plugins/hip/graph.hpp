// A job as one graph node: a child graph that holds a chain of copy nodes.
#pragma once

#include <pitchcopy/backend.h>

namespace pitchcopy::hip {

void graph_add(pc_graph_node *node, pc_graph graph, const pc_graph_node *dependencies, size_t count,
               const pc_job *job);
void graph_set(pc_graph_exec exec, pc_graph_node node, const pc_job *job);

} // namespace pitchcopy::hip
