/* Very sparse pinned memory is staged too, where host threads may help: in a blocking copy, and in
 * a deferred one, whose host part must run in stream order. */
#include "support/support.h"

enum { STREAMS = 6 };
static CUstream streams[STREAMS];

static trial sparse_trial(bool upload, uint64_t rows) {
    const uint64_t width = random_between(1, 12);
    const shape up = shape_2d(width, rows, 64 + random_between(0, 9), width + (one_in(2) ? 4 : 0));
    return upload ? trial_new(up, PINNED, DEVICE) : trial_new(shape_reversed(&up), DEVICE, PINNED);
}

static const uint64_t enough_rows = 256 * KIB;

static bool is_staged(const trial *t, const pc_options *options) {
    pc_plan *plan = trial_plan(t);
    const bool staged = plan_route(plan, options) == STAGED;
    pc_plan_destroy(plan);
    return staged;
}

static void skip_with_few_cpus(void) {
    pc_trim();
    const int64_t at_rest = thread_count();
    check_copy(shape_2d(4000, 8000, 4096, 4000), PAGEABLE, PAGEABLE, NULL);
    skip_unless(thread_count() >= at_rest + 15, "the CPU quota is too low");
}

TEST(it_is_staged_given_threads_enough) {
    trial t = sparse_trial(true, 2 * enough_rows);
    pc_options options = deferred_on(streams[0]);
    const bool with_many = is_staged(&t, &options);
    const pc_options plain = async_on(streams[0]), blocking = blocking_on(streams[0]);
    EXPECT(!is_staged(&t, &plain) && is_staged(&t, &blocking) == with_many);
    options.max_host_threads = 1;
    EXPECT(!is_staged(&t, &options));
    trial_free(&t);
    if (!with_many)
        skip_with_few_cpus();
    EXPECT(with_many);
}

/* On a stream that runs its work at once, and on one that leaves it until it is waited for. */
static void check_staged(shape up, uint32_t flags) {
    pc_options options = deferred_on(streams[0]);
    options.flags |= flags;
    for (int upload = 0; upload < 2; upload++) {
        trial t =
            upload ? trial_new(up, PINNED, DEVICE) : trial_new(shape_reversed(&up), DEVICE, PINNED);
        if (!is_staged(&t, &options)) {
            trial_free(&t);
            skip_with_few_cpus();
            FAIL("the copy is not staged");
        }
        configure_mock("EAGER", "1");
        trial_run(&t, &options);
        configure_mock("EAGER", "0");
        trial_run(&t, &options);
        if (on_mock()) {
            MOCK(pc_mock_reset_calls)();
            trial_run(&t, &options);
            EXPECT(MOCK(pc_mock_calls)("cuStreamWaitValue32_v2") > 1);
        }
        trial_free(&t);
    }
}

TEST(in_one_chunk_in_a_few_and_in_every_slot) {
    check_staged(shape_2d(1, 400000, 67, 1), 0);
    check_staged(shape_3d(4, 1000, 400, 72, 8), 0);
    check_staged(shape_2d(4, 1100000 + scaled(1, 5000000), 12, 4), PC_FLAG_NO_KERNELS);
}

TEST(with_an_axis_reversed_or_two_exchanged) {
    const uint64_t extent[] = {600, 500};
    check_staged(shape_nd(2, 2, extent, (int64_t[]){-70, 43000}, (int64_t[]){2, 1200}), 0);
    check_staged(shape_nd(2, 2, extent, (int64_t[]){36000, 70}, (int64_t[]){2, 1200}), 0);
}

/* Waking them would take longer than the device does. */
TEST(a_short_copy_does_not_wait_for_sleeping_workers) {
    const pc_options options = blocking_on(streams[0]);
    trial t = trial_new(shape_2d(1, 90000, 67, 1), PINNED, DEVICE);
    EXPECT(!is_staged(&t, &options));
    pc_trim();
    const int64_t at_rest = thread_count();
    trial_run(&t, &options);
    EXPECT_AT_MOST(thread_count(), at_rest);
    trial_free(&t);
}

TEST(round_the_ring_more_than_once) {
    check_staged(shape_2d(8, 4300000 + scaled(1, 5000000), 12, 8), PC_FLAG_NO_KERNELS);
}

TEST(where_streams_cannot_wait_for_words_or_write_them) {
    skip_unless(on_mock(), "only the mock can refuse at will");
    static const char *const refused[] = {"cuStreamWriteValue32_v2", "cuStreamWaitValue32_v2"};
    for (size_t i = 0; i < COUNT(refused); i++) {
        MOCK(pc_mock_fail)(refused[i], 0, CUDA_ERROR_NOT_SUPPORTED);
        pc_options options = deferred_on(streams[0]);
        options.flags |= PC_FLAG_NO_KERNELS;
        const shape up = shape_2d(4, 300000, 12, 4);
        check_copy(up, PINNED, DEVICE, &options);
        check_copy(shape_reversed(&up), DEVICE, PINNED, &options);
        EXPECT(MOCK(pc_mock_clear_faults)() > 0);
    }
}

/* The first chunk's driver call fails, when the workers have just begun on all of them. */
TEST(a_call_that_fails_is_done_with_the_memory) {
    skip_unless(on_mock(), "only the mock can fail at will");
    pc_options options = deferred_on(streams[0]);
    options.flags |= PC_FLAG_NO_KERNELS;
    trial t = trial_new(shape_2d(4, 1100000, 36, 4), PINNED, DEVICE);
    configure_mock("EAGER", "1");
    const bool staged = is_staged(&t, &options);
    MOCK(pc_mock_fail)(staged ? "cuMemcpyAsync" : "cuMemcpy3DAsync_v2", 1, CUDA_ERROR_UNKNOWN);
    const pc_status status = trial_copy(&t, &options);
    buffer_scramble(&t.src);
    configure_mock("EAGER", "0");
    EXPECT(status == PC_ERR_DRIVER && MOCK(pc_mock_clear_faults)() == 1);
    trial_run(&t, &options);
    trial_free(&t);
}

TEST(both_ways_with_any_options) {
    for (uint32_t i = 0; i < 8; i++) {
        trial t = sparse_trial(i & 4, enough_rows + random_between(0, scaled(KIB, MIB)));
        pc_options options = blocking_on(streams[0]);
        options.flags = (i & PC_FLAG_NO_KERNELS) | (i & 1 ? PC_FLAG_ASYNC | PC_FLAG_DEFERRED : 0);
        trial_run(&t, &options);
        trial_free(&t);
    }
}

/* Each stream's source gets its bytes only behind the gate, and its plan is gone by then. */
static void check_queued(size_t stream_count, uint32_t flags) {
    EXPECT_OK(pc_prepare(0, &last_error));
    trial trials[STREAMS];
    refill earlier[STREAMS];
    gate *gates[STREAMS];
    for (size_t i = 0; i < STREAMS; i++) {
        trials[i] = sparse_trial(i % 2, enough_rows);
        earlier[i] = refill_new(&trials[i].src);
    }
    for (size_t i = 0; i < stream_count; i++)
        gates[i] = gate_shut(streams[i]);
    for (size_t i = 0; i < STREAMS; i++) {
        pc_options options = async_on(streams[i % stream_count]);
        options.flags |= flags;
        pc_plan *plan = trial_plan(&trials[i]);
        refill_queue(&earlier[i], (CUstream)options.stream);
        EXPECT_OK(pc_plan_run(plan, &options, &last_error));
        pc_plan_destroy(plan);
    }
    for (size_t i = 0; i < stream_count; i++)
        gate_open_soon(gates[i]);
    pc_trim();
    for (size_t i = 0; i < stream_count; i++)
        gate_finish(gates[i]);
    for (size_t i = 0; i < STREAMS; i++) {
        trial_note(&trials[i], NULL);
        EXPECT_COPIED(&trials[i]);
        refill_free(&earlier[i]);
        trial_free(&trials[i]);
    }
}

TEST(copies_queue_up_on_one_stream_without_waiting) {
    check_queued(1, 0);
    check_queued(1, PC_FLAG_DEFERRED);
}

TEST(and_on_more_streams_than_there_are_rings) {
    check_queued(STREAMS, 0);
    check_queued(4, PC_FLAG_DEFERRED);
}

static void copy_back_to_back(size_t number, void *trials) {
    CU(cuCtxSetCurrent, primary_context(0));
    const trial *t = (const trial *)trials + number;
    const pc_options options = deferred_on(streams[number]);
    for (size_t round = scaled(1, 20); round > 0; round--) {
        EXPECT_OK(trial_copy(t, &options));
        if (number == 0)
            pc_trim();
        EXPECT_OK(trial_copy(t, &options));
        wait_if_async(&options);
        trial_run(t, &options);
    }
}

TEST(threads_share_the_workers_and_the_rings) {
    trial trials[STREAMS];
    for (size_t i = 0; i < STREAMS; i++)
        trials[i] = sparse_trial(i % 2, enough_rows);
    configure_mock("EAGER", "1");
    in_threads(STREAMS, copy_back_to_back, trials);
    configure_mock("EAGER", "0");
    for (size_t i = 0; i < STREAMS; i++)
        trial_free(&trials[i]);
}

int main(void) {
    driver_start();
    for (size_t i = 0; i < STREAMS; i++)
        streams[i] = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_staged_given_threads_enough),
        cmocka_unit_test(in_one_chunk_in_a_few_and_in_every_slot),
        cmocka_unit_test(with_an_axis_reversed_or_two_exchanged),
        cmocka_unit_test(a_short_copy_does_not_wait_for_sleeping_workers),
        cmocka_unit_test(round_the_ring_more_than_once),
        cmocka_unit_test(where_streams_cannot_wait_for_words_or_write_them),
        cmocka_unit_test(a_call_that_fails_is_done_with_the_memory),
        cmocka_unit_test(both_ways_with_any_options),
        cmocka_unit_test(copies_queue_up_on_one_stream_without_waiting),
        cmocka_unit_test(and_on_more_streams_than_there_are_rings),
        cmocka_unit_test(threads_share_the_workers_and_the_rings),
    };
    return RUN_TESTS(tests);
}
