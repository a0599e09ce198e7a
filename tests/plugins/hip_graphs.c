/* Graph nodes and stream capture on HIP. */
#include "hip_common.h"

enum {
    PART = 64,
    SIZE = 8192,
    HIP_5_2 = 50221153,
    HIP_5_3 = 50322061,
    HIP_5_7 = 50731921,
    HIP_6_2 = 60241134
};

static uint8_t *sent, *device, *back;
static hipGraph_t graph;

static void begin(int version) {
    pc_hip_mock_set_version(version);
    sent = hip_memory(PC_MEMORY_HOST, 0, SIZE);
    back = hip_memory(PC_MEMORY_HOST, 0, SIZE);
    device = hip_memory(PC_MEMORY_DEVICE, 0, SIZE);
    memset(back, 0, SIZE);
    copy_flat(device, back, SIZE, NULL);
    fill(sent, SIZE, 1);
    HIP(hipGraphCreate(&graph, 0));
}

static void end(void) {
    HIP(hipGraphDestroy(graph));
    EXPECT(pc_hip_mock_live_objects() == 0);
}

/* Adds a node if `*node` is NULL, else sets it. Each part is a driver copy of its own. */
static pc_status put(pc_graph_node *node, hipGraphExec_t exec, pc_graph_node after, uint8_t *dst,
                     const uint8_t *src, size_t parts) {
    const pc_options options = hip_options(0, NULL);
    const pc_memcpy2d_params params = rows_of(PART, 1, PART, PART);
    pc_plan *plan = plan_new(0);
    for (size_t i = 0; i < parts; ++i)
        EXPECT_OK(pc_plan_add2d(plan, dst + i * PART, src + i * PART, &params, &last_error));
    const pc_status status =
        *node ? pc_graph_set((pc_graph_exec)exec, *node, plan, &options, &last_error)
              : pc_graph_add(node, (pc_graph)graph, &after, after != NULL, plan, &options,
                             &last_error);
    pc_plan_destroy(plan);
    return status;
}

static hipGraphExec_t instantiate(void) {
    hipGraphExec_t exec = NULL;
    HIP(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
    return exec;
}

/* `back` must get just these parts. */
static void expect_launch_gives(hipGraphExec_t exec, const uint8_t *expected, size_t parts) {
    hipGraphExec_t launched = exec ? exec : instantiate();
    memset(back, 0, SIZE);
    HIP(hipGraphLaunch(launched, NULL));
    HIP(hipStreamSynchronize(NULL));
    EXPECT_BYTES(back, expected, parts * PART);
    EXPECT(back[parts * PART] == 0);
    if (!exec)
        HIP(hipGraphExecDestroy(launched));
}

TEST(nodes_keep_their_dependencies_and_may_be_set_to_anything) {
    begin(HIP_5_2);
    pc_graph_node up = NULL, nothing = NULL, down = NULL;
    EXPECT_OK(put(&up, NULL, NULL, device, sent, 8));
    EXPECT_OK(put(&nothing, NULL, up, NULL, NULL, 0));
    EXPECT_OK(put(&down, NULL, nothing, back, device, 3));
    EXPECT(back[0] == 0);
    expect_launch_gives(NULL, sent, 3);
    EXPECT_OK(put(&down, NULL, NULL, back, device + 7, 5));
    expect_launch_gives(NULL, sent + 7, 5);
    EXPECT_OK(put(&down, NULL, NULL, NULL, NULL, 0));
    expect_launch_gives(NULL, sent, 0);
    EXPECT_OK(put(&nothing, NULL, NULL, back, sent + 9, 1));
    expect_launch_gives(NULL, sent + 9, 1);
    end();
}

TEST(an_instantiated_node_is_updated_as_far_as_hip_can) {
    begin(HIP_5_2);
    pc_graph_node node = NULL;
    EXPECT_OK(put(&node, NULL, NULL, back, sent, 2));
    hipGraphExec_t exec = instantiate();
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, put(&node, exec, NULL, back, sent + 5, 2));
    EXPECT_MESSAGE("needs HIP 5.7, and this is 5.2");
    expect_launch_gives(exec, sent, 2);

    pc_hip_mock_set_version(HIP_5_7);
    EXPECT_OK(put(&node, exec, NULL, back, sent + 5, 2));
    expect_launch_gives(NULL, sent, 2);
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, put(&node, exec, NULL, back, sent, 3));
    EXPECT_OK(put(&node, NULL, NULL, back, sent, 3));
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, put(&node, exec, NULL, back, sent, 3));
    expect_launch_gives(exec, sent + 5, 2);
    HIP(hipGraphExecDestroy(exec));
    end();
}

/* HIP 5.3 gave an empty node the number that a child graph had. */
TEST(nodes_are_told_apart_in_every_version) {
    static const int versions[] = {HIP_5_2, HIP_5_3, HIP_5_7, HIP_6_2};
    for (size_t i = 0; i < COUNT(versions); ++i) {
        note("HIP %d", versions[i]);
        begin(versions[i]);
        pc_graph_node node = NULL, foreign = NULL;
        EXPECT_OK(put(&node, NULL, NULL, back, sent, 1));
        EXPECT_OK(put(&node, NULL, NULL, back, sent + 5, 2));
        HIP(hipGraphAddEmptyNode((hipGraphNode_t *)&foreign, graph, NULL, 0));
        EXPECT_STATUS(PC_ERR_INVALID_VALUE, put(&foreign, NULL, NULL, back, sent, 1));
        EXPECT_MESSAGE("is not from pc_graph_add");
        expect_launch_gives(NULL, sent + 5, 2);
        end();
    }
}

TEST(a_refused_change_leaves_the_graph_as_it_was) {
    begin(HIP_5_2);
    uint8_t pageable[2][PART] = {{0}};
    pc_graph_node node = NULL, foreign = NULL;
    EXPECT_OK(put(&node, NULL, NULL, back, sent, 2));
    pc_hip_mock_fail("hipGraphAddMemcpyNode", 3, hipErrorOutOfMemory);
    EXPECT_STATUS(PC_ERR_OUT_OF_MEMORY, put(&node, NULL, NULL, back, sent + 1, 4));
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, put(&node, NULL, NULL, pageable[0], pageable[1], 1));
    EXPECT_MESSAGE("pageable to pageable");
    HIP(hipGraphAddEmptyNode((hipGraphNode_t *)&foreign, graph, NULL, 0));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, put(&foreign, NULL, NULL, back, sent, 1));

    const pc_memcpynd_params fill_bytes = {.struct_size = sizeof fill_bytes,
                                           .flags = PC_ALLOW_BROADCAST,
                                           .element_size = 1,
                                           .rank = 1,
                                           .extent = {4097},
                                           .dst_stride = {1},
                                           .src_size = SIZE,
                                           .dst_size = SIZE};
    pc_plan *plan = plan_new(0);
    EXPECT_OK(pc_plan_addnd(plan, device, sent, &fill_bytes, &last_error));
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, pc_graph_set(NULL, node, plan, NULL, &last_error));
    EXPECT_MESSAGE("limit of 4096");
    pc_plan_destroy(plan);
    expect_launch_gives(NULL, sent, 2);
    end();
}

TEST(a_capturing_stream_records_async_copies_alone) {
    begin(HIP_5_2);
    HIP(hipGraphDestroy(graph));
    hipStream_t stream = hip_stream();
    const pc_options async = hip_options(PC_FLAG_ASYNC, stream), blocking = hip_options(0, stream);
    const pc_memcpy2d_params params = rows_of(PART, 1, PART, PART);
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    copy_flat(device, sent, PART, &async);
    copy_flat(sent + PART, device, PART, &async);
    copy_flat(back, sent + PART, PART, &async);
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_memcpy2d(device, back, &params, &blocking, &last_error));
    expect_round_trip(device_of("hip", 0));
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipStreamDestroy(stream));

    EXPECT(back[0] == 0);
    fill(sent, PART, 77);
    expect_launch_gives(NULL, sent, 1);
    end();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_keep_their_dependencies_and_may_be_set_to_anything),
        cmocka_unit_test(an_instantiated_node_is_updated_as_far_as_hip_can),
        cmocka_unit_test(nodes_are_told_apart_in_every_version),
        cmocka_unit_test(a_refused_change_leaves_the_graph_as_it_was),
        cmocka_unit_test(a_capturing_stream_records_async_copies_alone),
    };
    return RUN_TESTS(tests);
}
