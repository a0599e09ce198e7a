/* Host copies work with no driver, or with the Toolkit's stub for one; device copies say why not.
 * The argument is "absent" or "stub". */
#include "support/support.h"

#include <dlfcn.h>

static bool stub;

static void expect_no_driver(pc_status status) {
    EXPECT_STATUS(PC_ERR_NO_DRIVER, status);
    EXPECT_MESSAGE(stub ? "stub" : "libcuda.so.1");
}

TEST(host_copies_work) {
    for (int round = 0; round < 300; round++) {
        shape s = random_any_shape(random_magnitude(1, round % 30 ? 16 * KIB : 4 * MIB));
        if (one_in(2))
            shape_set_memory(&s, PC_MEMORY_HOST, PC_MEMORY_HOST);
        const pc_options options = one_in(2) ? async_on(NULL) : blocking_on(NULL);
        trial t = trial_new(s, PAGEABLE, PAGEABLE);
        EXPECT_OK(trial_copy(&t, &options));
        EXPECT_COPIED(&t);
        trial_free(&t);
    }
}

TEST(host_plans_work) {
    batch *b = batch_new((batch_recipe){50, 4 * KIB, 20, KIND(PAGEABLE), KIND(PAGEABLE)});
    pc_plan *plan = batch_plan(b);
    EXPECT(plan_route(plan, NULL) == HOST);
    plan_run(plan, NULL);
    expect_batch_copied(b);
    pc_plan_destroy(plan);
    batch_free(b);
}

TEST(device_copies_are_refused) {
    const shape shapes[] = {shape_2d(8, 2, 16, 16), shape_3d(8, 2, 2, 16, 16), shape_flip(8, 2)};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        trial t = trial_new(shapes[i], PAGEABLE, PAGEABLE);
        shape_set_memory(&t.shape, PC_MEMORY_HOST, PC_MEMORY_DEVICE);
        expect_no_driver(trial_copy(&t, NULL));
        shape_set_memory(&t.shape, PC_MEMORY_DEVICE, PC_MEMORY_AUTO);
        expect_no_driver(trial_copy(&t, NULL));
        EXPECT_UNTOUCHED(&t);
        trial_free(&t);
    }
}

TEST(so_is_all_else_that_needs_a_device) {
    int32_t count = -1;
    expect_no_driver(pc_device_count(&count, &last_error));
    EXPECT(count == 0);
    void *pointer = NULL;
    expect_no_driver(pc_alloc(&pointer, NULL, 64, 1, PC_MEMORY_DEVICE, 0, &last_error));
    pc_stream stream = 0;
    expect_no_driver(pc_stream_create(&stream, 0, &last_error));
    expect_no_driver(pc_prepare(0, &last_error));
    EXPECT_OK(pc_free(NULL, &last_error));
    pc_trim();
}

int main(int argc, char **argv) {
    stub = argc > 1 && strcmp(argv[1], "stub") == 0;
    if (!stub && dlopen("libcuda.so.1", RTLD_LAZY))
        skip_program("this machine has a driver");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_copies_work),
        cmocka_unit_test(host_plans_work),
        cmocka_unit_test(device_copies_are_refused),
        cmocka_unit_test(so_is_all_else_that_needs_a_device),
    };
    return RUN_TESTS(tests);
}
