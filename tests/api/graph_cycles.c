/* Setting an instantiated graph before each launch never alters a launch already queued, and
 * leaves memory flat. */
#include "support/support.h"

typedef struct reused_graph {
    CUgraph graph;
    pc_graph_node node;
    CUgraphExec exec;
} reused_graph;

static void set_and_launch(pc_plan **plan, CUstream stream, void *pointer) {
    reused_graph *g = pointer;
    if (!g->exec) {
        g->node = graph_add(g->graph, *plan, NULL);
        g->exec = graph_instantiate(g->graph);
    }
    EXPECT_OK(pc_graph_set(g->exec, g->node, *plan, NULL, &last_error));
    pc_plan_clear(*plan);
    CU(cuGraphLaunch, g->exec, stream);
}

static void check_sets(size_t pages, bool indexed, size_t launches) {
    skip_unless(kernels_expected(), "only a kernel node can be changed");
    reused_graph g = {.graph = graph_new()};
    /* A real cuGraphLaunch waits for earlier launches once the node has changed user objects. */
    run_cycles((cycle_recipe){pages, indexed, set_and_launch, &g, indexed && !on_mock()}, launches);
    CU(cuGraphExecDestroy, g.exec);
    CU(cuGraphDestroy, g.graph);
}

TEST(a_hundred_thousand_sets_of_a_small_plan) {
    check_sets(2, false, scaled(30000, 100000));
}

TEST(a_hundred_thousand_sets_of_a_large_indexed_plan) {
    check_sets(600, true, scaled(3000, 100000));
}

int main(void) {
    driver_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hundred_thousand_sets_of_a_small_plan),
        cmocka_unit_test(a_hundred_thousand_sets_of_a_large_indexed_plan),
    };
    return RUN_TESTS(tests);
}
