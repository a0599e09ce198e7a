/* Opens and closes the library, whose path is the argument, again and again. This program is not
 * linked to it, so that nothing else holds it open. */
#include "support/expect.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 4, PITCH = 128, ROWS = 20000, BYTES = PITCH * ROWS, EXIT_SKIPPED = 77 };

static const char *path;
static void *library;
#define PC(name) ((__typeof__(name) *)dlsym(library, #name))

static void open_library(void) {
    library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    assert_non_null(library);
}

static void reopen(void) {
    assert_int_equal(dlclose(library), 0);
    open_library();
}

static uint8_t sent[BYTES], received[BYTES];
static const pc_memcpy2d_params rows = {.struct_size = sizeof rows,
                                        .element_size = 1,
                                        .width = WIDTH,
                                        .height = ROWS,
                                        .src_pitch = PITCH,
                                        .dst_pitch = PITCH,
                                        .src_size = BYTES,
                                        .dst_size = BYTES};

static void write_rows(size_t round) {
    for (size_t i = 0; i < (size_t)ROWS * WIDTH; i++)
        sent[i / WIDTH * PITCH + i % WIDTH] = (uint8_t)((i + round) % 251);
}

/* The workers are still awake when the library is closed, so its code must stay. */
TEST(workers_outlive_the_handle) {
    open_library();
    for (size_t round = 0; round < 20; round++) {
        write_rows(round);
        assert_int_equal(PC(pc_memcpy2d)(received, sent, &rows, NULL, NULL), PC_OK);
        assert_int_equal(dlclose(library), 0);
        assert_int_equal(memcmp(received, sent, BYTES), 0);
        library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
        assert_non_null(library);
    }
    dlclose(library);
}

TEST(memory_plans_and_queued_work_outlive_the_handle) {
    const pc_options async = {.struct_size = sizeof async, .flags = PC_FLAG_ASYNC};
    void *device = NULL;
    pc_plan *plan = NULL;
    open_library();
    assert_int_equal(PC(pc_alloc)(&device, NULL, BYTES, 1, PC_MEMORY_DEVICE, 0, NULL), PC_OK);
    assert_int_equal(PC(pc_plan_create)(&plan, 0, NULL), PC_OK);
    assert_int_equal(PC(pc_plan_add2d)(plan, device, sent, &rows, NULL), PC_OK);
    for (size_t round = 100; round < 105; round++) {
        write_rows(round);
        assert_int_equal(PC(pc_plan_run)(plan, &async, NULL), PC_OK);
        reopen();
        assert_int_equal(PC(pc_memcpy2d)(received, device, &rows, NULL, NULL), PC_OK);
        assert_int_equal(memcmp(received, sent, BYTES), 0);
    }
    PC(pc_plan_destroy)(plan);
    assert_int_equal(PC(pc_free)(device, NULL), PC_OK);
    dlclose(library);
}

int main(int argc, char **argv) {
    assert_int_equal(argc, 2);
    path = argv[1];
    assert_null(dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    open_library();
    pc_device_info info = {.struct_size = sizeof info};
    const char *wanted = getenv("PITCHCOPY_TEST_DRIVER");
    const int wants_mock = wanted && strcmp(wanted, "mock") == 0;
    if (PC(pc_device_get_info)(0, &info, NULL) != PC_OK && !wants_mock) {
        puts("skipped: there is no GPU");
        return EXIT_SKIPPED;
    }
    assert_true(!wanted || wants_mock == (strstr(info.name, "mock") != NULL));
    dlclose(library);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_outlive_the_handle),
        cmocka_unit_test(memory_plans_and_queued_work_outlive_the_handle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
