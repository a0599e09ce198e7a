/* What pc_plan_explain says of a run is what the driver then sees. */
#include "support/support.h"

static CUstream stream;

static uint64_t explained_calls(pc_plan *plan, const pc_options *options) {
    uint64_t sum = 0;
    for (const char *at = plan_text(plan, options); (at = strstr(at, " driver call")); at++) {
        const char *number = at;
        while (number[-1] != ' ')
            number--;
        sum += strtoull(number, NULL, 10);
    }
    return sum;
}

static uint64_t copies_queued(void) {
    return MOCK(pc_mock_calls)("cuMemcpyAsync") + MOCK(pc_mock_calls)("cuMemcpy3DAsync_v2");
}

/* Gives the number of calls. */
static uint64_t run_as_explained(pc_plan *plan, const pc_options *options) {
    const uint64_t explained = explained_calls(plan, options);
    const route first = plan_route(plan, options);
    note("%s", plan_text(plan, options));
    MOCK(pc_mock_reset_calls)();
    plan_run(plan, options);
    const uint64_t launches = MOCK(pc_mock_calls)("cuLaunchKernel");
    assert_int_equal(launches + copies_queued(), explained);
    EXPECT(first != KERNEL || launches > 0);
    EXPECT(first != ENGINE || launches == 0);
    /* Only staging marks its chunks with events. */
    EXPECT(first != STAGED || MOCK(pc_mock_calls)("cuEventRecord") > 0);
    return explained;
}

TEST(for_single_copies) {
    skip_unless(on_mock(), "this counts the mock's calls");
    for (size_t round = 0; round < 12 * DIRECTIONS; round++) {
        const direction d = directions[round % DIRECTIONS];
        const uint64_t bytes = random_magnitude(16, one_in(6) ? 3 * MIB : 100 * KIB);
        const pc_options options = bytes > 100 * KIB ? async_on(stream) : random_options(stream);
        const bool any_route = bytes <= 100 * KIB || kernels_expected();
        trial t = trial_new(
            random_shape(any_route ? random_between(ALIGNED_2D, FLIPPED) : ALIGNED_2D, bytes),
            d.from, d.to);
        pc_plan *plan = trial_plan(&t);
        run_as_explained(plan, &options);
        EXPECT_COPIED(&t);
        pc_plan_destroy(plan);
        trial_free(&t);
    }
}

TEST(for_plans_on_every_route) {
    skip_unless(on_mock(), "this counts the mock's calls");
    const unsigned any = KIND(DEVICE) | KIND(PINNED) | KIND(PAGEABLE);
    for (size_t round = 0; round < 10; round++) {
        batch *b = batch_new((batch_recipe){random_between(2, 300), 3000, 6, any, any});
        pc_plan *plan = batch_plan(b);
        const pc_options options = random_options(stream);
        run_as_explained(plan, &options);
        expect_batch_copied(b);
        pc_plan_destroy(plan);
        batch_free(b);
    }
}

TEST(scattered_pageable_rows_take_one_launch_for_each_chunk) {
    skip_unless(kernels_expected(), "without kernels, each row is a call");
    enum { ROWS = 1 << 16, WIDTH = 64 };
    buffer src = buffer_new(PAGEABLE, ROWS * WIDTH), dst = buffer_new(DEVICE, ROWS * WIDTH);
    uint64_t *from = calloc(ROWS, sizeof *from), *to = calloc(ROWS, sizeof *to);
    EXPECT(from && to);
    for (size_t row = 0; row < ROWS; row++)
        from[row] = to[row] = row * WIDTH;
    random_shuffle(from, ROWS);
    random_shuffle(to, ROWS);
    for (size_t row = 0; row < ROWS; row++)
        memcpy(dst.expected + to[row], src.expected + from[row], WIDTH);
    const pc_memcpynd_params row = {.struct_size = sizeof row,
                                    .element_size = WIDTH,
                                    .src_size = src.size,
                                    .dst_size = dst.size};
    pc_plan *plan = plan_new(0);
    EXPECT_OK(pc_plan_add_indexed(plan, dst.data, src.data, &row, to, from, ROWS, &last_error));
    const pc_options options = async_on(stream);
    if (on_mock())
        EXPECT_AT_MOST(run_as_explained(plan, &options), 8);
    else
        plan_run(plan, &options);
    EXPECT_BUFFER(&dst);

    capture_begin(stream);
    const uint64_t explained = explained_calls(plan, &options);
    EXPECT_OK(pc_plan_run(plan, &options, &last_error));
    CUgraph graph = capture_end(stream);
    const graph_census census = graph_count(graph);
    assert_int_equal(census.kernels + census.others, explained);
    EXPECT_AT_MOST(explained, 4);
    CU(cuGraphDestroy, graph);
    pc_plan_destroy(plan);
    free(from);
    free(to);
    buffer_free(&src);
    buffer_free(&dst);
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(for_single_copies),
        cmocka_unit_test(for_plans_on_every_route),
        cmocka_unit_test(scattered_pageable_rows_take_one_launch_for_each_chunk),
    };
    return RUN_TESTS(tests);
}
