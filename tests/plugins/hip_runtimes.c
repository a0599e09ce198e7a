/* The HIP plugin where the runtime cannot do everything. Meson arranges a different runtime for
 * each test, and picks the test by name. */
#include "common.h"

#include <dlfcn.h>
#include <unistd.h>

static void expect_no_hip_device(pc_status status, const char *message) {
    pc_options options = {.struct_size = sizeof options, .backend = load(path_of("HIP_PLUGIN"))};
    EXPECT(!dlopen("libamdhip64.so.5", RTLD_LAZY | RTLD_NOLOAD));
    expect_host_copy_works();
    EXPECT(device_of("hip", 0) == -1);

    uint8_t host[2] = {1, 2};
    const pc_memcpy2d_params params = rows_of(1, 1, 1, 1);
    options.stream = 2;
    EXPECT_STATUS(status, pc_memcpy2d(host, host + 1, &params, &options, &last_error));
    EXPECT_MESSAGE(message);
    EXPECT(host[0] == 1);

    expect_host_copy_works();
    expect_round_trip(device_of("cuda", 0));
}

TEST(the_real_runtime_with_no_gpu) {
    skip_unless(access("/dev/kfd", F_OK) != 0, "this machine has an AMD GPU");
    skip_unless(!dlopen("libamdhip64.so.6", RTLD_LAZY), "this expects HIP 5's answers");
    expect_no_hip_device(PC_ERR_NO_DEVICE, "hipErrorInvalidDevice");
    EXPECT_TEXT(description(), "runtime: libamdhip64.so.5\nmissing symbols: none\n");
    void *runtime = dlopen("libamdhip64.so.5", RTLD_LAZY | RTLD_NOLOAD);
    EXPECT(runtime && !dlsym(runtime, "pc_hip_mock_calls"));
}

TEST(a_runtime_that_cannot_be_opened) {
    expect_no_hip_device(PC_ERR_NO_DRIVER, "libamdhip64.so.5");
    EXPECT_TEXT(description(), "runtime: none");
}

TEST(a_runtime_without_graphs) {
    const pc_options options = {.struct_size = sizeof options,
                                .backend = load(path_of("HIP_PLUGIN"))};
    expect_round_trip(device_of("hip", 0));
    EXPECT_TEXT(description(), "missing symbols: hipGraphCreate\n");
    pc_plan *plan = plan_new(0);
    pc_graph_node node = NULL;
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED,
                  pc_graph_add(&node, (pc_graph)plan, NULL, 0, plan, &options, &last_error));
    EXPECT_MESSAGE("lacks hipGraphCreate");
    pc_plan_destroy(plan);
}

/* Loads a mock runtime as a program's own dependency would, and allocates on its device. */
static uint8_t *memory_of_runtime(const char *variable) {
    void *runtime = dlopen(path_of(variable), RTLD_NOW | RTLD_LOCAL), *memory = NULL;
    EXPECT(runtime);
    int (*hip_malloc)(void **, size_t) = dlsym(runtime, "hipMalloc");
    EXPECT(hip_malloc && hip_malloc(&memory, 1) == 0);
    return memory;
}

/* A device pointer that passed for pageable memory would end the test with a fault. */
static void expect_refused_but_for_declared_host_memory(uint8_t *device, const char *message) {
    uint8_t host[2] = {1, 2};
    pc_memcpy2d_params params = rows_of(1, 1, 1, 1);
    params.dst_memory = PC_MEMORY_HOST;
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, pc_memcpy2d(host, device, &params, NULL, &last_error));
    EXPECT_MESSAGE(message);
    EXPECT(host[0] == 1);
    params.src_memory = PC_MEMORY_HOST;
    EXPECT_OK(pc_memcpy2d(host, host + 1, &params, NULL, &last_error));
    EXPECT(host[0] == 2);
}

static void expect_hip_6_is_used(void) {
    uint8_t *device = memory_of_runtime("HIP_6"), sent = 42, back = 0;
    copy_flat(device, &sent, 1, NULL);
    copy_flat(&back, device, 1, NULL);
    EXPECT(back == sent);
    EXPECT_TEXT(description(), "runtime: libamdhip64.so.6\nmissing symbols: none\n");
}

/* HIP 5 is installed too, and must stay closed. */
TEST(a_runtime_that_is_loaded_after_the_first_copy) {
    load(path_of("HIP_PLUGIN"));
    expect_host_copy_works();
    expect_hip_6_is_used();
    EXPECT(!dlopen("libamdhip64.so.5", RTLD_LAZY | RTLD_NOLOAD));
}

TEST(a_runtime_that_is_loaded_after_none_was_found) {
    load(path_of("HIP_PLUGIN"));
    EXPECT_TEXT(description(), "runtime: none");
    expect_hip_6_is_used();
}

TEST(a_runtime_of_an_unknown_version) {
    uint8_t *device = memory_of_runtime("HIP_7");
    load(path_of("HIP_PLUGIN"));
    expect_refused_but_for_declared_host_memory(
        device, "libamdhip64-7.so is HIP 7.0, and the HIP plugin knows only HIP 5 and 6");
    EXPECT(device_of("hip", 0) == -1);
}

TEST(two_runtimes) {
    load(path_of("HIP_PLUGIN"));
    expect_hip_6_is_used();
    expect_refused_but_for_declared_host_memory(memory_of_runtime("HIP_7"),
                                                "more than one HIP runtime");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_real_runtime_with_no_gpu),
        cmocka_unit_test(a_runtime_that_cannot_be_opened),
        cmocka_unit_test(a_runtime_without_graphs),
        cmocka_unit_test(a_runtime_that_is_loaded_after_the_first_copy),
        cmocka_unit_test(a_runtime_that_is_loaded_after_none_was_found),
        cmocka_unit_test(a_runtime_of_an_unknown_version),
        cmocka_unit_test(two_runtimes),
    };
    return RUN_TESTS(tests);
}
