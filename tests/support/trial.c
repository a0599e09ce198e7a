#include "trial.h"

#include "expect.h"
#include "graph.h"
#include "model.h"
#include "plan.h"
#include "random.h"

#include <stdlib.h>

const direction directions[DIRECTIONS] = {
    {DEVICE, DEVICE},   {PINNED, DEVICE},   {DEVICE, PINNED},
    {PAGEABLE, DEVICE}, {DEVICE, PAGEABLE}, {PAGEABLE, PAGEABLE},
    {PAGEABLE, PINNED}, {PINNED, PAGEABLE}, {PINNED, PINNED}};

trial trial_new(shape s, memory_kind from, memory_kind to) {
    trial t = {.shape = s};
    t.src = buffer_new(from, shape_src_size(&s));
    t.dst = buffer_new(to, shape_dst_size(&s));
    return t;
}

trial trial_between(shape s, CUcontext src_context, memory_kind from, CUcontext dst_context,
                    memory_kind to) {
    trial t = {.shape = s};
    t.src = buffer_in(src_context, from, shape_src_size(&s));
    t.dst = buffer_in(dst_context, to, shape_dst_size(&s));
    return t;
}

void trial_free(trial *t) {
    buffer_free(&t->src);
    buffer_free(&t->dst);
}

void trial_note(const trial *t, const pc_options *options) {
    const pc_options given = options ? *options : blocking_on(NULL);
    note("%s to %s, flags %u, stream %#zx, max_blocks %u, max_host_threads %u: %s",
         kind_name(t->src.kind), kind_name(t->dst.kind), given.flags, (size_t)given.stream,
         given.max_blocks, given.max_host_threads, shape_text(&t->shape));
}

pc_status trial_copy(const trial *t, const pc_options *options) {
    trial_note(t, options);
    return shape_copy(t->dst.data, t->src.data, &t->shape, options);
}

void trial_add(const trial *t, pc_plan *plan) {
    trial_note(t, NULL);
    EXPECT_OK(shape_add(plan, t->dst.data, t->src.data, &t->shape));
}

pc_plan *trial_plan(const trial *t) {
    pc_plan *plan = plan_new(0);
    trial_add(t, plan);
    return plan;
}

void expect_copied(const trial *t, const char *file, int line) {
    /* Read first: running the model would give a copy that returned too early time to finish. */
    buffer seen = t->dst;
    seen.kind = PAGEABLE;
    seen.data = malloc(seen.size);
    EXPECT(seen.data);
    buffer_read(&t->dst, seen.data);
    model_copy(t->dst.expected, t->src.expected, &t->shape);
    expect_buffer(&seen, file, line);
    free(seen.data);
    expect_buffer(&t->src, file, line);
}

void wait_if_async(const pc_options *options) {
    if (options && options->flags & PC_FLAG_ASYNC)
        CU(cuStreamSynchronize, (CUstream)options->stream);
}

static void copy_and_compare(const trial *t, const pc_options *options) {
    EXPECT_OK(trial_copy(t, options));
    wait_if_async(options);
    EXPECT_COPIED(t);
}

void trial_run(const trial *t, const pc_options *options) {
    buffer_scramble(&t->src);
    copy_and_compare(t, options);
}

void check_copy(shape s, memory_kind from, memory_kind to, const pc_options *options) {
    trial t = trial_new(s, from, to);
    copy_and_compare(&t, options);
    trial_free(&t);
}

CUgraph trial_capture(const trial *t, CUstream stream, uint32_t flags) {
    pc_options options = async_on(stream);
    options.flags |= flags;
    capture_begin(stream);
    EXPECT_OK(trial_copy(t, &options));
    CUgraph graph = capture_end(stream);
    CU(cuStreamSynchronize, stream);
    EXPECT_UNTOUCHED(t);
    return graph;
}

void trial_replay(const trial *t, CUgraph graph, CUstream stream) {
    CUgraphExec exec = graph_instantiate(graph);
    buffer_scramble(&t->src);
    graph_launch(exec, stream);
    EXPECT_COPIED(t);
    CU(cuGraphExecDestroy, exec);
}

void trial_run_captured(const trial *t, CUstream stream, uint32_t flags) {
    CUgraph graph = trial_capture(t, stream, flags);
    trial_replay(t, graph, stream);
    trial_replay(t, graph, stream);
    CU(cuGraphDestroy, graph);
}

void trial_run_in_reversed_node(const trial *t, CUstream stream) {
    pc_plan *wrong_way = trial_plan(&(trial){t->shape, t->dst, t->src});
    CUgraph graph = graph_set_anew(wrong_way, trial_plan(t));
    trial_replay(t, graph, stream);
    CU(cuGraphDestroy, graph);
}

void check_every_route(const pc_options *options) {
    check_copy(shape_2d(3, 500, 4, 3), DEVICE, DEVICE, options);
    check_copy(shape_2d(2048, 8, 4096, 2048), PINNED, DEVICE, options);
    check_copy(shape_2d(256, 1500, 256, 512), PAGEABLE, DEVICE, options);
    check_copy(shape_2d(256, 1500, 512, 256), DEVICE, PAGEABLE, options);
    check_copy(shape_2d(100, 10, 128, 100), PAGEABLE, PAGEABLE, options);
}

void check_with_the_library_alone(void) {
    void *device = NULL;
    EXPECT_OK(pc_alloc(&device, NULL, 512, 600, PC_MEMORY_DEVICE, 0, &last_error));
    trial t = trial_new(shape_2d(500, 600, 512, 512), PAGEABLE, PAGEABLE);
    EXPECT_OK(shape_copy(device, t.src.data, &t.shape, NULL));
    EXPECT_OK(shape_copy(t.dst.data, device, &t.shape, NULL));
    EXPECT_COPIED(&t);
    EXPECT_OK(pc_free(device, &last_error));
    trial_free(&t);
}

pc_options random_options(CUstream stream) {
    static const uint32_t caps[] = {1, 2, 3, 7, 64};
    pc_options options = one_in(2) ? async_on(stream) : blocking_on(stream);
    if (one_in(4))
        options.stream = random_between(0, 2);
    if (one_in(5))
        options.flags |= PC_FLAG_NO_KERNELS;
    options.max_blocks = one_in(4) ? RANDOM_PICK(caps) : 0;
    options.max_host_threads = one_in(3) ? RANDOM_PICK(caps) : 0;
    return options;
}
