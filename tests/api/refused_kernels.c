/* A driver that will not load the kernels: it is asked once, the reason can be found, and every
 * copy still has a way. */
#include "support/support.h"

#include <pitchcopy/backend.h>

static CUstream stream;

/* A new primary context, whose kernels meet this refusal. */
static void refuse_kernels(CUresult code) {
    skip_unless(on_mock(), "only the mock can refuse at will");
    reset_primary_context(0);
    stream = stream_new();
    MOCK(pc_mock_reset_calls)();
    MOCK(pc_mock_fail)("cuModuleLoadData", 0, code);
}

static const char *description(void) {
    static char text[4096];
    EXPECT_OK(pc_backend_describe(text, sizeof text, &last_error));
    return text;
}

TEST(a_refusal_is_not_asked_for_again_and_is_described) {
    static const struct {
        CUresult code;
        const char *name;
    } refusals[] = {{CUDA_ERROR_INVALID_SOURCE, "CUDA_ERROR_INVALID_SOURCE"},
                    {CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, "CUDA_ERROR_SHARED_OBJECT_INIT_FAILED"},
                    {CUDA_ERROR_NO_BINARY_FOR_GPU, "CUDA_ERROR_NO_BINARY_FOR_GPU"}};
    skip_unless(kernels_expected(), "there are no kernels to refuse");
    for (size_t i = 0; i < COUNT(refusals); i++) {
        refuse_kernels(refusals[i].code);
        trial t = trial_new(shape_2d(8, 8, 16, 16), DEVICE, DEVICE);
        for (int copy = 0; copy < 100; copy++)
            trial_run(&t, NULL);
        EXPECT_OK(pc_prepare(0, &last_error));
        EXPECT(MOCK(pc_mock_calls)("cuModuleLoadData") == 1);
        EXPECT_TEXT(description(), "kernels on device 0: the driver refuses");
        EXPECT_TEXT(description(), refusals[i].name);
        trial_free(&t);
        MOCK(pc_mock_clear_faults)();
    }
}

TEST(a_lack_of_memory_may_pass) {
    skip_unless(kernels_expected(), "there are no kernels to refuse");
    refuse_kernels(CUDA_ERROR_OUT_OF_MEMORY);
    EXPECT_OK(pc_prepare(0, &last_error));
    EXPECT_TEXT(description(), "kernels on device 0: the kernels failed to load");
    MOCK(pc_mock_clear_faults)();
    EXPECT_OK(pc_prepare(0, &last_error));
    EXPECT_TEXT(description(), "kernels on device 0: loaded");
}

/* On the copy engine alone it would take a call for each of two million pixels. */
TEST(a_frame_is_turned_through_the_host) {
    refuse_kernels(CUDA_ERROR_NO_BINARY_FOR_GPU);
    const shape turned =
        shape_nd(3, 2, (uint64_t[]){1920, 1080}, (int64_t[]){-3, -5760}, (int64_t[]){3, 5760});
    static const direction ways[] = {{DEVICE, DEVICE}, {PINNED, DEVICE}, {DEVICE, PINNED}};
    const pc_options async = async_on(stream);
    for (size_t i = 0; i < COUNT(ways); i++) {
        trial t = trial_new(turned, ways[i].from, ways[i].to);
        pc_plan *plan = trial_plan(&t);
        EXPECT_TEXT(plan_text(plan, &async), "two passes");
        MOCK(pc_mock_reset_calls)();
        trial_run(&t, NULL);
        trial_run(&t, &async);
        EXPECT_AT_MOST(MOCK(pc_mock_calls)(NULL), 2000);
        trial_run_captured(&t, stream, 0);
        CUgraph graph = graph_new();
        graph_add(graph, plan, NULL);
        pc_plan_destroy(plan);
        trial_replay(&t, graph, stream);
        CU(cuGraphDestroy, graph);
        trial_free(&t);
    }
}

int main(void) {
    driver_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refusal_is_not_asked_for_again_and_is_described),
        cmocka_unit_test(a_lack_of_memory_may_pass),
        cmocka_unit_test(a_frame_is_turned_through_the_host),
    };
    return RUN_TESTS(tests);
}
