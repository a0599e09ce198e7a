/* What the library costs beside the copy: memory, threads and idle CPU time. */
#include "support/support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* One copy at a time needs one ring. */
static const int64_t ring_bytes = 32 * MIB, overhead = 8 * MIB;

typedef struct watch {
    atomic_bool done;
    memory_usage peak;
} watch;

static void raise_to(int64_t *peak, int64_t value) {
    *peak = value > *peak ? value : *peak;
}

static void *watch_memory(void *pointer) {
    watch *w = pointer;
    CU(cuCtxSetCurrent, primary_context(0));
    for (bool last = false; !last; usleep(2000)) {
        last = atomic_load(&w->done);
        const memory_usage now = memory_now();
        raise_to(&w->peak.heap, now.heap);
        raise_to(&w->peak.resident, now.resident);
        raise_to(&w->peak.device, now.device);
        raise_to(&w->peak.pinned, now.pinned);
    }
    return NULL;
}

static void copy_within_limits(void *dst, const void *src, shape s) {
    pc_trim();
    const memory_usage before = memory_now();
    watch w = {0};
    pthread_t watcher;
    EXPECT(pthread_create(&watcher, NULL, watch_memory, &w) == 0);
    const pc_status status = shape_copy(dst, src, &s, NULL);
    atomic_store(&w.done, true);
    pthread_join(watcher, NULL);
    EXPECT_OK(status);
    EXPECT_AT_MOST(w.peak.pinned - before.pinned, ring_bytes + overhead);
    EXPECT_AT_MOST(w.peak.device - before.device, ring_bytes + overhead);
    EXPECT_AT_MOST(w.peak.heap - before.heap, overhead);
    /* The mock's device memory is resident too. */
    if (!under_sanitizer())
        EXPECT_AT_MOST(w.peak.resident - before.resident, 2 * ring_bytes + 2 * overhead);
}

/* Rows of 64 KiB go up to a wider pitch and come back. The checks avoid a second host buffer. */
static void round_trip(size_t bytes) {
    const size_t width = 64 * KIB, pitch = width + 512, rows = bytes / width, words = bytes / 8;
    uint64_t *host = malloc(bytes);
    EXPECT(host);
    for (size_t i = 0; i < words; i++)
        host[i] = i;
    CUdeviceptr device = 0;
    CU(cuMemAlloc, &device, rows * pitch);
    CU(cuMemsetD8Async, device, 0, rows * pitch, NULL);
    CU(cuCtxSynchronize);
    check_every_route(NULL);

    copy_within_limits((void *)device, host, shape_2d(width, rows, width, pitch));
    uint64_t last_word = 0;
    device_read(&last_word, (void *)(device + (rows - 1) * pitch + width - 8), 8);
    EXPECT(last_word == words - 1);

    memset(host, 0xff, bytes);
    copy_within_limits(host, (void *)device, shape_2d(width, rows, pitch, width));
    for (size_t i = 0; i < words; i++)
        if (host[i] != i)
            FAIL("word %zu holds %zu", i, (size_t)host[i]);
    CU(cuMemFree, device);
    free(host);
}

TEST(extra_memory_is_within_the_limits_at_256_mib) {
    round_trip(256 * MIB);
}

TEST(extra_memory_is_within_the_limits_at_2560_mib) {
    skip_unless(scaled(1, 2) > 1, "this takes 5 GiB on the mock; PITCHCOPY_TEST_SCALE=2 runs it");
    round_trip(2560 * MIB);
}

static shape large(void) {
    return shape_2d(4000, 4000, 4096, 4000);
}

/* The count once the library's workers are gone. A joined thread stays listed for a moment. */
static int64_t threads_at_rest(void) {
    pc_trim();
    usleep(20000);
    return thread_count();
}

static void need_workers(void) {
    const int64_t at_rest = threads_at_rest();
    check_copy(large(), PAGEABLE, PAGEABLE, NULL);
    skip_unless(thread_count() > at_rest, "the library uses no workers with so few CPUs");
    while (threads_at_rest() > at_rest)
        note("waiting for pc_trim to end the workers");
}

TEST(a_copy_under_64_kib_starts_no_thread) {
    need_workers();
    const shape shapes[] = {shape_2d(1, 65535, 64, 1), shape_2d(1023, 64, 1024, 2048),
                            shape_transpose(4, 127, 129)};
    /* The first round lets the driver start its own threads. */
    for (int round = 0; round < 2; round++) {
        const int64_t at_rest = threads_at_rest();
        for (size_t i = 0; i < COUNT(shapes) * DIRECTIONS; i++) {
            const direction d = directions[i % DIRECTIONS];
            check_copy(shapes[i / DIRECTIONS], d.from, d.to, NULL);
        }
        usleep(20000);
        if (round > 0)
            EXPECT_AT_MOST(thread_count(), at_rest);
    }
}

TEST(max_host_threads_counts_the_caller) {
    need_workers();
    trial trials[] = {trial_new(large(), PAGEABLE, PAGEABLE), trial_new(large(), PAGEABLE, DEVICE)};
    for (size_t i = 0; i < COUNT(trials); i++) {
        pc_options options = blocking_on(NULL);
        for (options.max_host_threads = 1; options.max_host_threads <= 2;
             options.max_host_threads++) {
            const int64_t at_rest = threads_at_rest();
            EXPECT_OK(trial_copy(&trials[i], &options));
            EXPECT_AT_MOST(thread_count() - at_rest, options.max_host_threads - 1);
        }
        EXPECT_COPIED(&trials[i]);
        trial_free(&trials[i]);
    }
}

TEST(an_idle_library_uses_no_cpu) {
    check_copy(large(), PAGEABLE, DEVICE, NULL);
    check_copy(large(), PAGEABLE, PAGEABLE, NULL);
    usleep(100000);
    const int64_t before = cpu_microseconds();
    usleep(400000);
    EXPECT_AT_MOST(cpu_microseconds() - before, 20000);
}

int main(void) {
    driver_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extra_memory_is_within_the_limits_at_256_mib),
        cmocka_unit_test(extra_memory_is_within_the_limits_at_2560_mib),
        cmocka_unit_test(a_copy_under_64_kib_starts_no_thread),
        cmocka_unit_test(max_host_threads_counts_the_caller),
        cmocka_unit_test(an_idle_library_uses_no_cpu),
    };
    return RUN_TESTS(tests);
}
