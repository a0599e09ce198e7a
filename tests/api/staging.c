/* The staged route: where chunks begin and end, and what it does without its means. */
#include "support/support.h"

static CUstream stream;

static void check_route(shape s, direction d, const pc_options *options, route expected) {
    trial t = trial_new(s, d.from, d.to);
    pc_plan *plan = trial_plan(&t);
    trial_note(&t, options);
    assert_string_equal(route_name(plan_route(plan, options)), route_name(expected));
    pc_plan_destroy(plan);
    EXPECT_OK(trial_copy(&t, options));
    wait_if_async(options);
    EXPECT_COPIED(&t);
    trial_free(&t);
}

static void check_both_ways(shape up, uint32_t flags, route expected) {
    pc_options options = one_in(2) ? async_on(stream) : blocking_on(stream);
    options.flags |= flags;
    options.max_host_threads = random_between(0, 3);
    check_route(up, (direction){PAGEABLE, DEVICE}, &options, expected);
    check_route(shape_reversed(&up), (direction){DEVICE, PAGEABLE}, &options, expected);
}

TEST(small_copies_stay_with_the_driver) {
    check_both_ways(shape_2d(1024, 2, 2048, 1024), 0, ENGINE);
}

TEST(a_copy_may_go_round_the_ring_more_than_once) {
    check_both_ways(shape_2d(16400, 2100 + scaled(1, 4000), 16416, 16400), 0, STAGED);
}

TEST(a_row_may_be_larger_than_a_slot) {
    check_both_ways(shape_2d(4 * MIB + 4112, 2, 4 * MIB + 5000, 4 * MIB + 8192), 0, STAGED);
}

TEST(an_element_may_be_larger_than_a_slot) {
    const int64_t size = 4 * MIB + 1;
    check_both_ways(shape_nd(size, 1, (uint64_t[]){2}, (int64_t[]){-size}, (int64_t[]){size}), 0,
                    STAGED);
}

TEST(without_kernels_it_still_stages) {
    check_both_ways(shape_2d(24, 50000, 64, 32), PC_FLAG_NO_KERNELS, STAGED);
    check_both_ways(shape_3d(100, 30, 500, 128, 112), PC_FLAG_NO_KERNELS, STAGED);
    check_both_ways(shape_transpose(4, 700, 500), PC_FLAG_NO_KERNELS, STAGED);
    check_both_ways(shape_flip(3000, 500), PC_FLAG_NO_KERNELS, STAGED);
}

TEST(rows_of_each_width_that_has_a_loop_of_its_own) {
    static const uint64_t widths[] = {1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64};
    for (size_t i = 0; i < COUNT(widths); i++) {
        const uint64_t rows = (270 * KIB + scaled(1, 3 * MIB)) / widths[i];
        const shape s = shape_2d(widths[i], rows, widths[i] + random_between(1, 9), widths[i]);
        check_both_ways(s, 0, STAGED);
        check_copy(s, PAGEABLE, PAGEABLE, NULL);
        check_copy(shape_reversed(&s), PAGEABLE, PAGEABLE, NULL);
    }
}

TEST(without_pinned_or_scratch_memory_the_copy_is_still_right) {
    skip_unless(on_mock(), "only the mock can refuse memory at will");
    static const char *const allocators[][2] = {{"cuMemAllocHost_v2", "cuMemHostAlloc"},
                                                {"cuMemAlloc_v2", "cuMemAllocAsync"}};
    const shape shapes[] = {shape_2d(24, 20000, 64, 32), shape_flip(3000, 100)};
    uint64_t refusals = 0;
    for (size_t i = 0; i < COUNT(allocators) * COUNT(shapes) * 2; i++) {
        const shape s = shapes[i / 2 % COUNT(shapes)];
        trial t = i % 2 ? trial_new(s, PAGEABLE, DEVICE) : trial_new(s, DEVICE, PAGEABLE);
        pc_trim();
        const char *const *names = allocators[i / 2 / COUNT(shapes)];
        MOCK(pc_mock_fail)(names[0], 0, CUDA_ERROR_OUT_OF_MEMORY);
        MOCK(pc_mock_fail)(names[1], 0, CUDA_ERROR_OUT_OF_MEMORY);
        trial_run(&t, NULL);
        refusals += MOCK(pc_mock_clear_faults)();
        trial_free(&t);
    }
    EXPECT(refusals > 0);
    pc_trim();
    check_both_ways(shapes[0], 0, STAGED);
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_copies_stay_with_the_driver),
        cmocka_unit_test(a_copy_may_go_round_the_ring_more_than_once),
        cmocka_unit_test(a_row_may_be_larger_than_a_slot),
        cmocka_unit_test(an_element_may_be_larger_than_a_slot),
        cmocka_unit_test(without_kernels_it_still_stages),
        cmocka_unit_test(rows_of_each_width_that_has_a_loop_of_its_own),
        cmocka_unit_test(without_pinned_or_scratch_memory_the_copy_is_still_right),
    };
    return RUN_TESTS(tests);
}
