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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_real_runtime_with_no_gpu),
        cmocka_unit_test(a_runtime_that_cannot_be_opened),
        cmocka_unit_test(a_runtime_without_graphs),
    };
    return RUN_TESTS(tests);
}
