/* PC_FLAG_DEFERRED: a copy of pageable memory only queues, and takes its place in the stream. */
#include "support/support.h"

#include <unistd.h>

static CUstream stream;

TEST(any_shape_in_any_direction) {
    for (size_t round = 0; round < scaled(6, 40) * DIRECTIONS; round++) {
        const direction d = directions[round % DIRECTIONS];
        pc_options options = deferred_on(one_in(4) ? NULL : stream);
        options.flags |= one_in(4) ? PC_FLAG_NO_KERNELS : 0;
        options.max_host_threads = random_between(0, 3);
        check_copy(random_shape(random_between(ALIGNED_2D, FLIPPED), random_magnitude(1, 64 * KIB)),
                   d.from, d.to, &options);
    }
}

TEST(round_the_ring_more_than_once) {
    const pc_options options = deferred_on(stream);
    const shape up = shape_2d(16400, 2700 + scaled(1, 4000), 16416, 16400);
    check_copy(up, PAGEABLE, DEVICE, &options);
    check_copy(shape_reversed(&up), DEVICE, PAGEABLE, &options);
}

/* Each leg's source gets its bytes from the leg before, and none has run when the calls return. */
static void check_chain(uint64_t rows) {
    static const memory_kind kinds[] = {DEVICE,   PAGEABLE, PAGEABLE, DEVICE,
                                        PAGEABLE, PINNED,   DEVICE};
    const shape s = shape_2d(1000, rows, 1000, 1000);
    const pc_options options = deferred_on(stream);
    buffer stops[COUNT(kinds)];
    for (size_t i = 0; i < COUNT(kinds); i++)
        stops[i] = buffer_new(kinds[i], 1000 * rows);
    gate *g = gate_shut(stream);
    for (size_t i = 1; i < COUNT(kinds); i++)
        EXPECT_OK(shape_copy(stops[i].data, stops[i - 1].data, &s, &options));
    /* Gives a thread that starts too early the chance to show it. */
    usleep(10000);
    for (size_t i = 0; i < COUNT(kinds); i++)
        EXPECT_BUFFER(&stops[i]);
    gate_finish(g);
    for (size_t i = 1; i < COUNT(kinds); i++) {
        memcpy(stops[i].expected, stops[0].expected, stops[0].size);
        EXPECT_BUFFER(&stops[i]);
    }
    for (size_t i = 0; i < COUNT(kinds); i++)
        buffer_free(&stops[i]);
}

TEST(it_waits_for_no_stream_and_keeps_the_streams_order) {
    EXPECT_OK(pc_prepare(0, &last_error));
    check_chain(1);
    check_chain(5000);
}

TEST(a_plan_may_be_destroyed_while_its_run_is_queued) {
    EXPECT_OK(pc_prepare(0, &last_error));
    const pc_options options = deferred_on(stream);
    const unsigned either = KIND(DEVICE) | KIND(PAGEABLE);
    batch *b = batch_new((batch_recipe){kernels_expected() ? 300 : 4, 200, 5, either, either});
    pc_plan *plan = batch_plan(b);
    gate *g = gate_shut(stream);
    EXPECT_OK(pc_plan_run(plan, &options, &last_error));
    pc_plan_destroy(plan);
    gate_finish(g);
    expect_batch_copied(b);
    batch_free(b);
}

TEST(it_uses_no_host_function) {
    skip_unless(on_mock(), "this counts the mock's calls");
    const pc_options options = deferred_on(stream);
    trial t = trial_new(shape_2d(4000, 1000, 4096, 4000), PAGEABLE, DEVICE);
    MOCK(pc_mock_reset_calls)();
    EXPECT_OK(trial_copy(&t, &options));
    EXPECT(MOCK(pc_mock_calls)("cuLaunchHostFunc") == 0);
    EXPECT(MOCK(pc_mock_calls)("cuStreamSynchronize") == 0);
    EXPECT(MOCK(pc_mock_calls)("cuStreamWaitValue32_v2") > 1);
    wait_if_async(&options);
    EXPECT_COPIED(&t);
    trial_free(&t);
}

TEST(without_its_means_the_call_waits_instead) {
    skip_unless(on_mock(), "only the mock can refuse at will");
    static const char *const refused[] = {"cuMemHostAlloc", "cuMemHostRegister_v2",
                                          "cuStreamWriteValue32_v2", "cuStreamWaitValue32_v2"};
    const pc_options options = deferred_on(stream);
    for (size_t i = 0; i < COUNT(refused); i++) {
        trial t = trial_new(shape_2d(4000, 100, 4096, 4000), DEVICE, PAGEABLE);
        pc_trim();
        MOCK(pc_mock_fail)(refused[i], 0, CUDA_ERROR_NOT_SUPPORTED);
        EXPECT_OK(trial_copy(&t, &options));
        EXPECT(MOCK(pc_mock_clear_faults)() > 0);
        EXPECT_COPIED(&t);
        trial_free(&t);
    }
}

TEST(pc_trim_ends_its_thread) {
    const pc_options options = deferred_on(stream);
    const shape small = shape_2d(100, 10, 128, 100);
    check_copy(small, PAGEABLE, DEVICE, &options);
    pc_trim();
    usleep(20000);
    const int64_t at_rest = thread_count();
    check_copy(small, PAGEABLE, DEVICE, &options);
    EXPECT(thread_count() > at_rest);
    pc_trim();
    while (thread_count() > at_rest)
        note("waiting for the thread to be gone");
}

TEST(after_a_failed_wait_the_memory_is_left_alone) {
    skip_unless(on_mock(), "only the mock recovers from a sticky error");
    const pc_options options = deferred_on(stream);
    trial t = trial_new(shape_2d(4000, 3000, 4000, 4096), DEVICE, PAGEABLE);
    EXPECT_OK(trial_copy(&t, &options));
    EXPECT(MOCK(pc_mock_set_sticky_error)(CUDA_ERROR_LAUNCH_FAILED) == 0);
    EXPECT_STATUS(PC_ERR_DRIVER, pc_stream_synchronize((pc_stream)stream, 0, &last_error));
    buffer_scramble(&t.dst);
    /* The stream now runs on, and would give a thread that was still waiting its turn. */
    EXPECT(MOCK(pc_mock_set_sticky_error)(0) == 0);
    CU(cuStreamSynchronize, stream);
    EXPECT_UNTOUCHED(&t);
    trial_run(&t, &options);
    trial_free(&t);
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_shape_in_any_direction),
        cmocka_unit_test(round_the_ring_more_than_once),
        cmocka_unit_test(it_waits_for_no_stream_and_keeps_the_streams_order),
        cmocka_unit_test(a_plan_may_be_destroyed_while_its_run_is_queued),
        cmocka_unit_test(it_uses_no_host_function),
        cmocka_unit_test(without_its_means_the_call_waits_instead),
        cmocka_unit_test(pc_trim_ends_its_thread),
        cmocka_unit_test(after_a_failed_wait_the_memory_is_left_alone),
    };
    return RUN_TESTS(tests);
}
