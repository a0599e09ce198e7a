/* What a plan accepts, refuses and reports. */
#include "support/support.h"

static CUstream stream;

enum { COLUMNS = 32768, ROWS = 4 };

static shape column(void) {
    shape s = shape_nd(4, 1, (uint64_t[]){ROWS}, (int64_t[]){4}, (int64_t[]){4 * COLUMNS});
    shape_set_sizes(&s, PC_SIZE_UNKNOWN, PC_SIZE_UNKNOWN);
    return s;
}

static void add_column(pc_plan *plan, const trial *matrix, size_t x) {
    const shape s = column();
    EXPECT_OK(shape_add(plan, matrix->dst.data + 4 * x, matrix->src.data + 4 * ROWS * x, &s));
}

static void add_all_columns(pc_plan *plan, const trial *matrix, bool indexed) {
    static uint64_t src_offsets[COLUMNS], dst_offsets[COLUMNS];
    for (size_t x = 0; x < COLUMNS; x++) {
        src_offsets[x] = 4 * ROWS * x;
        dst_offsets[x] = 4 * x;
        if (!indexed)
            add_column(plan, matrix, x);
    }
    const shape s = column();
    if (indexed)
        EXPECT_OK(pc_plan_add_indexed(plan, matrix->dst.data, matrix->src.data, &s.nd, dst_offsets,
                                      src_offsets, COLUMNS, &last_error));
    memset(dst_offsets, 0xff, sizeof dst_offsets);
}

TEST(a_matrix_may_be_written_column_by_column_but_no_column_twice) {
    for (int indexed = 0; indexed < 2; indexed++) {
        trial matrix = trial_new(shape_transpose(4, ROWS, COLUMNS), DEVICE, DEVICE);
        pc_plan *plan = plan_new(0);
        add_all_columns(plan, &matrix, indexed);
        plan_run(plan, NULL);
        EXPECT_COPIED(&matrix);

        buffer_scramble(&matrix.src);
        add_column(plan, &matrix, 12345);
        for (int run = 0; run < 2; run++) {
            EXPECT_STATUS(PC_ERR_OVERLAP, pc_plan_run(plan, NULL, &last_error));
            EXPECT(last_error.index == COLUMNS && last_error.other_index == 12345);
        }
        EXPECT_UNTOUCHED(&matrix);
        pc_plan_destroy(plan);
        trial_free(&matrix);
    }
}

TEST(one_copy_may_not_read_what_another_writes) {
    const shape s = shape_2d(8, 4, 16, 16);
    shape empty = s;
    empty.p2.flags = PC_ALLOW_EMPTY;
    empty.p2.height = 0;
    for (memory_kind kind = DEVICE; kind <= PAGEABLE; kind++) {
        buffer b = buffer_new(kind, 256);
        pc_plan *plan = plan_new(0);
        EXPECT_OK(shape_add(plan, NULL, NULL, &empty));
        EXPECT_OK(shape_add(plan, b.data + 64, b.data, &s));
        EXPECT_STATUS(PC_ERR_INVALID_VALUE, shape_add(plan, NULL, b.data, &s));
        EXPECT_OK(shape_add(plan, b.data + 128, b.data + 71, &s));
        EXPECT_STATUS(PC_ERR_OVERLAP, pc_plan_run(plan, NULL, &last_error));
        EXPECT(last_error.index == 2 && last_error.other_index == 1);
        EXPECT_BUFFER(&b);

        pc_plan_clear(plan);
        EXPECT_OK(shape_add(plan, b.data + 64, b.data, &s));
        EXPECT_OK(shape_add(plan, b.data + 128, b.data + 72, &s));
        plan_run(plan, NULL);
        model_copy(b.expected + 64, b.expected, &s);
        model_copy(b.expected + 128, b.expected + 72, &s);
        EXPECT_BUFFER(&b);
        pc_plan_destroy(plan);
        buffer_free(&b);
    }
}

TEST(a_refused_add_leaves_the_plan_as_it_was) {
    trial kept = trial_new(shape_2d(8, 8, 16, 16), DEVICE, DEVICE);
    trial spared = trial_new(shape_nd(64, 0, NULL, NULL, NULL), DEVICE, DEVICE);
    pc_plan *plan = trial_plan(&kept);
    pc_memcpynd_params *page = &spared.shape.nd;
    page->element_size = 16;
    const uint64_t good[] = {0, 16, 48}, past[] = {0, 16, 49}, wrapping[] = {0, 16, UINT64_MAX};
    uint8_t *dst = spared.dst.data, *src = spared.src.data;
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS,
                  pc_plan_add_indexed(plan, dst, src, page, past, good, 3, &last_error));
    EXPECT(last_error.index == 3);
    shape_set_sizes(&spared.shape, PC_SIZE_UNKNOWN, PC_SIZE_UNKNOWN);
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS,
                  pc_plan_add_indexed(plan, dst, src, page, good, past, 3, &last_error));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE,
                  pc_plan_add_indexed(plan, dst, src, page, good, wrapping, 3, &last_error));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE,
                  pc_plan_add_indexed(plan, dst, src, page, NULL, good, 3, &last_error));
    plan_run(plan, NULL);
    EXPECT_COPIED(&kept);
    EXPECT_UNTOUCHED(&spared);
    pc_plan_destroy(plan);
    trial_free(&kept);
    trial_free(&spared);
}

TEST(an_empty_plan_runs_and_null_is_no_plan) {
    trial t = trial_new(shape_2d(8, 8, 16, 16), DEVICE, DEVICE);
    pc_plan *plan = trial_plan(&t);
    pc_plan_clear(plan);
    plan_run(plan, NULL);
    EXPECT_UNTOUCHED(&t);
    pc_plan_destroy(plan);

    pc_plan_clear(NULL);
    pc_plan_destroy(NULL);
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_plan_run(NULL, NULL, &last_error));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, shape_add(NULL, t.dst.data, t.src.data, &t.shape));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_plan_create(NULL, 0, &last_error));
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, pc_plan_create(&plan, 0x40, &last_error));
    trial_free(&t);
}

TEST(a_plan_over_freed_memory_is_refused_and_the_context_survives) {
    static const memory_kind kinds[] = {DEVICE, PINNED, MANAGED, POOL};
    for (size_t i = 0; i < COUNT(kinds) * 4; i++) {
        const bool ran_before = i & 1, replaced = i & 2;
        trial kept = trial_new(shape_2d(8, 80, 16, 16), DEVICE, DEVICE);
        trial lost = trial_new(kept.shape, kinds[i / 4], DEVICE);
        pc_plan *plan = trial_plan(&kept);
        trial_add(&lost, plan);
        if (ran_before)
            plan_run(plan, NULL);
        buffer_scramble(&kept.dst);
        buffer_free(&lost.src);
        /* The driver will most likely hand out the same address again. */
        lost.src = buffer_new(replaced ? kinds[i / 4] : PAGEABLE, kept.src.size);

        EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_plan_run(plan, NULL, &last_error));
        EXPECT(last_error.index == 1);
        CU(cuCtxSynchronize);
        EXPECT_UNTOUCHED(&kept);
        trial_run(&kept, NULL);
        pc_plan_destroy(plan);
        trial_free(&kept);
        trial_free(&lost);
    }
}

static graph_census captured_run(pc_plan *plan, pc_options options) {
    capture_begin(stream);
    EXPECT_OK(pc_plan_run(plan, &options, &last_error));
    CUgraph graph = capture_end(stream);
    const graph_census census = graph_count(graph);
    CU(cuGraphDestroy, graph);
    return census;
}

static const batch_recipe reachable[] = {
    {5, KIB, 0, KIND(DEVICE) | KIND(PINNED), KIND(DEVICE)},
    {200, 256, 0, KIND(DEVICE), KIND(DEVICE) | KIND(PINNED)},
    {4, 256, 2000, KIND(DEVICE), KIND(DEVICE)},
};

TEST(copies_among_device_and_pinned_memory_are_one_launch_within_max_blocks) {
    skip_unless(kernels_expected(), "there are no kernels");
    for (size_t i = 0; i < COUNT(reachable); i++) {
        batch *b = batch_new(reachable[i]);
        pc_plan *plan = batch_plan(b);
        pc_options options = async_on(stream);
        EXPECT(plan_route(plan, &options) == KERNEL);
        for (options.max_blocks = 0; options.max_blocks < 4; options.max_blocks++) {
            const graph_census census = captured_run(plan, options);
            EXPECT(census.kernels == 1 && census.others == 0);
            if (options.max_blocks)
                EXPECT_AT_MOST(census.most_blocks, options.max_blocks);
        }
        options.flags |= PC_FLAG_NO_KERNELS;
        if (i == 0)
            EXPECT(captured_run(plan, options).kernels == 0);
        pc_plan_destroy(plan);
        batch_free(b);
    }
}

TEST(a_single_copy_keeps_within_max_blocks) {
    skip_unless(kernels_expected(), "there are no kernels");
    size_t kernels = 0;
    for (shape_family family = 0; family < SHAPE_FAMILIES; family++) {
        trial t = trial_new(random_shape(family, 2 * MIB), DEVICE, DEVICE);
        pc_options options = async_on(stream);
        options.max_blocks = 3;
        capture_begin(stream);
        EXPECT_OK(trial_copy(&t, &options));
        CUgraph graph = capture_end(stream);
        const graph_census census = graph_count(graph);
        EXPECT_AT_MOST(census.most_blocks, 3);
        kernels += census.kernels;
        CU(cuGraphDestroy, graph);
        trial_free(&t);
    }
    EXPECT(kernels > 0);
}

TEST(running_an_unchanged_plan_again_uploads_and_allocates_nothing) {
    skip_unless(on_mock() && kernels_expected(), "this counts the mock's calls, with kernels");
    static const char *const costly[] = {
        "cuMemAlloc_v2",   "cuMemAllocAsync",      "cuMemAllocHost_v2",  "cuMemHostAlloc",
        "cuMemcpyHtoD_v2", "cuMemcpyHtoDAsync_v2", "cuMemcpyAsync",      "cuMemcpy2DAsync_v2",
        "cuMemcpy3D_v2",   "cuMemcpy3DAsync_v2",   "cuStreamSynchronize"};
    const pc_options options = async_on(stream);
    for (size_t i = 0; i < COUNT(reachable); i++) {
        batch *b = batch_new(reachable[i]);
        pc_plan *plan = batch_plan(b);
        plan_run(plan, &options);
        batch_scramble(b);
        MOCK(pc_mock_reset_calls)();
        EXPECT_OK(pc_plan_run(plan, &options, &last_error));
        for (size_t name = 0; name < COUNT(costly); name++) {
            note("counting calls of %s", costly[name]);
            EXPECT(MOCK(pc_mock_calls)(costly[name]) == 0);
        }
        EXPECT(MOCK(pc_mock_calls)("cuLaunchKernel") == 1);
        wait_if_async(&options);
        expect_batch_copied(b);
        pc_plan_destroy(plan);
        batch_free(b);
    }
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_matrix_may_be_written_column_by_column_but_no_column_twice),
        cmocka_unit_test(one_copy_may_not_read_what_another_writes),
        cmocka_unit_test(a_refused_add_leaves_the_plan_as_it_was),
        cmocka_unit_test(an_empty_plan_runs_and_null_is_no_plan),
        cmocka_unit_test(a_plan_over_freed_memory_is_refused_and_the_context_survives),
        cmocka_unit_test(copies_among_device_and_pinned_memory_are_one_launch_within_max_blocks),
        cmocka_unit_test(a_single_copy_keeps_within_max_blocks),
        cmocka_unit_test(running_an_unchanged_plan_again_uploads_and_allocates_nothing),
    };
    return RUN_TESTS(tests);
}
