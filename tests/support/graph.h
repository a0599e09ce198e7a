/* Capturing, instantiating and launching graphs. */
#ifndef TESTS_SUPPORT_GRAPH_H
#define TESTS_SUPPORT_GRAPH_H

#include "driver.h"

#ifdef __cplusplus
extern "C" {
#endif

CUgraph graph_new(void);
/* In the global mode, which tolerates the least. */
void capture_begin(CUstream stream);
/* Fails the test if the capture was invalidated. */
CUgraph capture_end(CUstream stream);
/* So that a failed test leaves no capture open for the next. */
void capture_abandon(void);
/* Adds a node that depends on none. */
pc_graph_node graph_add(CUgraph graph, pc_plan *plan, const pc_options *options);
/* A new graph whose one node is added with `first` and then set to `second`. Destroys both plans.
 */
CUgraph graph_set_anew(pc_plan *first, pc_plan *second);
CUgraphExec graph_instantiate(CUgraph graph);
/* Launches and waits. */
void graph_launch(CUgraphExec exec, CUstream stream);
void graph_run_once(CUgraph graph, CUstream stream);

typedef struct graph_census {
    size_t kernels, others; /* nodes, with child graphs opened up */
    unsigned most_blocks;   /* of any kernel */
} graph_census;
graph_census graph_count(CUgraph graph);

#ifdef __cplusplus
}
#endif

#endif
