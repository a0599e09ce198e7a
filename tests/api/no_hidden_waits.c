/* A copy of device or pinned memory waits for nothing but its own stream, and async it only queues:
 * whatever other streams, host functions and threads are doing. */
#include "support/support.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { STREAMS = 6 };
static CUstream streams[STREAMS];

/* The shape for which host threads help most, and so are most tempting. */
static trial sparse_trial(bool upload, uint64_t rows) {
    const shape up = shape_2d(8, rows, 64, 8);
    return upload ? trial_new(up, PINNED, DEVICE) : trial_new(shape_reversed(&up), DEVICE, PINNED);
}

/* A host function that runs until it is released, and so holds up every other in the process. */
typedef struct blocker {
    atomic_bool started, gave_up;
    sem_t release;
} blocker;

static void block(void *pointer) {
    blocker *b = pointer;
    struct timespec deadline = {0};
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += on_mock() ? 120 : 15;
    atomic_store(&b->started, true);
    atomic_store(&b->gave_up, sem_timedwait(&b->release, &deadline) != 0);
}

TEST(another_streams_host_function_delays_no_copy) {
    static blocker b;
    EXPECT_OK(pc_prepare(0, &last_error));
    trial trials[] = {sparse_trial(true, 256 * KIB), sparse_trial(false, 256 * KIB),
                      trial_new(shape_2d(8, 4300000, 12, 8), PINNED, DEVICE),
                      trial_new(shape_2d(4000, 500, 4096, 4000), PAGEABLE, DEVICE)};
    sem_init(&b.release, 0, 0);
    CU(cuLaunchHostFunc, streams[0], block, &b);
    while (!atomic_load(&b.started))
        usleep(1000);
    static const uint32_t ways[] = {PC_FLAG_ASYNC, 0, PC_FLAG_ASYNC | PC_FLAG_DEFERRED};
    for (size_t i = 0; i < COUNT(trials) * COUNT(ways); i++) {
        pc_options options = blocking_on(streams[1]);
        options.flags = ways[i % COUNT(ways)];
        trial_run(&trials[i / COUNT(ways)], &options);
    }
    sem_post(&b.release);
    CU(cuStreamSynchronize, streams[0]);
    EXPECT(!atomic_load(&b.gave_up));
    for (size_t i = 0; i < COUNT(trials); i++)
        trial_free(&trials[i]);
}

TEST(async_copies_queue_as_deep_as_the_drivers_do) {
    pc_trim();
    EXPECT_OK(pc_prepare(0, &last_error));
    trial trials[STREAMS];
    gate *gates[STREAMS];
    for (size_t i = 0; i < STREAMS; i++)
        trials[i] = sparse_trial(i % 2 == 0, scaled(96, 1024) * KIB);
    for (size_t i = 0; i < STREAMS; i++)
        gates[i] = gate_shut(streams[i]);
    const int64_t threads_before = thread_count();
    if (on_mock())
        MOCK(pc_mock_reset_calls)();

    enum { MORE = 200 };
    for (size_t i = 0; i < STREAMS + MORE; i++) {
        const size_t which = i < STREAMS ? i : 0;
        const pc_options options = async_on(streams[which]);
        EXPECT_OK(trial_copy(&trials[which], &options));
    }
    EXPECT_AT_MOST(thread_count(), threads_before);
    if (on_mock()) {
        static const char *const forbidden[] = {"cuMemHostAlloc",         "cuMemHostRegister_v2",
                                                "cuLaunchHostFunc",       "cuStreamSynchronize",
                                                "cuStreamWaitValue32_v2", "cuEventSynchronize"};
        for (size_t i = 0; i < COUNT(forbidden); i++) {
            note("counting calls of %s", forbidden[i]);
            EXPECT(MOCK(pc_mock_calls)(forbidden[i]) == 0);
        }
        EXPECT(MOCK(pc_mock_calls)("cuLaunchKernel") + MOCK(pc_mock_calls)("cuMemcpy3DAsync_v2") ==
               STREAMS + MORE);
    }
    for (size_t i = 0; i < STREAMS; i++)
        gate_open(gates[i]);
    for (size_t i = 0; i < STREAMS; i++)
        gate_finish(gates[i]);
    for (size_t i = 0; i < STREAMS; i++) {
        EXPECT_COPIED(&trials[i]);
        trial_free(&trials[i]);
    }
}

static const batch_recipe needs_a_table = {400, 64, 4, KIND(DEVICE), KIND(DEVICE)};

static void *trim(void *unused) {
    pc_trim();
    return unused;
}

/* pc_trim waits for a table that the held stream has yet to read. */
TEST(a_thread_in_pc_trim_delays_no_plan) {
    skip_unless(kernels_expected(), "only kernels have tables");
    EXPECT_OK(pc_prepare(0, &last_error));
    pc_trim();
    batch *held = batch_new(needs_a_table), *free_to_run = batch_new(needs_a_table);
    const pc_options on_held = async_on(streams[0]), on_idle = blocking_on(streams[1]);
    pc_plan *first = batch_plan(held), *second = batch_plan(free_to_run);
    gate *g = gate_shut(streams[0]);
    EXPECT_OK(pc_plan_run(first, &on_held, &last_error));
    pc_plan_destroy(first);

    pthread_t trimmer;
    EXPECT(pthread_create(&trimmer, NULL, trim, NULL) == 0);
    /* Gives it the chance to get there first; no correct outcome depends on it. */
    usleep(50000);
    EXPECT_OK(pc_plan_run(second, &on_idle, &last_error));
    EXPECT(!gate_is_open(g));
    gate_open(g);
    pthread_join(trimmer, NULL);
    gate_finish(g);
    expect_batch_copied(held);
    expect_batch_copied(free_to_run);
    pc_plan_destroy(second);
    batch_free(held);
    batch_free(free_to_run);
}

/* Each dropped plan leaves a table that its stream, which is held up, still has to read. */
TEST(a_new_table_costs_no_more_after_many_old_ones) {
    skip_unless(on_mock() && kernels_expected(), "this counts the mock's calls, with kernels");
    EXPECT_OK(pc_prepare(0, &last_error));
    batch *b = batch_new(needs_a_table);
    gate *gates[STREAMS];
    for (size_t i = 0; i < STREAMS; i++)
        gates[i] = gate_shut(streams[i]);
    for (size_t round = 0; round < 60; round++) {
        const pc_options options = async_on(streams[round % STREAMS]);
        pc_plan *plan = batch_plan(b);
        MOCK(pc_mock_reset_calls)();
        EXPECT_OK(pc_plan_run(plan, &options, &last_error));
        EXPECT_AT_MOST(MOCK(pc_mock_calls)("cuEventQuery"), 8);
        pc_plan_destroy(plan);
    }
    for (size_t i = 0; i < STREAMS; i++)
        gate_open(gates[i]);
    for (size_t i = 0; i < STREAMS; i++)
        gate_finish(gates[i]);
    expect_batch_copied(b);
    batch_free(b);
}

static atomic_int status_inside = -1;

static void copy_on_the_host(void *pointer) {
    atomic_store(&status_inside, trial_copy(pointer, NULL));
}

/* The driver answers no question there. */
TEST(memory_declared_host_is_copied_inside_a_host_function) {
    shape s = shape_2d(100, 10, 128, 100);
    shape_set_memory(&s, PC_MEMORY_HOST, PC_MEMORY_HOST);
    trial t = trial_new(s, PAGEABLE, PAGEABLE);
    CU(cuLaunchHostFunc, streams[0], copy_on_the_host, &t);
    CU(cuStreamSynchronize, streams[0]);
    EXPECT(atomic_load(&status_inside) == PC_OK);
    EXPECT_COPIED(&t);
    trial_free(&t);
}

int main(void) {
    driver_start();
    for (size_t i = 0; i < STREAMS; i++)
        streams[i] = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_streams_host_function_delays_no_copy),
        cmocka_unit_test(async_copies_queue_as_deep_as_the_drivers_do),
        cmocka_unit_test(a_thread_in_pc_trim_delays_no_plan),
        cmocka_unit_test(a_new_table_costs_no_more_after_many_old_ones),
        cmocka_unit_test(memory_declared_host_is_copied_inside_a_host_function),
    };
    return RUN_TESTS(tests);
}
