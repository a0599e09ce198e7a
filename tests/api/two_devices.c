/* Copies to, from and between devices that are not the current one. Device 0 stays current. */
#include "support/support.h"

static CUstream streams[2];

static void for_peer_access_off_and_on(void (*check)(void)) {
    check();
    const bool peers = set_peer_access(true);
    if (peers)
        check();
    set_peer_access(false);
    skip_unless(peers, "the devices cannot be peers");
}

static trial trial_across(shape s, int src_device, memory_kind from, int dst_device,
                          memory_kind to) {
    return trial_between(s, primary_context(src_device), from, primary_context(dst_device), to);
}

static void check_random_copies(void) {
    for (size_t i = 0; i < scaled(2, 4) * 3 * MEMORY_KINDS * MEMORY_KINDS; i++) {
        const int owners = 1 + (int)(i % 3);
        const shape s = one_in(8) ? random_shape(ALIGNED_3D, 200 * KIB)
                                  : random_any_shape(random_magnitude(1, 2 * KIB));
        trial t = trial_across(s, owners & 1, (memory_kind)(i / 3 % MEMORY_KINDS), owners >> 1,
                               (memory_kind)(i / 3 / MEMORY_KINDS % MEMORY_KINDS));
        const pc_options options = random_options(RANDOM_PICK(streams));
        trial_run(&t, &options);
        EXPECT(current_context() == primary_context(0));
        trial_free(&t);
    }
}

TEST(random_copies_with_either_side_on_either_device) {
    for_peer_access_off_and_on(check_random_copies);
}

TEST(peer_access_is_left_off) {
    trial t = trial_across(shape_2d(8, 100, 16, 8), 0, DEVICE, 1, DEVICE);
    trial_run(&t, NULL);
    trial_free(&t);
    for (int device = 1; device >= 0; device--) {
        CU(cuCtxSetCurrent, primary_context(device));
        EXPECT(driver.cuCtxDisablePeerAccess(primary_context(1 - device)) != CUDA_SUCCESS);
    }
}

static void check_plan_across(void) {
    for (int run = 0; run < 6; run++) {
        trial trials[4 * DIRECTIONS];
        pc_plan *plan = plan_new(0);
        for (size_t i = 0; i < COUNT(trials); i++) {
            const direction d = directions[i / 4];
            trials[i] = trial_across(random_any_shape(random_magnitude(1, 512)), (i & 1) != 0,
                                     d.from, (i & 2) != 0, d.to);
            trial_add(&trials[i], plan);
        }
        CUstream stream = run % 3 == 2 ? NULL : streams[run % 3];
        const pc_options options = run < 3 ? blocking_on(stream) : async_on(stream);
        plan_run(plan, &options);
        pc_plan_destroy(plan);
        EXPECT(current_context() == primary_context(0));
        for (size_t i = 0; i < COUNT(trials); i++) {
            trial_note(&trials[i], &options);
            EXPECT_COPIED(&trials[i]);
        }
        for (size_t i = 0; i < COUNT(trials); i++)
            trial_free(&trials[i]);
    }
}

TEST(a_plan_may_span_devices) {
    for_peer_access_off_and_on(check_plan_across);
}

static void check_graphs(void) {
    for (int i = 0; i < 4; i++) {
        const direction d = directions[i < 2 ? 0 : i - 1];
        trial t = trial_across(shape_3d(508, 128, 8, 512, 512), i != 0, d.from, i != 1, d.to);
        trial_run_in_reversed_node(&t, streams[0]);
        trial_run_captured(&t, streams[0], 0);
        trial_free(&t);
    }
}

TEST(such_copies_may_be_nodes_or_captured) {
    for_peer_access_off_and_on(check_graphs);
}

TEST(stream_0_orders_a_copy_with_earlier_work_on_both_devices) {
    for (int held = 0; held < 2; held++)
        EXPECT_OK(pc_prepare(held, &last_error));
    for (int i = 0; i < 4; i++) {
        const int held = i % 2;
        trial t = trial_across(shape_2d(8, 100, 16, 8), 0, DEVICE, 1, DEVICE);
        CU(cuCtxSetCurrent, primary_context(held));
        refill earlier = refill_new(held ? &t.dst : &t.src);
        gate *g = gate_shut(NULL);
        refill_queue(&earlier, NULL);
        gate_open_soon(g);
        CU(cuCtxSetCurrent, primary_context(0));
        const pc_options options = i < 2 ? blocking_on(NULL) : async_on(NULL);
        EXPECT_OK(trial_copy(&t, &options));
        if (i >= 2)
            EXPECT_OK(pc_stream_synchronize(0, 1 - held, &last_error));
        EXPECT(gate_is_open(g));
        EXPECT_COPIED(&t);
        gate_finish(g);
        refill_free(&earlier);
        trial_free(&t);
    }
}

TEST(memory_is_allocated_on_the_device_named) {
    void *pointer = NULL;
    int ordinal = -1;
    EXPECT_OK(pc_alloc(&pointer, NULL, 64, 1, PC_MEMORY_DEVICE, 1, &last_error));
    CU(cuPointerGetAttribute, &ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (CUdeviceptr)pointer);
    EXPECT(ordinal == 1);
    EXPECT_OK(pc_free(pointer, &last_error));
    EXPECT(current_context() == primary_context(0));
}

int main(void) {
    configure_mock("DEVICES", "2");
    driver_start();
    if (device_count() < 2)
        skip_program("this needs two devices");
    for (int device = 1; device >= 0; device--) {
        CU(cuCtxSetCurrent, primary_context(device));
        streams[device] = stream_new();
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peer_access_is_left_off),
        cmocka_unit_test(random_copies_with_either_side_on_either_device),
        cmocka_unit_test(a_plan_may_span_devices),
        cmocka_unit_test(such_copies_may_be_nodes_or_captured),
        cmocka_unit_test(stream_0_orders_a_copy_with_earlier_work_on_both_devices),
        cmocka_unit_test(memory_is_allocated_on_the_device_named),
    };
    return RUN_TESTS(tests);
}
