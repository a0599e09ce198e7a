/* Many threads copy at once, and none is held up by another's stream. */
#include "support/support.h"

#include <unistd.h>

enum { THREADS = 12, MORE_THAN_THE_RINGS = 6 };

static CUstream own_stream(void) {
    CU(cuCtxSetCurrent, primary_context(0));
    return stream_new();
}

static void copy_at_random(size_t number, void *unused) {
    (void)unused;
    CUstream stream = own_stream();
    for (size_t round = scaled(DIRECTIONS, 4 * DIRECTIONS); round > 0; round--) {
        const direction d = directions[(number + round) % DIRECTIONS];
        const bool staged = d.from == PAGEABLE || d.to == PAGEABLE;
        const uint64_t most = staged ? 128 * KIB + scaled(256 * KIB, 2 * MIB) : 16 * KIB;
        const shape s =
            random_shape(random_between(ALIGNED_2D, staged ? NARROW_ROWS : ARBITRARY_ND),
                         random_between(most / 4, most));
        const pc_options options = one_in(2) ? async_on(stream) : blocking_on(stream);
        check_copy(s, d.from, d.to, &options);
        if (number == 0 && round % 4 == 0)
            pc_trim();
    }
    CU(cuStreamDestroy, stream);
}

TEST(twelve_threads_on_twelve_streams) {
    in_threads(THREADS, copy_at_random, NULL);
}

static void run_own_plans(size_t number, void *unused) {
    (void)unused;
    CUstream stream = own_stream();
    const pc_options options = async_on(stream);
    for (size_t round = scaled(2, 8); round > 0; round--) {
        batch *b = batch_new((batch_recipe){number % 2 ? 5 : 40, 256, 8, ALL_KINDS, KIND(DEVICE)});
        pc_plan *plan = batch_plan(b);
        EXPECT_OK(pc_plan_run(plan, &options, &last_error));
        pc_plan_destroy(plan);
        CU(cuStreamSynchronize, stream);
        expect_batch_copied(b);
        batch_free(b);
    }
    CU(cuStreamDestroy, stream);
}

TEST(twelve_threads_with_plans_of_their_own) {
    in_threads(THREADS, run_own_plans, NULL);
}

typedef struct shared_plan {
    pc_plan *plan;
    CUstream stream;
} shared_plan;

static void run_shared_plan(size_t number, void *pointer) {
    const shared_plan *shared = pointer;
    pc_options options = async_on(shared->stream);
    options.max_blocks = number % 3;
    for (int round = 0; round < 3; round++) {
        EXPECT_OK(pc_plan_run(shared->plan, &options, &last_error));
        plan_route(shared->plan, &options);
    }
}

/* On one stream, since runs that overlapped in time would race to write the same bytes. */
TEST(twelve_threads_run_one_plan_from_its_first_run) {
    batch *b = batch_new((batch_recipe){40, 64, 4, KIND(DEVICE), KIND(DEVICE)});
    shared_plan shared = {batch_plan(b), stream_new()};
    in_threads(THREADS, run_shared_plan, &shared);
    CU(cuStreamSynchronize, shared.stream);
    expect_batch_copied(b);
    CU(cuStreamDestroy, shared.stream);
    pc_plan_destroy(shared.plan);
    batch_free(b);
}

typedef struct standoff {
    size_t held;
    CUstream streams[MORE_THAN_THE_RINGS + 1];
    gate *gates[MORE_THAN_THE_RINGS];
    trial trials[MORE_THAN_THE_RINGS + 1];
} standoff;

/* The last thread's stream is free. It copies many times while the others wait with whatever they
 * have taken, and only then lets them go. */
static void copy_in_standoff(size_t number, void *pointer) {
    const standoff *s = pointer;
    const pc_options options = blocking_on(s->streams[number]);
    /* Gives the others the chance to take every ring first; no correct outcome depends on it. */
    if (number == s->held)
        usleep(20000);
    for (int round = number < s->held ? 1 : 20; round > 0; round--)
        EXPECT_OK(trial_copy(&s->trials[number], &options));
    for (size_t i = 0; number == s->held && i < s->held; i++)
        gate_open(s->gates[i]);
}

static void check_standoff(size_t held, direction of_held, direction of_free) {
    standoff s = {.held = held};
    for (size_t i = 0; i <= held; i++) {
        const direction d = i < held ? of_held : of_free;
        s.streams[i] = stream_new();
        s.trials[i] = trial_new(shape_2d(1024, 500, 1040, 1056), d.from, d.to);
    }
    for (size_t i = 0; i < held; i++)
        s.gates[i] = gate_shut(s.streams[i]);
    in_threads(held + 1, copy_in_standoff, &s);
    for (size_t i = 0; i < held; i++)
        gate_finish(s.gates[i]);
    for (size_t i = 0; i <= held; i++) {
        EXPECT_COPIED(&s.trials[i]);
        trial_free(&s.trials[i]);
        CU(cuStreamDestroy, s.streams[i]);
    }
}

static const direction up = {PAGEABLE, DEVICE}, down = {DEVICE, PAGEABLE};

TEST(a_stream_held_up_holds_up_no_other_threads_copy) {
    EXPECT_OK(pc_prepare(0, &last_error));
    for (size_t i = 0; i < DIRECTIONS; i++)
        check_standoff(1, i % 2 ? up : down, directions[i]);
    check_standoff(1, up, down);
    check_standoff(1, down, up);
}

TEST(nor_do_more_such_streams_than_there_are_rings) {
    EXPECT_OK(pc_prepare(0, &last_error));
    check_standoff(MORE_THAN_THE_RINGS, up, up);
    check_standoff(MORE_THAN_THE_RINGS, down, down);
    if (on_mock())
        EXPECT_AT_MOST(memory_now().pinned, 4 * 32 * MIB + 4 * MIB);
}

int main(void) {
    driver_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twelve_threads_on_twelve_streams),
        cmocka_unit_test(twelve_threads_with_plans_of_their_own),
        cmocka_unit_test(twelve_threads_run_one_plan_from_its_first_run),
        cmocka_unit_test(a_stream_held_up_holds_up_no_other_threads_copy),
        cmocka_unit_test(nor_do_more_such_streams_than_there_are_rings),
    };
    return RUN_TESTS(tests);
}
