/* Every async copy can be captured, and nothing that the library does spoils a capture. */
#include "support/support.h"

#include <sys/mman.h>

static CUstream stream;

static void check_captured(shape s, direction d, uint32_t flags) {
    trial t = trial_new(s, d.from, d.to);
    trial_run_captured(&t, stream, flags);
    trial_free(&t);
}

TEST(random_copies_between_every_pair_of_kinds) {
    for (size_t round = scaled(6, 20); round > 0; round--)
        for (memory_kind from = DEVICE; from < MEMORY_KINDS; from++)
            for (memory_kind to = DEVICE; to < MEMORY_KINDS; to++)
                check_captured(random_any_shape(random_magnitude(1, KIB)), (direction){from, to},
                               one_in(4) ? PC_FLAG_NO_KERNELS : 0);
}

TEST(copies_that_would_be_staged_in_every_direction) {
    const shape shapes[] = {shape_2d(1000, 300, 1024, 1100), shape_3d(24, 100, 100, 64, 24),
                            shape_flip(3000, 100), shape_transpose(16, 100, 60)};
    for (size_t i = 0; i < COUNT(shapes) * DIRECTIONS; i++)
        check_captured(shapes[i / DIRECTIONS], directions[i % DIRECTIONS], 0);
    check_captured(shape_2d(4, MIB / 2, 64, 4), (direction){PINNED, DEVICE}, 0);
}

TEST(large_pageable_transposes_and_mirrors) {
    const shape shapes[] = {shape_transpose(4, 400, 300), shape_transpose(1, 3, 100000),
                            shape_nd(4, 1, (uint64_t[]){100000}, (int64_t[]){-4}, (int64_t[]){4})};
    skip_unless(kernels_expected(), "the engine would need a node for each element");
    for (size_t i = 0; i < COUNT(shapes); i++) {
        check_captured(shapes[i], (direction){PAGEABLE, DEVICE}, 0);
        check_captured(shapes[i], (direction){DEVICE, PAGEABLE}, 0);
    }
}

TEST(a_chain_of_copies_replays_in_order) {
    static const memory_kind chain[] = {PAGEABLE, PAGEABLE, DEVICE, DEVICE,  PINNED,
                                        PAGEABLE, PINNED,   DEVICE, PAGEABLE};
    const shape s = shape_2d(500, 200, 512, 512);
    const pc_options options = async_on(stream);
    buffer links[COUNT(chain)];
    for (size_t i = 0; i < COUNT(chain); i++)
        links[i] = buffer_new(chain[i], s.p2.src_size);
    capture_begin(stream);
    for (size_t i = 1; i < COUNT(chain); i++)
        EXPECT_OK(shape_copy(links[i].data, links[i - 1].data, &s, &options));
    CUgraph graph = capture_end(stream);
    buffer_scramble(&links[0]);
    graph_run_once(graph, stream);
    CU(cuGraphDestroy, graph);
    for (size_t i = 1; i < COUNT(chain); i++) {
        model_copy(links[i].expected, links[i - 1].expected, &s);
        EXPECT_BUFFER(&links[i]);
        buffer_free(&links[i - 1]);
    }
    buffer_free(&links[COUNT(chain) - 1]);
}

TEST(a_blocking_copy_is_refused_and_the_capture_goes_on) {
    const pc_options blocking = blocking_on(stream), async = async_on(stream);
    for (size_t i = 0; i < DIRECTIONS; i++) {
        trial t = trial_new(shape_2d(100, 1000, 128, 100), directions[i].from, directions[i].to);
        pc_plan *plan = trial_plan(&t);
        capture_begin(stream);
        EXPECT_STATUS(PC_ERR_INVALID_VALUE, trial_copy(&t, &blocking));
        EXPECT_MESSAGE("captur");
        EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_plan_run(plan, &blocking, &last_error));
        EXPECT_OK(trial_copy(&t, &async));
        CUgraph graph = capture_end(stream);
        EXPECT_UNTOUCHED(&t);
        trial_replay(&t, graph, stream);
        CU(cuGraphDestroy, graph);
        pc_plan_destroy(plan);
        trial_free(&t);
    }
}

/* That is how memory looks whose allocation is itself being captured. */
TEST(memory_that_neither_the_driver_nor_the_host_has_is_refused) {
    const pc_options async = async_on(stream);
    const shape s = shape_2d(64, 64, 64, 64);
    void *absent = mmap(NULL, 4 * KIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(absent != MAP_FAILED);
    for (int on_device = 0; on_device < 2; on_device++) {
        buffer other = buffer_new(on_device ? DEVICE : PAGEABLE, 4 * KIB);
        capture_begin(stream);
        EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, shape_copy(absent, other.data, &s, &async));
        EXPECT_MESSAGE("destination");
        EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, shape_copy(other.data, absent, &s, &async));
        EXPECT_MESSAGE("source");
        CUgraph graph = capture_end(stream);
        graph_run_once(graph, stream);
        EXPECT_BUFFER(&other);
        CU(cuGraphDestroy, graph);
        buffer_free(&other);
    }
    munmap(absent, 4 * KIB);
}

/* Every second column of 4 x 4 doubles goes into it, and out again. */
TEST(memory_allocated_in_the_capture_is_copied_within_its_bounds) {
    const pc_options async = async_on(stream);
    const uint64_t extent[] = {2, 4};
    const int64_t spread[] = {16, 32}, packed[] = {8, 16};
    for (size_t i = 0; i < DIRECTIONS; i++) {
        trial t =
            trial_new(shape_nd(8, 2, extent, spread, spread), directions[i].from, directions[i].to);
        shape in = shape_nd(8, 2, extent, spread, packed), out = shape_reversed(&in);
        shape_set_memory(&in, PC_MEMORY_AUTO, i % 2 ? PC_MEMORY_DEVICE : PC_MEMORY_AUTO);
        CUdeviceptr allocated = 0;
        capture_begin(stream);
        CU(cuMemAllocAsync, &allocated, 64, stream);
        EXPECT_OK(shape_copy((void *)allocated, t.src.data, &in, &async));
        EXPECT_OK(shape_copy(t.dst.data, (void *)allocated, &out, &async));
        EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS,
                      shape_copy((void *)(allocated + 8), t.src.data, &in, &async));
        CU(cuMemFreeAsync, allocated, stream);
        CUgraph graph = capture_end(stream);
        trial_replay(&t, graph, stream);
        CU(cuGraphDestroy, graph);
        trial_free(&t);
    }
}

static pc_status run_as_a_plan(void *dst, const void *src, const shape *s,
                               const pc_options *options) {
    pc_plan *plan = plan_new(0);
    EXPECT_OK(shape_add(plan, dst, src, s));
    const pc_status status = pc_plan_run(plan, options, &last_error);
    pc_plan_destroy(plan);
    return status;
}

TEST(in_a_plan_it_is_refused_and_the_capture_goes_on) {
    const pc_options async = async_on(stream);
    const shape s = shape_2d(64, 64, 64, 64);
    for (memory_kind kind = DEVICE; kind < MEMORY_KINDS; kind++) {
        buffer other = buffer_new(kind, 4 * KIB);
        trial afterwards = trial_new(s, DEVICE, DEVICE);
        CUdeviceptr allocated = 0;
        capture_begin(stream);
        CU(cuMemAllocAsync, &allocated, 4 * KIB, stream);
        EXPECT_STATUS(PC_ERR_NOT_SUPPORTED,
                      run_as_a_plan((void *)allocated, other.data, &s, &async));
        EXPECT_MESSAGE("destination");
        EXPECT_MESSAGE("a graph allocates");
        EXPECT_STATUS(PC_ERR_NOT_SUPPORTED,
                      run_as_a_plan(other.data, (void *)allocated, &s, &async));
        EXPECT_MESSAGE("source");
        EXPECT_OK(trial_copy(&afterwards, &async));
        CU(cuMemFreeAsync, allocated, stream);
        CUgraph graph = capture_end(stream);
        graph_run_once(graph, stream);
        EXPECT_COPIED(&afterwards);
        EXPECT_BUFFER(&other);
        CU(cuGraphDestroy, graph);
        trial_free(&afterwards);
        buffer_free(&other);
    }
}

TEST(the_per_thread_stream_can_be_captured) {
    for (size_t i = 0; i < DIRECTIONS; i++) {
        trial t = trial_new(shape_2d(8, 100, 16, 8), directions[i].from, directions[i].to);
        trial_run_captured(&t, CU_STREAM_PER_THREAD, 0);
        trial_free(&t);
    }
}

TEST(a_captured_plan_outlives_its_plan_its_graph_and_later_plans) {
    const batch_recipe recipe = {60, 64, 20, KIND(DEVICE), KIND(DEVICE)};
    const pc_options options = async_on(stream);
    batch *captured = batch_new(recipe);
    pc_plan *plan = batch_plan(captured);
    capture_begin(stream);
    EXPECT_OK(pc_plan_run(plan, &options, &last_error));
    pc_plan_destroy(plan);
    CUgraph graph = capture_end(stream);
    CUgraphExec exec = graph_instantiate(graph);
    CU(cuGraphDestroy, graph);
    for (int round = 0; round < 4; round++) {
        batch *later = batch_new(recipe);
        plan = batch_plan(later);
        plan_run(plan, NULL);
        pc_plan_destroy(plan);
        batch_free(later);
        if (round == 2)
            pc_trim();
        batch_scramble(captured);
        graph_launch(exec, stream);
        expect_batch_copied(captured);
    }
    CU(cuGraphExecDestroy, exec);
    batch_free(captured);
}

typedef struct bystander {
    CUstream stream;
    trial trials[DIRECTIONS];
    batch *batch;
} bystander;

/* Everything that makes the library allocate, free or wait. */
static void do_everything(size_t number, void *pointer) {
    (void)number;
    const bystander *b = pointer;
    const pc_options options = blocking_on(b->stream);
    pc_trim();
    for (size_t i = 0; i < DIRECTIONS; i++)
        EXPECT_OK(trial_copy(&b->trials[i], &options));
    pc_plan *plan = batch_plan(b->batch);
    plan_run(plan, &options);
    pc_plan_destroy(plan);
    pc_trim();
    EXPECT_OK(pc_prepare(0, &last_error));

    pc_stream created = 0;
    EXPECT_OK(pc_stream_create(&created, 0, &last_error));
    EXPECT_OK(pc_stream_synchronize(created, 0, &last_error));
    EXPECT_OK(pc_stream_destroy(created, 0, &last_error));
    for (pc_memory memory = PC_MEMORY_HOST; memory <= PC_MEMORY_DEVICE; memory++) {
        void *allocated = NULL;
        EXPECT_OK(pc_alloc(&allocated, NULL, 64, 64, memory, 0, &last_error));
        EXPECT_OK(pc_free(allocated, &last_error));
    }
}

static void check_beside_a_capture(bool in_another_thread) {
    bystander b = {.stream = stream_new(),
                   .batch = batch_new((batch_recipe){60, 64, 20, KIND(DEVICE), KIND(DEVICE)})};
    for (size_t i = 0; i < DIRECTIONS; i++)
        b.trials[i] =
            trial_new(shape_2d(200, 1500, 256, 208), directions[i].from, directions[i].to);
    trial captured = trial_new(shape_2d(8, 100, 16, 8), DEVICE, DEVICE);
    const pc_options options = async_on(stream);

    capture_begin(stream);
    EXPECT_OK(trial_copy(&captured, &options));
    if (in_another_thread)
        in_threads(1, do_everything, &b);
    else
        do_everything(0, &b);
    CUgraph graph = capture_end(stream);

    trial_replay(&captured, graph, stream);
    expect_batch_copied(b.batch);
    for (size_t i = 0; i < DIRECTIONS; i++) {
        EXPECT_COPIED(&b.trials[i]);
        trial_free(&b.trials[i]);
    }
    CU(cuGraphDestroy, graph);
    CU(cuStreamDestroy, b.stream);
    batch_free(b.batch);
    trial_free(&captured);
}

TEST(work_on_another_stream_leaves_a_capture_valid) {
    check_beside_a_capture(false);
}

TEST(work_in_another_thread_leaves_a_capture_valid) {
    check_beside_a_capture(true);
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_copies_between_every_pair_of_kinds),
        cmocka_unit_test(copies_that_would_be_staged_in_every_direction),
        cmocka_unit_test(large_pageable_transposes_and_mirrors),
        cmocka_unit_test(a_chain_of_copies_replays_in_order),
        cmocka_unit_test(memory_that_neither_the_driver_nor_the_host_has_is_refused),
        cmocka_unit_test(memory_allocated_in_the_capture_is_copied_within_its_bounds),
        cmocka_unit_test(in_a_plan_it_is_refused_and_the_capture_goes_on),
        cmocka_unit_test(a_blocking_copy_is_refused_and_the_capture_goes_on),
        cmocka_unit_test(the_per_thread_stream_can_be_captured),
        cmocka_unit_test(a_captured_plan_outlives_its_plan_its_graph_and_later_plans),
        cmocka_unit_test(work_on_another_stream_leaves_a_capture_valid),
        cmocka_unit_test(work_in_another_thread_leaves_a_capture_valid),
    };
    return RUN_TESTS(tests);
}
