/* Sixteen threads mix every route, plan and graph, and check each result, while memory stays flat.
 * The argument gives the seconds; without one, it is 120 on a GPU and 1 on the mock. */
#include "support/support.h"

#include <malloc.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 16 };

static double seconds;
static _Atomic size_t by_route[ROUTES], results;

static double now(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static trial small_trial(void) {
    const direction d = RANDOM_PICK(directions);
    return trial_new(random_any_shape(random_magnitude(1, on_mock() ? 512 : 4 * KIB)), d.from,
                     d.to);
}

static void copy_by_route(const trial *t, const pc_options *options) {
    pc_plan *plan = trial_plan(t);
    by_route[plan_route(plan, options)]++;
    pc_plan_destroy(plan);
    trial_run(t, options);
}

static void copy_any_shape(CUstream stream) {
    const pc_options options = random_options(stream);
    trial t = small_trial();
    copy_by_route(&t, &options);
    trial_free(&t);
}

static void copy_much(CUstream stream) {
    const direction d = RANDOM_PICK(directions);
    const uint64_t bytes = random_magnitude(32 * KIB, on_mock() ? 48 * KIB : 8 * MIB);
    const pc_options options = one_in(2) ? async_on(stream) : blocking_on(stream);
    trial t =
        trial_new(random_shape(random_between(ALIGNED_2D, MISALIGNED_3D), bytes), d.from, d.to);
    copy_by_route(&t, &options);
    trial_free(&t);
}

static batch *random_batch(unsigned from, unsigned to) {
    return batch_new((batch_recipe){random_between(1, 40), on_mock() ? 64 : 256, 4, from, to});
}

static void run_a_plan(CUstream stream) {
    const pc_options options = async_on(stream);
    batch *b = random_batch(ALL_KINDS, ALL_KINDS);
    pc_plan *plan = batch_plan(b);
    plan_run(plan, &options);
    expect_batch_copied(b);
    batch_scramble(b);
    EXPECT_OK(pc_plan_run(plan, &options, &last_error));
    pc_plan_destroy(plan);
    CU(cuStreamSynchronize, stream);
    expect_batch_copied(b);
    batch_free(b);
}

/* The global mode would forbid the other threads' own allocations. */
static void replay_a_capture(CUstream stream) {
    const pc_options options = async_on(stream);
    trial t = small_trial();
    CU(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    EXPECT_OK(trial_copy(&t, &options));
    CUgraph graph = capture_end(stream);
    trial_replay(&t, graph, stream);
    CU(cuGraphDestroy, graph);
    trial_free(&t);
}

static void launch_and_change_a_node(CUstream stream) {
    batch *first = random_batch(KIND(DEVICE) | KIND(PINNED), KIND(DEVICE));
    batch *second = random_batch(KIND(DEVICE), KIND(DEVICE) | KIND(PINNED));
    CUgraph graph = graph_new();
    pc_plan *plan = batch_plan(first);
    pc_graph_node node = graph_add(graph, plan, NULL);
    CUgraphExec exec = graph_instantiate(graph);
    graph_launch(exec, stream);
    expect_batch_copied(first);

    pc_plan_clear(plan);
    batch_add(second, plan);
    EXPECT_OK(pc_graph_set(kernels_expected() ? exec : NULL, node, plan, NULL, &last_error));
    pc_plan_destroy(plan);
    if (kernels_expected())
        graph_launch(exec, stream);
    else
        graph_run_once(graph, stream);
    expect_batch_copied(second);
    CU(cuGraphExecDestroy, exec);
    CU(cuGraphDestroy, graph);
    batch_free(first);
    batch_free(second);
}

typedef struct spell {
    double end;
    size_t least_turns;
    bool trims;
} spell;

static void mix(size_t number, void *pointer) {
    static void (*const activities[])(CUstream) = {copy_any_shape,   copy_much,
                                                   run_a_plan,       copy_much,
                                                   replay_a_capture, launch_and_change_a_node};
    const spell *s = pointer;
    CU(cuCtxSetCurrent, primary_context(0));
    CUstream stream = stream_new();
    for (size_t turn = 0; turn < s->least_turns || now() < s->end; turn++) {
        activities[(number + turn) % COUNT(activities)](stream);
        results++;
        if (s->trims && one_in(20))
            pc_trim();
    }
    CU(cuStreamDestroy, stream);
}

static memory_usage memory_at_rest(void) {
    CU(cuCtxSynchronize);
    pc_trim();
    malloc_trim(0);
    return memory_now();
}

static void report(const char *when, memory_usage usage) {
    printf("%s, %zu results: heap %.1f, resident %.1f, device %.1f MiB\n", when, (size_t)results,
           (double)usage.heap / MIB, (double)usage.resident / MIB, (double)usage.device / MIB);
}

TEST(sixteen_threads_mix_everything) {
    alarm((unsigned)seconds + 240);
    /* Counted as well as timed: the mock's own bounded records take some 1,200 results to fill. */
    in_threads(THREADS, mix, &(spell){now() + seconds / 4, 150, true});
    const memory_usage warm = memory_at_rest();
    report("warm", warm);

    /* Nothing is trimmed now, so that caches which only grow would show. */
    in_threads(THREADS, mix, &(spell){now() + seconds * 3 / 4, 30, false});
    malloc_trim(0);
    const memory_usage full = memory_now();
    report("with full caches", full);
    EXPECT_AT_MOST(full.device - warm.device, 16 * MIB);
    EXPECT_AT_MOST(full.heap - warm.heap, 8 * MIB);
    /* Four rings, and each thread's buffers for captured copies: powers of two up to 8 KiB. */
    EXPECT_AT_MOST(full.pinned - warm.pinned, 128 * MIB + THREADS * 16 * KIB);

    report("trimmed", memory_at_rest());
    expect_memory_flat(warm);
    for (route r = KERNEL; r < ROUTES; r++) {
        printf("%s: %zu\n", route_name(r), (size_t)by_route[r]);
        EXPECT(by_route[r] > 0 || (r == KERNEL && !kernels_expected()));
    }
}

int main(int argc, char **argv) {
    /* Left to itself, glibc raises this and then keeps up to 64 MiB of freed buffers a thread. */
    mallopt(M_MMAP_THRESHOLD, 128 * KIB);
    driver_start();
    seconds = argc > 1 ? strtod(argv[1], NULL) : on_mock() ? 1 : 120;
    EXPECT(seconds > 0 && seconds < 1e6);
    const struct CMUnitTest tests[] = {cmocka_unit_test(sixteen_threads_mix_everything)};
    return RUN_TESTS(tests);
}
