#include "steps.h"

static bool may_have_written(pc_status status) {
    return status == PC_ERR_DRIVER || status == PC_ERR_INTERNAL;
}

/* Bytes outside the region are checked with the rest, once the copy has been made again. */
bool take(scene *s, pc_status (*step)(scene *s)) {
    const pc_status status = step(s);
    if (status == PC_OK)
        return true;
    scene_wait(s);
    if (!may_have_written(status))
        expect_scene_untouched(s);
    if (current_fault()->kind == NO_SYMBOL)
        return false;
    EXPECT_OK(step(s));
    return true;
}

static pc_status step_create(scene *s) {
    const pc_status status = EXPOSED(pc_plan_create(&s->plan, 0, &last_error));
    EXPECT((status == PC_OK) == (s->plan != NULL));
    return status;
}

/* If a refused add left anything behind, the second would overlap it. */
static pc_status step_add(scene *s) {
    const trial *t = &s->trials[s->added];
    if (s->added % 4 != 3)
        return EXPOSED(shape_add(s->plan, t->dst.data, t->src.data, &t->shape));
    const pc_memcpynd_params nd = shape_as_nd(&t->shape);
    const uint64_t zero = 0;
    return EXPOSED(
        pc_plan_add_indexed(s->plan, t->dst.data, t->src.data, &nd, &zero, &zero, 1, &last_error));
}

bool make_plan(scene *s) {
    bool made = take(s, step_create);
    for (s->added = 0; made && s->added < s->count; s->added++)
        made = take(s, step_add);
    return made;
}

static pc_status copy_as_list(scene *s, uint32_t flags) {
    void *dsts[MAX_TRIALS + 1];
    const void *srcs[MAX_TRIALS + 1];
    pc_memcpynd_params params[MAX_TRIALS + 1];
    size_t count = 0;
    for (; count < s->count; count++) {
        dsts[count] = s->trials[count].dst.data;
        srcs[count] = s->trials[count].src.data;
        params[count] = shape_as_nd(&s->trials[count].shape);
    }
    if (flags & PC_ALLOW_OVERLAP) {
        const shape whole = shape_2d(s->spare.size, 1, s->spare.size, s->spare.size);
        dsts[count] = s->spare.data;
        srcs[count] = s->trials[0].dst.data;
        params[count++] = shape_as_nd(&whole);
    }
    return EXPOSED(pc_memcpy_batchnd(dsts, srcs, params, count, flags, &s->options, &last_error));
}

pc_status call_list(scene *s) {
    return copy_as_list(s, 0);
}

pc_status call_overlapping_list(scene *s) {
    return copy_as_list(s, PC_ALLOW_OVERLAP);
}

static pc_status copy_as_block(scene *s, const void *zero) {
    const trial *t = &s->trials[0];
    void *dst = t->dst.data;
    const void *src = t->src.data;
    const pc_memcpynd_params block = shape_as_nd(&t->shape);
    const pc_indexed_params indices = {
        .struct_size = sizeof indices,
        .dst = {.values = zero, .value_size = 4, .limit = 1},
        .src = {.values = &(int32_t){0}, .value_size = 4, .limit = 1},
        .count = 1};
    return EXPOSED(pc_memcpy_indexed(&dst, &src, 1, &block, &indices, &s->options, &last_error));
}

pc_status call_with_host_index(scene *s) {
    return copy_as_block(s, s->spare.expected);
}

pc_status call_with_device_index(scene *s) {
    return copy_as_block(s, s->spare.data);
}

pc_status step_copy(scene *s) {
    const trial *t = &s->trials[0];
    if (s->call)
        return s->call(s);
    return EXPOSED(s->plan ? pc_plan_run(s->plan, &s->options, &last_error)
                           : shape_copy(t->dst.data, t->src.data, &t->shape, &s->options));
}

pc_status step_explain(scene *s) {
    char text[512] = "";
    const pc_status status =
        EXPOSED(pc_plan_explain(s->plan, &s->options, text, sizeof text, &last_error));
    if (status == PC_OK)
        EXPECT_TEXT(text, "driver call");
    return status;
}

static size_t nodes_in(CUgraph graph) {
    size_t count = 0;
    CU(cuGraphGetNodes, graph, NULL, &count);
    return count;
}

pc_status step_capture(scene *s) {
    CUstream stream = (CUstream)s->options.stream;
    if (s->graph)
        CU(cuGraphDestroy, s->graph);
    capture_begin(stream);
    const pc_status status = step_copy(s);
    s->graph = capture_end(stream);
    EXPECT(may_have_written(status) || (nodes_in(s->graph) != 0) == (status == PC_OK));
    scene_wait(s);
    expect_scene_untouched(s);
    return status;
}

pc_status step_add_node(scene *s) {
    if (!s->graph)
        s->graph = graph_new();
    const pc_status status =
        EXPOSED(pc_graph_add(&s->node, s->graph, NULL, 0, s->plan, &s->options, &last_error));
    EXPECT(nodes_in(s->graph) == (status == PC_OK ? 1 : 0));
    return status;
}

/* The node is to hold other copies, so after a failure a launch must not make these. */
pc_status step_set_node(scene *s) {
    const pc_status status =
        EXPOSED(pc_graph_set(s->exec, s->node, s->plan, &s->options, &last_error));
    if (status != PC_OK) {
        scene_launch(s);
        expect_scene_untouched(s);
    }
    return status;
}

void scene_wait(const scene *s) {
    for (size_t i = 0; i < COUNT(s->contexts) && s->contexts[i]; i++) {
        CUcontext popped = NULL;
        CU(cuCtxPushCurrent, s->contexts[i]);
        CU(cuCtxSynchronize);
        CU(cuCtxPopCurrent, &popped);
    }
}

void expect_scene_copied(const scene *s) {
    if (s->options.flags & PC_FLAG_ASYNC)
        scene_wait(s);
    for (size_t i = 0; i < s->count; i++) {
        EXPECT_COPIED(&s->trials[i]);
        buffer_scramble(&s->trials[i].src);
    }
}

void expect_scene_untouched(const scene *s) {
    for (size_t i = 0; i < s->count; i++)
        EXPECT_UNTOUCHED(&s->trials[i]);
}

void scene_launch(const scene *s) {
    if (s->exec)
        graph_launch(s->exec, (CUstream)s->options.stream);
    else
        graph_run_once(s->graph, (CUstream)s->options.stream);
}

void scene_free(scene *s) {
    pc_plan_destroy(s->plan);
    if (s->exec)
        CU(cuGraphExecDestroy, s->exec);
    if (s->graph)
        CU(cuGraphDestroy, s->graph);
    for (size_t i = 0; i < s->count; i++)
        trial_free(&s->trials[i]);
    if (s->spare.data)
        buffer_free(&s->spare);
    if (s->options.stream)
        CU(cuStreamDestroy, (CUstream)s->options.stream);
}
