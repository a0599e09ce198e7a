/* Host memory that the application has registered: all of it, a part of it, or read-only. */
#include "support/support.h"

#include <unistd.h>

static CUstream stream;

typedef enum part { WHOLE, HEAD, TAIL, MIDDLE, BOTH_ENDS, PARTS } part;

typedef struct registered {
    trial trial;
    uint8_t *ranges[2];
} registered;

/* The host side is cut into three runs of whole pages, and `which` of them are registered. */
static registered registered_new(shape s, bool source, part which, unsigned flags) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t size = source ? shape_src_size(&s) : shape_dst_size(&s);
    const size_t pages = (size + page - 1) / page, third = pages / 3 * page;
    uint8_t *data = aligned_alloc(page, pages * page);
    EXPECT(data && third);
    const buffer host = buffer_over(data, PAGEABLE, size);
    const buffer device = buffer_new(DEVICE, source ? shape_dst_size(&s) : shape_src_size(&s));
    registered r = {{s, source ? host : device, source ? device : host}, {NULL, NULL}};

    uint8_t *tail = data + pages * page - third;
    r.ranges[0] = which == TAIL ? tail : which == MIDDLE ? data + third : data;
    r.ranges[1] = which == BOTH_ENDS ? tail : NULL;
    for (size_t i = 0; i < COUNT(r.ranges) && r.ranges[i]; i++)
        CU(cuMemHostRegister, r.ranges[i], which == WHOLE ? pages * page : third, flags);
    return r;
}

static void registered_free(registered *r) {
    for (size_t i = 0; i < COUNT(r->ranges) && r->ranges[i]; i++)
        CU(cuMemHostUnregister, r->ranges[i]);
    trial_free(&r->trial);
}

static void for_each_case(void (*check)(const trial *)) {
    const shape shapes[] = {shape_2d(480, 64, 512, 496), shape_2d(30000, 1, 30000, 30000),
                            shape_3d(12, 500, 3, 16, 20), shape_flip(1000, 30),
                            shape_2d(4000, 300, 4096, 4608)};
    for (size_t i = 0; i < COUNT(shapes) * PARTS * 2; i++) {
        registered r = registered_new(shapes[i / 2 / PARTS], i % 2, (part)(i / 2 % PARTS), 0);
        check(&r.trial);
        registered_free(&r);
    }
}

static void check_direct(const trial *t) {
    pc_options options = blocking_on(stream);
    trial_run(t, &options);
    options.flags = PC_FLAG_ASYNC | PC_FLAG_NO_KERNELS;
    trial_run(t, &options);
}

static void check_in_plan(const trial *t) {
    const pc_options options = async_on(stream);
    pc_plan *plan = trial_plan(t);
    plan_run(plan, &options);
    EXPECT_COPIED(t);
    pc_plan_destroy(plan);
}

static void check_captured(const trial *t) {
    trial_run_captured(t, stream, 0);
}

TEST(any_part_may_be_registered) {
    for_each_case(check_direct);
}

TEST(also_in_a_plan) {
    for_each_case(check_in_plan);
}

TEST(also_under_capture) {
    for_each_case(check_captured);
}

TEST(leaving_the_registered_part_needs_a_stated_size) {
    for (int source = 0; source < 2; source++) {
        registered r = registered_new(shape_2d(480, 64, 512, 512), source, HEAD, 0);
        shape_set_sizes(&r.trial.shape, PC_SIZE_UNKNOWN, PC_SIZE_UNKNOWN);
        EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, trial_copy(&r.trial, NULL));
        EXPECT_UNTOUCHED(&r.trial);
        registered_free(&r);
    }
}

TEST(read_only_memory_is_a_source_and_no_destination) {
    const shape s = shape_2d(8, 2000, 16, 16);
    registered r = registered_new(s, true, WHOLE, CU_MEMHOSTREGISTER_READ_ONLY);
    EXPECT_OK(trial_copy(&r.trial, NULL));
    EXPECT_COPIED(&r.trial);
    registered_free(&r);

    r = registered_new(s, false, WHOLE, CU_MEMHOSTREGISTER_READ_ONLY);
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, trial_copy(&r.trial, NULL));
    EXPECT_MESSAGE("read-only");
    EXPECT_UNTOUCHED(&r.trial);
    registered_free(&r);
}

static void register_anew(uint8_t *data, size_t bytes, unsigned flags) {
    CU(cuMemHostUnregister, data);
    CU(cuMemHostRegister, data, bytes, flags);
}

TEST(an_address_is_judged_by_what_is_there_now) {
    registered r = registered_new(shape_2d(480, 640, 512, 512), false, WHOLE, 0);
    const size_t bytes = r.trial.dst.size;
    shape_set_sizes(&r.trial.shape, PC_SIZE_UNKNOWN, PC_SIZE_UNKNOWN);
    trial_run(&r.trial, NULL);

    register_anew(r.ranges[0], bytes / 2, 0);
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, trial_copy(&r.trial, NULL));
    register_anew(r.ranges[0], bytes, CU_MEMHOSTREGISTER_READ_ONLY);
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, trial_copy(&r.trial, NULL));
    register_anew(r.ranges[0], bytes, 0);
    trial_run(&r.trial, NULL);
    registered_free(&r);
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_part_may_be_registered),
        cmocka_unit_test(also_in_a_plan),
        cmocka_unit_test(also_under_capture),
        cmocka_unit_test(leaving_the_registered_part_needs_a_stated_size),
        cmocka_unit_test(read_only_memory_is_a_source_and_no_destination),
        cmocka_unit_test(an_address_is_judged_by_what_is_there_now),
    };
    return RUN_TESTS(tests);
}
