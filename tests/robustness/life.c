/* What may befall a process or a thread between its copies, or during one. Each test is a process
 * of its own, in which the library starts cold. */
#include "round_trip.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static round_trip trip;

static void start(void) {
    driver_start();
    trip = round_trip_new();
}

/* ---- fork ---- */

static atomic_bool forks_done;

static void as_the_child(void *unused) {
    (void)unused;
    check_host_copy();
    if (trip.plan) {
        for (size_t leg = 0; leg < LEGS; leg++)
            EXPECT_STATUS(PC_ERR_NO_DRIVER, round_trip_leg(&trip, leg));
        EXPECT_STATUS(PC_ERR_NO_DRIVER, pc_prepare(0, &last_error));
        pc_plan_destroy(trip.plan);
    }
    pc_trim();
    check_host_copy();
}

static void fork_or_copy(size_t number, void *unused) {
    (void)unused;
    for (int forks = 0; number == 0 && forks < 8; forks++)
        in_child(as_the_child, NULL);
    if (number == 0)
        forks_done = true;
    while (!forks_done) {
        if (number == 1 && trip.plan)
            EXPECT_OK(round_trip_run(&trip));
        else
            check_host_copy();
        if (number == 2)
            pc_trim();
    }
}

static void fork_among_copies(void *unused) {
    (void)unused;
    in_threads(3, fork_or_copy, NULL);
    start();
    forks_done = false;
    in_threads(3, fork_or_copy, NULL);
    EXPECT_OK(round_trip_run(&trip));
}

TEST(a_fork_during_other_threads_copies) {
    skip_unless(!under_sanitizer(), "a sanitizer's own locks do not survive such a fork");
    in_child(fork_among_copies, NULL);
}

/* ---- A driver that is lost ---- */

static void shut_down(void *unused) {
    (void)unused;
    start();
    EXPECT_OK(round_trip_run(&trip));
    buffer_scramble(&trip.stops[LEGS - 1]);
    MOCK(pc_mock_set_shut_down)(1);
    for (size_t leg = 0; leg < LEGS; leg++) {
        EXPECT_STATUS(PC_ERR_NO_DRIVER, round_trip_leg(&trip, leg));
        EXPECT_MESSAGE("shut down");
    }
    EXPECT_BUFFER(&trip.stops[LEGS - 1]);
    EXPECT_BUFFER(&trip.stops[LEGS]);
    EXPECT_STATUS(PC_ERR_NO_DRIVER, pc_free(trip.stops[1].data, &last_error));
    EXPECT_STATUS(PC_ERR_NO_DRIVER, pc_prepare(0, &last_error));
    pc_plan_destroy(trip.plan);
    pc_trim();
    check_host_copy();
}

TEST(a_driver_that_has_shut_down) {
    skip_unless(on_mock(), "a real driver shuts down only in exit, which around_main tests");
    in_child(shut_down, NULL);
}

#define LOOK_UP(name) ((__typeof__(name) *)driver_symbol(#name))

static CUresult poison_the_context(void) {
    static const char trap[] = ".version 7.0\n.target sm_50\n.address_size 64\n"
                               ".visible .entry stop() { trap; }\n";
    CUmodule module = NULL;
    CUfunction stop = NULL;
    if (on_mock()) {
        EXPECT(MOCK(pc_mock_set_sticky_error)(CUDA_ERROR_LAUNCH_FAILED) == 0);
    } else {
        EXPECT(LOOK_UP(cuModuleLoadData)(&module, trap) == CUDA_SUCCESS);
        EXPECT(LOOK_UP(cuModuleGetFunction)(&stop, module, "stop") == CUDA_SUCCESS);
        LOOK_UP(cuLaunchKernel)(stop, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
    }
    return driver.cuCtxSynchronize();
}

TEST_ALONE(a_sticky_error_is_reported_by_every_route) {
    start();
    EXPECT_OK(round_trip_run(&trip));
    const CUresult sticky = poison_the_context();
    EXPECT(sticky != CUDA_SUCCESS);
    for (size_t leg = 0; leg < LEGS; leg++) {
        note("leg %zu", leg);
        EXPECT_STATUS(PC_ERR_DRIVER, round_trip_leg(&trip, leg));
        assert_int_equal(last_error.driver_code, sticky);
    }
    pc_plan_destroy(trip.plan);
    pc_trim();
    check_host_copy();

    /* cuda.h promises no recovery short of a new process. */
    if (on_mock()) {
        reset_primary_context(0);
        check_every_route(NULL);
    }
}

/* ---- Threads ---- */

static void *run_in_a_thread(void *(*body)(void *), void *argument, size_t stack_bytes) {
    pthread_attr_t attributes;
    pthread_t thread = 0;
    void *result = NULL;
    pthread_attr_init(&attributes);
    /* A guard so wide that no frame can step over it. */
    pthread_attr_setguardsize(&attributes, MIB);
    EXPECT(!stack_bytes || pthread_attr_setstacksize(&attributes, stack_bytes) == 0);
    EXPECT(pthread_create(&thread, &attributes, body, argument) == 0);
    pthread_join(thread, &result);
    pthread_attr_destroy(&attributes);
    return result;
}

/* Here no cancellation point lies outside the library, until the last line. */
static void *travel_while_cancelled(void *legs_done) {
    pthread_cancel(pthread_self());
    for (size_t leg = 0; leg < LEGS; leg++)
        *(size_t *)legs_done += round_trip_leg(&trip, leg) == PC_OK;
    pc_trim();
    ++*(size_t *)legs_done;
    pthread_testcancel();
    return NULL;
}

TEST_ALONE(cancellation_waits_until_the_call_has_returned) {
    start();
    /* The first call then has to wait, for the stream and for the driver's own threads. */
    gate *g = gate_shut(trip.stream);
    gate_open_soon(g);
    size_t legs_done = 0;
    EXPECT(run_in_a_thread(travel_while_cancelled, &legs_done, 0) == PTHREAD_CANCELED);
    gate_finish(g);
    assert_int_equal(legs_done, LEGS + 1);
    expect_arrived(&trip);
    EXPECT_OK(round_trip_run(&trip));
}

static void *copy_on_the_host(void *unused) {
    for (int round = 0; round < 100; round++)
        check_copy(random_any_shape(random_magnitude(1, 100 * KIB)), PAGEABLE, PAGEABLE, NULL);
    check_host_copy();
    return unused;
}

static void *use_everything(void *unused) {
    CU(cuCtxSetCurrent, primary_context(0));
    EXPECT_OK(round_trip_run(&trip));
    batch *b = batch_new((batch_recipe){60, 256, 8, ALL_KINDS, ALL_KINDS});
    pc_plan *plan = batch_plan(b);
    plan_run(plan, NULL);
    expect_batch_copied(b);
    batch_scramble(b);
    CUgraph graph = graph_set_anew(plan_new(0), plan);
    graph_run_once(graph, trip.stream);
    expect_batch_copied(b);
    return unused;
}

TEST_ALONE(a_small_stack_is_enough) {
    const size_t redzones = under_sanitizer() ? 16 : 1;
    run_in_a_thread(copy_on_the_host, NULL, 64 * KIB * redzones);
    start();
    run_in_a_thread(use_everything, NULL, 128 * KIB * redzones);
}

/* Every thread that there is, and so all that they start. */
static void squeeze_onto_one_cpu(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    DIR *tasks = opendir("/proc/self/task");
    EXPECT(tasks);
    for (const struct dirent *task = readdir(tasks); task; task = readdir(tasks))
        sched_setaffinity((pid_t)strtol(task->d_name, NULL, 10), sizeof one, &one);
    closedir(tasks);
}

TEST_ALONE(on_one_cpu_no_worker_is_started) {
    squeeze_onto_one_cpu();
    const int64_t threads = thread_count();
    check_host_copy();
    assert_int_equal(thread_count(), threads);
    start();
    EXPECT_OK(round_trip_run(&trip));
}

static void travel(size_t number, void *unused) {
    (void)number, (void)unused;
    CU(cuCtxSetCurrent, primary_context(0));
    round_trip own = round_trip_new();
    EXPECT_OK(round_trip_run(&own));
    round_trip_free(&own);
}

TEST_ALONE(workers_that_come_to_share_one_cpu_still_finish) {
    start();
    EXPECT_OK(round_trip_run(&trip));
    squeeze_onto_one_cpu();
    in_threads(3, travel, NULL);
}

int main(void) {
    driver_probe();
    driver_open();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fork_during_other_threads_copies),
        cmocka_unit_test(a_driver_that_has_shut_down),
        cmocka_unit_test(a_sticky_error_is_reported_by_every_route),
        cmocka_unit_test(cancellation_waits_until_the_call_has_returned),
        cmocka_unit_test(a_small_stack_is_enough),
        cmocka_unit_test(on_one_cpu_no_worker_is_started),
        cmocka_unit_test(workers_that_come_to_share_one_cpu_still_finish),
    };
    return RUN_TESTS(tests);
}
