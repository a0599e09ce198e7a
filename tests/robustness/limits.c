/* Each limit gives its refusal in a process whose memory and processor time are capped, however far
 * past the limit the request is. The mock's memory costs nothing until it is written. */
#include "support/support.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_COPIES = 1 << 24, CPU_SECONDS = 10 };
static const uint64_t vast_bytes = 16 * GIB;

static uint8_t *device_src, *device_dst, *host, small_src[16], small_dst[16];
static const uint64_t *zeros;
static const pc_options engine_only = {.struct_size = sizeof engine_only,
                                       .flags = PC_FLAG_NO_KERNELS};

/* A sanitizer needs addresses without end, and so has only the cap on time. */
static void run_capped(void *pointer) {
    void (*const *body)(void) = pointer;
    CU(cuInit, 0);
    CU(cuCtxSetCurrent, primary_context(0));
    CU(cuMemAlloc, (CUdeviceptr *)&device_src, vast_bytes);
    CU(cuMemAlloc, (CUdeviceptr *)&device_dst, vast_bytes);
    EXPECT_OK(pc_prepare(0, &last_error));
    char pages[32] = "";
    FILE *statm = fopen("/proc/self/statm", "r");
    EXPECT(statm && fgets(pages, sizeof pages, statm));
    fclose(statm);
    const rlim_t bytes = strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + 64 * MIB;
    EXPECT(under_sanitizer() || setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0);
    const rlim_t seconds = (rlim_t)CPU_SECONDS * (under_sanitizer() ? 6 : 1);
    EXPECT(setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds}) == 0);
    (*body)();
}

#define CAPPED(name)                                                                               \
    static void name##_body(void);                                                                 \
    TEST(name) {                                                                                   \
        void (*body)(void) = name##_body;                                                          \
        in_child(run_capped, &body);                                                               \
    }                                                                                              \
    static void name##_body(void)

#define EXPECT_LIMIT(call, text) (EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, call), EXPECT_MESSAGE(text))

CAPPED(rank) {
    static const uint64_t ranks[] = {PC_MAX_RANK + 1, (uint64_t)1 << 32, UINT64_MAX};
    for (size_t i = 0; i < COUNT(ranks); i++) {
        shape s = shape_mirror(8);
        s.nd.rank = ranks[i];
        EXPECT_LIMIT(shape_copy(device_dst, device_src, &s, NULL), "rank");
    }
}

static pc_status add_copies(pc_plan *plan, const uint64_t *dst_offsets, size_t count) {
    shape s = shape_mirror(8);
    shape_set_sizes(&s, vast_bytes, vast_bytes);
    return pc_plan_add_indexed(plan, device_dst, device_src, &s.nd, dst_offsets, zeros, count,
                               &last_error);
}

CAPPED(copies_in_a_plan) {
    pc_plan *plan = plan_new(0);
    EXPECT_LIMIT(add_copies(plan, zeros, MOST_COPIES + 1), "2^24");
    EXPECT_LIMIT(add_copies(plan, zeros, SIZE_MAX), "2^24");
    EXPECT_OK(add_copies(plan, zeros, 1));
    EXPECT_LIMIT(add_copies(plan, zeros, MOST_COPIES), "2^24");
    EXPECT_LIMIT(add_copies(plan, zeros, SIZE_MAX), "2^24");
    if (!under_sanitizer())
        EXPECT_STATUS(PC_ERR_OUT_OF_MEMORY, add_copies(plan, zeros, MOST_COPIES - 1));
    plan_run(plan, NULL);
}

CAPPED(driver_calls_on_the_engine) {
    for (uint64_t bytes = MIB + 1; bytes <= vast_bytes; bytes *= 16000) {
        const shape s = shape_mirror(bytes);
        EXPECT_LIMIT(shape_copy(device_dst, device_src, &s, &engine_only), "2^20");
    }
    /* The host is never touched: it has no access. */
    const shape up =
        shape_nd(1, 4, (uint64_t[]){128, 128, 128, 128}, (int64_t[]){1, 128, 1 << 14, 1 << 21},
                 (int64_t[]){3, 401, 51341, 6571663});
    const shape down = shape_reversed(&up);
    EXPECT_LIMIT(shape_copy(device_dst, host, &up, &engine_only), "2^20");
    EXPECT_LIMIT(shape_copy(host, device_src, &down, &engine_only), "2^20");
}

CAPPED(nodes_for_one_graph_node) {
    CUstream stream = stream_new();
    pc_options options = async_on(stream);
    options.flags |= PC_FLAG_NO_KERNELS;
    for (uint64_t bytes = 64 * KIB + 1; bytes <= vast_bytes; bytes *= 250000) {
        const shape s = shape_mirror(bytes);
        pc_plan *plan = plan_new(0);
        pc_graph_node node = NULL;
        EXPECT_OK(shape_add(plan, device_dst, device_src, &s));
        EXPECT_LIMIT(pc_graph_add(&node, graph_new(), NULL, 0, plan, &options, &last_error),
                     "2^16");
        capture_begin(stream);
        EXPECT_LIMIT(shape_copy(device_dst, device_src, &s, &options), "2^16");
        EXPECT(graph_count(capture_end(stream)).others == 0);
    }
}

CAPPED(sixty_three_bits) {
    const uint64_t half = (uint64_t)1 << 31;
    pc_layout layout = {.struct_size = sizeof layout};
    shape s = shape_2d(half, half, half + 1, half + 2);
    EXPECT_OK(shape_check(&s, &layout));
    EXPECT(layout.bytes == half * half);
    shape_set_sizes(&s, PC_SIZE_UNKNOWN, PC_SIZE_UNKNOWN);
    s.p2.height = 2 * half;
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, shape_copy(small_dst, small_src, &s, NULL));
    EXPECT_MESSAGE("overflow");
}

/* Whether these axes meet is a knapsack problem. */
CAPPED(work_to_decide_overlap_within_a_copy) {
    uint64_t extent[PC_MAX_RANK];
    int64_t stride[PC_MAX_RANK];
    for (size_t axis = 0; axis < PC_MAX_RANK; axis++) {
        extent[axis] = 40;
        stride[axis] = (int64_t)random_between(1ULL << 53, 1ULL << 54);
    }
    const shape s = shape_nd(1, PC_MAX_RANK, extent, stride, stride);
    EXPECT_LIMIT(shape_check(&s, NULL), "limit");
}

CAPPED(work_to_decide_overlap_in_a_plan) {
    pc_plan *plan = plan_new(0);
    for (size_t i = 0; i < 4000; i++) {
        shape s = shape_2d(1, 100, 1, random_between(1ULL << 50, 1ULL << 51));
        EXPECT_OK(shape_add(plan, host + vast_bytes / 2 + i, host, &s));
    }
    EXPECT_LIMIT(pc_plan_run(plan, NULL, &last_error), "PC_PLAN_DISJOINT");
}

/* Comparing each pair of these would take minutes. */
CAPPED(below_the_limit_a_plan_stays_in_proportion) {
    enum { COPIES = 1 << 18 };
    uint64_t *offsets = malloc(COPIES * sizeof *offsets);
    EXPECT(offsets);
    for (size_t i = 0; i < COPIES; i++)
        offsets[i] = 8 * i;
    random_shuffle(offsets, COPIES);
    pc_plan *plan = plan_new(0);
    EXPECT_OK(add_copies(plan, offsets, COPIES));
    EXPECT_OK(add_copies(plan, offsets + COPIES / 2, 1));
    EXPECT_STATUS(PC_ERR_OVERLAP, pc_plan_run(plan, NULL, &last_error));
    EXPECT(last_error.index == COPIES && last_error.other_index == COPIES / 2);
    free(offsets);
}

/* Each copy has another size than its neighbour, the costliest case for memory. */
CAPPED(below_the_limit_a_list_stays_in_proportion) {
    enum { COPIES = 1 << 16 };
    static uint64_t offsets[COPIES];
    static void *dsts[COPIES];
    static const void *srcs[COPIES];
    static size_t sizes[COPIES];
    for (size_t i = 0; i < COPIES; i++)
        offsets[i] = 16 * i;
    random_shuffle(offsets, COPIES);
    for (size_t i = 0; i < COPIES; i++) {
        dsts[i] = device_dst + offsets[i];
        srcs[i] = device_dst + offsets[i] + 8;
        sizes[i] = 1 + i % 8;
    }
    srcs[COPIES - 1] = dsts[COPIES / 2];
    EXPECT_STATUS(PC_ERR_OVERLAP, pc_memcpy_batch(dsts, srcs, sizes, COPIES, 0, NULL, &last_error));
    EXPECT(last_error.index == COPIES - 1 && last_error.other_index == COPIES / 2);
    EXPECT_LIMIT(pc_memcpy_batch(dsts, srcs, sizes, SIZE_MAX, 0, NULL, &last_error), "2^24");
}

/* A bit for each block that the buffers hold would take 2 GiB. */
CAPPED(an_indexed_copy_costs_by_its_pairs_and_not_its_blocks) {
    enum { PAIRS = 1 << 19 };
    static uint64_t values[PAIRS];
    for (size_t i = 0; i < PAIRS; i++)
        values[i] = i * (vast_bytes / PAIRS);
    random_shuffle(values, PAIRS);
    values[PAIRS - 1] = values[PAIRS / 2];
    const pc_memcpynd_params block = {.struct_size = sizeof block,
                                      .element_size = 1,
                                      .src_size = vast_bytes,
                                      .dst_size = vast_bytes};
    const pc_indices list = {values, sizeof *values, PC_MEMORY_HOST, 1, vast_bytes};
    pc_indexed_params indices = {
        .struct_size = sizeof indices, .dst = list, .src = list, .count = PAIRS};
    void *dst = device_dst;
    const void *src = device_src;
    EXPECT_STATUS(PC_ERR_OVERLAP,
                  pc_memcpy_indexed(&dst, &src, 1, &block, &indices, NULL, &last_error));
    EXPECT(last_error.index == PAIRS - 1 && last_error.other_index == PAIRS / 2);
    EXPECT_LIMIT(pc_memcpy_indexed(&dst, &src, SIZE_MAX, &block, &indices, NULL, &last_error),
                 "2^16");
    indices.count = UINT64_MAX;
    EXPECT_LIMIT(pc_memcpy_indexed(&dst, &src, 1, &block, &indices, NULL, &last_error), "2^30");
}

static void *reserve(size_t bytes, int access) {
    void *pages = mmap(NULL, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    EXPECT(pages != MAP_FAILED);
    return pages;
}

int main(void) {
    driver_open();
    EXPECT(on_mock());
    host = reserve(vast_bytes, PROT_NONE);
    zeros = reserve(MOST_COPIES * sizeof *zeros, PROT_READ);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rank),
        cmocka_unit_test(copies_in_a_plan),
        cmocka_unit_test(driver_calls_on_the_engine),
        cmocka_unit_test(nodes_for_one_graph_node),
        cmocka_unit_test(sixty_three_bits),
        cmocka_unit_test(work_to_decide_overlap_within_a_copy),
        cmocka_unit_test(work_to_decide_overlap_in_a_plan),
        cmocka_unit_test(below_the_limit_a_plan_stays_in_proportion),
        cmocka_unit_test(below_the_limit_a_list_stays_in_proportion),
        cmocka_unit_test(an_indexed_copy_costs_by_its_pairs_and_not_its_blocks),
    };
    return RUN_TESTS(tests);
}
