#include "graph.h"

#include "expect.h"

#include <stdlib.h>

static __thread CUstream capturing;

CUgraph graph_new(void) {
    CUgraph graph = NULL;
    CU(cuGraphCreate, &graph, 0);
    return graph;
}

void capture_begin(CUstream stream) {
    CU(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    capturing = stream;
}

CUgraph capture_end(CUstream stream) {
    CUgraph graph = NULL;
    capturing = NULL;
    CU(cuStreamEndCapture, stream, &graph);
    return graph;
}

void capture_abandon(void) {
    CUgraph graph = NULL;
    if (capturing)
        driver.cuStreamEndCapture(capturing, &graph);
    capturing = NULL;
}

pc_graph_node graph_add(CUgraph graph, pc_plan *plan, const pc_options *options) {
    pc_graph_node node = NULL;
    EXPECT_OK(pc_graph_add(&node, graph, NULL, 0, plan, options, &last_error));
    return node;
}

CUgraph graph_set_anew(pc_plan *first, pc_plan *second) {
    CUgraph graph = graph_new();
    EXPECT_OK(pc_graph_set(NULL, graph_add(graph, first, NULL), second, NULL, &last_error));
    pc_plan_destroy(first);
    pc_plan_destroy(second);
    return graph;
}

CUgraphExec graph_instantiate(CUgraph graph) {
    CUgraphExec exec = NULL;
    CU(cuGraphInstantiateWithFlags, &exec, graph, 0);
    return exec;
}

void graph_launch(CUgraphExec exec, CUstream stream) {
    CU(cuGraphLaunch, exec, stream);
    CU(cuStreamSynchronize, stream);
}

void graph_run_once(CUgraph graph, CUstream stream) {
    CUgraphExec exec = graph_instantiate(graph);
    graph_launch(exec, stream);
    CU(cuGraphExecDestroy, exec);
}

static void count_nodes(CUgraph graph, graph_census *census);

static void count_node(CUgraphNode node, graph_census *census) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    CU(cuGraphNodeGetType, node, &type);
    if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
        CUgraph child = NULL;
        CU(cuGraphChildGraphNodeGetGraph, node, &child);
        count_nodes(child, census);
    } else if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
        CUDA_KERNEL_NODE_PARAMS kernel = {0};
        CU(cuGraphKernelNodeGetParams, node, &kernel);
        const unsigned blocks = kernel.gridDimX * kernel.gridDimY * kernel.gridDimZ;
        census->most_blocks = blocks > census->most_blocks ? blocks : census->most_blocks;
        census->kernels++;
    } else {
        census->others++;
    }
}

static void count_nodes(CUgraph graph, graph_census *census) {
    size_t count = 0;
    CU(cuGraphGetNodes, graph, NULL, &count);
    if (count == 0)
        return;
    CUgraphNode *nodes = calloc(count, sizeof(CUgraphNode));
    EXPECT(nodes);
    CU(cuGraphGetNodes, graph, nodes, &count);
    for (size_t i = 0; i < count; i++)
        count_node(nodes[i], census);
    free(nodes);
}

graph_census graph_count(CUgraph graph) {
    graph_census census = {0};
    count_nodes(graph, &census);
    return census;
}
