/* A plan as a graph's node: adding it, and setting it before and after instantiation. */
#include "support/support.h"

static CUstream stream;

TEST(a_node_added_the_wrong_way_round_can_be_set_right) {
    for (memory_kind from = DEVICE; from < MEMORY_KINDS; from++) {
        for (memory_kind to = DEVICE; to < MEMORY_KINDS; to++) {
            trial t = trial_new(shape_3d(508, 128, 8, 512, 512), from, to);
            trial_run_in_reversed_node(&t, stream);
            trial_free(&t);
        }
    }
}

static batch *any_batch(unsigned from, unsigned to) {
    return batch_new((batch_recipe){random_magnitude(1, 50), 128, one_in(2) ? 0 : 20, from, to});
}

TEST(before_instantiation_any_plan_may_replace_any_other) {
    for (size_t round = scaled(12, 40); round > 0; round--) {
        batch *first = any_batch(random_between(1, ALL_KINDS), random_between(1, ALL_KINDS));
        batch *second = any_batch(random_between(1, ALL_KINDS), random_between(1, ALL_KINDS));
        CUgraph graph = graph_set_anew(batch_plan(first), batch_plan(second));
        graph_run_once(graph, stream);
        expect_batch_untouched(first);
        expect_batch_copied(second);
        CU(cuGraphDestroy, graph);
        batch_free(first);
        batch_free(second);
    }
}

TEST(an_empty_plan_makes_a_node_too) {
    trial t = trial_new(shape_2d(8, 8, 16, 16), DEVICE, DEVICE);
    CUgraph emptied = graph_set_anew(trial_plan(&t), plan_new(0));
    graph_run_once(emptied, stream);
    EXPECT_UNTOUCHED(&t);
    CUgraph filled = graph_set_anew(plan_new(0), trial_plan(&t));
    trial_replay(&t, filled, stream);
    CU(cuGraphDestroy, emptied);
    CU(cuGraphDestroy, filled);
    trial_free(&t);
}

TEST(a_node_waits_for_its_dependencies_and_ignores_the_stream) {
    static const memory_kind chain[] = {PAGEABLE, PINNED, DEVICE, DEVICE, PAGEABLE, PAGEABLE};
    const shape s = shape_2d(500, 100, 512, 512);
    const pc_options options = blocking_on((CUstream)0xdead0);
    buffer links[COUNT(chain)] = {buffer_new(chain[0], s.p2.src_size)};
    CUgraph graph = graph_new();
    pc_graph_node before[2] = {NULL, NULL};
    CU(cuGraphAddEmptyNode, &before[0], graph, NULL, 0);
    for (size_t i = 1; i < COUNT(chain); i++) {
        links[i] = buffer_new(chain[i], s.p2.src_size);
        pc_plan *plan = trial_plan(&(trial){s, links[i - 1], links[i]});
        pc_graph_node node = NULL;
        EXPECT_OK(pc_graph_add(&node, graph, before, i > 1 ? 2 : 1, plan, &options, &last_error));
        before[1] = node;
        pc_plan_destroy(plan);
        model_copy(links[i].expected, links[i - 1].expected, &s);
    }
    size_t nodes = 0;
    CU(cuGraphGetNodes, graph, NULL, &nodes);
    EXPECT(nodes == COUNT(chain));
    graph_run_once(graph, stream);
    CU(cuGraphDestroy, graph);
    for (size_t i = 0; i < COUNT(chain); i++) {
        EXPECT_BUFFER(&links[i]);
        buffer_free(&links[i]);
    }
}

/* A graph of one node that holds `t`, and an instance of it. */
typedef struct fixture {
    trial t;
    CUgraph graph;
    pc_graph_node node;
    CUgraphExec exec;
} fixture;

static fixture fixture_new(shape s, direction d) {
    fixture f = {.t = trial_new(s, d.from, d.to), .graph = graph_new()};
    pc_plan *plan = trial_plan(&f.t);
    f.node = graph_add(f.graph, plan, NULL);
    pc_plan_destroy(plan);
    f.exec = graph_instantiate(f.graph);
    return f;
}

static void expect_instance_as_it_was(const fixture *f) {
    buffer_scramble(&f->t.src);
    graph_launch(f->exec, stream);
    EXPECT_COPIED(&f->t);
}

static void fixture_finish(fixture *f) {
    trial_replay(&f->t, f->graph, stream);
    CU(cuGraphExecDestroy, f->exec);
    CU(cuGraphDestroy, f->graph);
    trial_free(&f->t);
}

static void expect_add_refused(pc_status status, void *dst, const void *src, shape s) {
    pc_plan *plan = plan_new(0);
    note("%s", shape_text(&s));
    EXPECT_STATUS(status, shape_add(plan, dst, src, &s));
    pc_plan_destroy(plan);
}

/* Overlap is judged before the allocation is, and a real driver puts allocations side by side. */
static pc_status status_one_slice_past(const trial *t, bool source) {
    const buffer *side = source ? &t->src : &t->dst, *other = source ? &t->dst : &t->src;
    const uintptr_t gap = (uintptr_t)other->data - (uintptr_t)(side->data + side->size);
    const bool meets = side->kind != PAGEABLE && gap < side->size / t->shape.p3.depth;
    return meets ? PC_ERR_OVERLAP : PC_ERR_OUT_OF_BOUNDS;
}

static void expect_side_refused(const trial *t, bool source) {
    uint8_t *dst = t->dst.data, *src = t->src.data;
    expect_add_refused(PC_ERR_INVALID_VALUE, source ? dst : NULL, source ? NULL : src, t->shape);
    shape s;
    pc_memcpy3d_params *p = &s.p3;
    const struct {
        uint64_t *field, value;
        pc_status status;
    } spoilers[] = {{source ? &p->src_pitch : &p->dst_pitch, 511, PC_ERR_INVALID_VALUE},
                    {source ? &p->src_pitch : &p->dst_pitch, INT32_MAX, PC_ERR_OUT_OF_BOUNDS},
                    {source ? &p->src_x : &p->dst_x, 1, PC_ERR_INVALID_VALUE},
                    {source ? &p->src_y : &p->dst_y, 1, PC_ERR_INVALID_VALUE},
                    {source ? &p->src_z : &p->dst_z, 1, status_one_slice_past(t, source)}};
    for (size_t i = 0; i < COUNT(spoilers); i++) {
        s = t->shape;
        *spoilers[i].field = spoilers[i].value;
        expect_add_refused(spoilers[i].status, dst, src, s);
    }
}

TEST(bad_copies_never_reach_a_node) {
    for (size_t i = 0; i < DIRECTIONS; i++) {
        const direction d = directions[i];
        fixture f = fixture_new(shape_3d(512, 128, 8, 512, 512), d);
        shape_set_sizes(&f.t.shape, d.from == PAGEABLE ? f.t.src.size : PC_SIZE_UNKNOWN,
                        d.to == PAGEABLE ? f.t.dst.size : PC_SIZE_UNKNOWN);
        pc_plan *plan = trial_plan(&f.t);
        EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_graph_set(NULL, NULL, plan, NULL, &last_error));
        EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_graph_set(f.exec, NULL, plan, NULL, &last_error));
        pc_plan_destroy(plan);
        expect_side_refused(&f.t, true);
        expect_side_refused(&f.t, false);
        expect_instance_as_it_was(&f);
        fixture_finish(&f);
    }
}

static void expect_set_refused(pc_status status, const fixture *f, pc_plan *plan) {
    pc_graph_node added = NULL;
    EXPECT_STATUS(status, pc_graph_set(NULL, f->node, plan, NULL, &last_error));
    EXPECT_STATUS(status, pc_graph_set(f->exec, f->node, plan, NULL, &last_error));
    EXPECT_STATUS(status, pc_graph_add(&added, f->graph, NULL, 0, plan, NULL, &last_error));
    pc_plan_destroy(plan);
}

TEST(a_refused_plan_leaves_the_node_as_it_was) {
    fixture f = fixture_new(shape_3d(64, 8, 8, 80, 96), (direction){DEVICE, DEVICE});
    trial other = trial_new(f.t.shape, DEVICE, DEVICE);
    pc_plan *twice = trial_plan(&other), *over_freed = trial_plan(&other);
    trial_add(&other, twice);
    pc_graph_node node = NULL;
    EXPECT_STATUS(PC_ERR_INVALID_VALUE,
                  pc_graph_add(&node, NULL, NULL, 0, over_freed, NULL, &last_error));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE,
                  pc_graph_add(NULL, f.graph, NULL, 0, over_freed, NULL, &last_error));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE,
                  pc_graph_add(&node, f.graph, NULL, 1, over_freed, NULL, &last_error));
    expect_set_refused(PC_ERR_INVALID_VALUE, &f, NULL);
    expect_set_refused(PC_ERR_OVERLAP, &f, twice);
    buffer_free(&other.src);
    expect_set_refused(PC_ERR_INVALID_VALUE, &f, over_freed);
    expect_instance_as_it_was(&f);
    fixture_finish(&f);
    EXPECT_UNTOUCHED(&other);
    buffer_free(&other.dst);
}

TEST(an_instance_may_change_buffers_shape_and_count) {
    skip_unless(kernels_expected(), "only a kernel node can be changed");
    const unsigned device = KIND(DEVICE) | KIND(POOL), either = device | KIND(PINNED);
    for (size_t i = 0; i < 3; i++) {
        /* Wide rows, which outside a graph would go to the engine. */
        fixture f = fixture_new(shape_3d(4096, 8, 2, 8192, 4096), directions[i]);
        for (size_t round = scaled(12, 40); round > 0; round--) {
            batch *b = one_in(2) ? any_batch(either, device) : any_batch(device, either);
            pc_plan *plan = batch_plan(b);
            EXPECT_OK(pc_graph_set(f.exec, f.node, plan, NULL, &last_error));
            pc_plan_destroy(plan);
            graph_launch(f.exec, stream);
            expect_batch_copied(b);
            batch_free(b);
        }
        EXPECT_UNTOUCHED(&f.t);
        fixture_finish(&f);
    }
}

TEST(an_instance_may_go_from_no_copies_to_one_and_back) {
    skip_unless(kernels_expected(), "only a kernel node can be changed");
    trial t = trial_new(shape_2d(8, 8, 16, 16), DEVICE, DEVICE);
    pc_plan *plan = plan_new(0);
    CUgraph graph = graph_new();
    pc_graph_node node = graph_add(graph, plan, NULL);
    CUgraphExec exec = graph_instantiate(graph);
    trial_add(&t, plan);
    EXPECT_OK(pc_graph_set(exec, node, plan, NULL, &last_error));
    graph_launch(exec, stream);
    EXPECT_COPIED(&t);

    pc_plan_clear(plan);
    buffer_scramble(&t.src);
    EXPECT_OK(pc_graph_set(exec, node, plan, NULL, &last_error));
    graph_launch(exec, stream);
    EXPECT_UNTOUCHED(&t);
    pc_plan_destroy(plan);
    CU(cuGraphExecDestroy, exec);
    CU(cuGraphDestroy, graph);
    trial_free(&t);
}

TEST(an_update_that_the_driver_cannot_make_leaves_the_instance_as_it_was) {
    fixture f = fixture_new(shape_3d(64, 8, 8, 80, 96), (direction){DEVICE, DEVICE});
    trial on_host = trial_new(f.t.shape, PAGEABLE, PAGEABLE);
    pc_plan *plan = trial_plan(&on_host);
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, pc_graph_set(f.exec, f.node, plan, NULL, &last_error));
    pc_plan_destroy(plan);
    expect_instance_as_it_was(&f);
    fixture_finish(&f);
    EXPECT_UNTOUCHED(&on_host);
    trial_free(&on_host);
}

TEST(setting_the_graph_leaves_its_instance_alone) {
    batch *first = batch_new((batch_recipe){60, 64, 20, KIND(DEVICE), KIND(DEVICE)});
    CUgraph graph = graph_new();
    pc_plan *plan = batch_plan(first);
    pc_graph_node node = graph_add(graph, plan, NULL);
    CUgraphExec exec = graph_instantiate(graph);
    for (int round = 0; round < 4; round++) {
        batch *later = batch_new((batch_recipe){60, 64, 20, KIND(DEVICE), KIND(DEVICE)});
        pc_plan_clear(plan);
        batch_add(later, plan);
        EXPECT_OK(pc_graph_set(NULL, node, plan, NULL, &last_error));
        batch_scramble(first);
        graph_launch(exec, stream);
        expect_batch_copied(first);
        expect_batch_untouched(later);
        batch_free(later);
    }
    pc_plan_destroy(plan);
    CU(cuGraphExecDestroy, exec);
    CU(cuGraphDestroy, graph);
    batch_free(first);
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_added_the_wrong_way_round_can_be_set_right),
        cmocka_unit_test(before_instantiation_any_plan_may_replace_any_other),
        cmocka_unit_test(an_empty_plan_makes_a_node_too),
        cmocka_unit_test(a_node_waits_for_its_dependencies_and_ignores_the_stream),
        cmocka_unit_test(bad_copies_never_reach_a_node),
        cmocka_unit_test(a_refused_plan_leaves_the_node_as_it_was),
        cmocka_unit_test(an_instance_may_change_buffers_shape_and_count),
        cmocka_unit_test(an_instance_may_go_from_no_copies_to_one_and_back),
        cmocka_unit_test(an_update_that_the_driver_cannot_make_leaves_the_instance_as_it_was),
        cmocka_unit_test(setting_the_graph_leaves_its_instance_alone),
    };
    return RUN_TESTS(tests);
}
