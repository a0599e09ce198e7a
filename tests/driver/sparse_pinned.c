/* Very sparse pinned memory is staged too. Async, the host's part must then run in stream order. */
#include "support/support.h"

enum { STREAMS = 6 };
static CUstream streams[STREAMS];

static trial sparse_trial(bool upload, uint64_t rows) {
    const uint64_t width = random_between(1, 12);
    const shape up = shape_2d(width, rows, 64 + random_between(0, 9), width + (one_in(2) ? 4 : 0));
    return upload ? trial_new(up, PINNED, DEVICE) : trial_new(shape_reversed(&up), DEVICE, PINNED);
}

static const uint64_t enough_rows = 256 * KIB;

TEST(it_is_staged_given_threads_enough) {
    trial t = sparse_trial(true, 2 * enough_rows);
    pc_plan *plan = trial_plan(&t);
    pc_options options = async_on(streams[0]);
    const route with_many = plan_route(plan, &options);
    options.max_host_threads = 1;
    EXPECT(plan_route(plan, &options) != STAGED);
    pc_plan_destroy(plan);

    pc_trim();
    const int64_t at_rest = thread_count();
    check_copy(shape_2d(4000, 8000, 4096, 4000), PAGEABLE, PAGEABLE, NULL);
    trial_free(&t);
    skip_unless(with_many == STAGED || thread_count() >= at_rest + 7, "the CPU quota is too low");
    EXPECT(with_many == STAGED);
}

TEST(both_ways_with_any_options) {
    for (uint32_t i = 0; i < 8; i++) {
        trial t = sparse_trial(i & 4, enough_rows + random_between(0, scaled(KIB, MIB)));
        pc_options options = blocking_on(streams[0]);
        options.flags = i & (PC_FLAG_ASYNC | PC_FLAG_NO_KERNELS);
        trial_run(&t, &options);
        trial_free(&t);
    }
}

/* Each stream's source gets its bytes only behind the gate, and its plan is gone by then. */
static void check_queued(size_t stream_count) {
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
        const pc_options options = async_on(streams[i % stream_count]);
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
    check_queued(1);
}

TEST(and_on_more_streams_than_there_are_rings) {
    check_queued(STREAMS);
}

int main(void) {
    driver_start();
    for (size_t i = 0; i < STREAMS; i++)
        streams[i] = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_staged_given_threads_enough),
        cmocka_unit_test(both_ways_with_any_options),
        cmocka_unit_test(copies_queue_up_on_one_stream_without_waiting),
        cmocka_unit_test(and_on_more_streams_than_there_are_rings),
    };
    return RUN_TESTS(tests);
}
