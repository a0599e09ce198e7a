/* Devices, memory and streams, for callers with no other GPU binding. */
#include "support/support.h"

TEST(devices_are_the_drivers) {
    int32_t count = 0;
    EXPECT_OK(pc_device_count(&count, &last_error));
    EXPECT(count == device_count());

    struct {
        pc_device_info info;
        uint64_t later;
    } grown = {{.struct_size = sizeof grown}, 42};
    EXPECT_OK(pc_device_get_info(0, &grown.info, &last_error));
    char name[sizeof grown.info.name];
    size_t memory = 0;
    int version = 0;
    CU(cuDeviceGetName, name, sizeof name, 0);
    CU(cuDeviceTotalMem, &memory, 0);
    CU(cuDriverGetVersion, &version);
    assert_string_equal(grown.info.name, name);
    EXPECT(grown.info.memory_bytes == memory && grown.info.driver_version == version);
    EXPECT(strcasecmp(grown.info.backend, "cuda") == 0);
    EXPECT(grown.later == 42);
}

TEST(a_device_past_the_last_is_refused) {
    const int32_t past = device_count();
    pc_device_info info = {.struct_size = sizeof info};
    void *pointer = NULL;
    pc_stream stream = 0;
    EXPECT_STATUS(PC_ERR_NO_DEVICE, pc_device_get_info(past, &info, &last_error));
    EXPECT_STATUS(PC_ERR_NO_DEVICE,
                  pc_alloc(&pointer, NULL, 8, 1, PC_MEMORY_DEVICE, past, &last_error));
    EXPECT_STATUS(PC_ERR_NO_DEVICE, pc_stream_create(&stream, past, &last_error));
    EXPECT_STATUS(PC_ERR_NO_DEVICE, pc_prepare(past, &last_error));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_device_count(NULL, &last_error));
}

TEST(allocations_hold_their_rows) {
    for (int way = 0; way < 4; way++) {
        const bool pinned = way & 1, padded = way & 2;
        void *pointer = NULL;
        uint64_t pitch = 481;
        EXPECT_OK(pc_alloc(&pointer, padded ? &pitch : NULL, 481, 7,
                           pinned ? PC_MEMORY_HOST : PC_MEMORY_DEVICE, 0, &last_error));
        EXPECT(padded ? pitch > 481 && pitch % 16 == 0 : pitch == 481);
        unsigned type = 0;
        CU(cuPointerGetAttribute, &type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (CUdeviceptr)pointer);
        EXPECT(type == (pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE));

        trial t = {shape_2d(481, 7, 481, pitch), buffer_new(PAGEABLE, 481 * 8),
                   buffer_over(pointer, pinned ? PINNED : DEVICE, pitch * 7)};
        shape_set_sizes(&t.shape, PC_SIZE_UNKNOWN, PC_SIZE_UNKNOWN);
        trial_run(&t, NULL);
        t.shape.p2.height = 8;
        EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, trial_copy(&t, NULL));
        EXPECT_OK(pc_free(pointer, &last_error));
        buffer_forget(&t.dst);
        buffer_free(&t.src);
    }
}

static pc_status try_alloc(uint64_t row_bytes, uint64_t rows, pc_memory memory) {
    void *pointer = NULL;
    return pc_alloc(&pointer, NULL, row_bytes, rows, memory, 0, &last_error);
}

TEST(impossible_allocations_are_refused) {
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, try_alloc(0, 1, PC_MEMORY_DEVICE));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, try_alloc(1, 0, PC_MEMORY_DEVICE));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, try_alloc(1ull << 40, 1ull << 40, PC_MEMORY_DEVICE));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, try_alloc(8, 1, PC_MEMORY_AUTO));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, try_alloc(8, 1, PC_MEMORY_ARRAY));
    EXPECT_STATUS(PC_ERR_OUT_OF_MEMORY, try_alloc(1ull << 30, 1ull << 20, PC_MEMORY_DEVICE));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE,
                  pc_alloc(NULL, NULL, 8, 1, PC_MEMORY_DEVICE, 0, &last_error));
}

TEST(only_what_was_allocated_can_be_freed) {
    void *pointer = NULL;
    EXPECT_OK(pc_alloc(&pointer, NULL, 4096, 1, PC_MEMORY_DEVICE, 0, &last_error));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_free((uint8_t *)pointer + 512, &last_error));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_free(&pointer, &last_error));
    EXPECT_OK(pc_free(pointer, &last_error));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_free(pointer, &last_error));
    EXPECT_OK(pc_free(NULL, &last_error));
}

TEST(freeing_waits_for_queued_work) {
    EXPECT_OK(pc_prepare(0, &last_error));
    CUstream stream = stream_new();
    const pc_options options = async_on(stream);
    void *pointer = NULL;
    EXPECT_OK(pc_alloc(&pointer, NULL, 4096, 1, PC_MEMORY_DEVICE, 0, &last_error));
    trial t = {shape_2d(8, 256, 16, 8), buffer_over(pointer, DEVICE, 4096),
               buffer_new(PINNED, 2048)};
    gate *g = gate_shut(stream);
    EXPECT_OK(trial_copy(&t, &options));
    gate_open_soon(g);
    EXPECT_OK(pc_free(pointer, &last_error));
    model_copy(t.dst.expected, t.src.expected, &t.shape);
    EXPECT_BUFFER(&t.dst);
    gate_finish(g);
    buffer_forget(&t.src);
    buffer_free(&t.dst);
    CU(cuStreamDestroy, stream);
}

TEST(a_plane_goes_out_and_back_on_a_created_stream) {
    pc_options options = async_on(NULL);
    EXPECT_OK(pc_stream_create(&options.stream, 0, &last_error));
    unsigned flags = 0;
    CU(cuStreamGetFlags, (CUstream)options.stream, &flags);
    EXPECT(flags == CU_STREAM_NON_BLOCKING);

    for (memory_kind kind = DEVICE; kind < MEMORY_KINDS; kind++) {
        buffer volume = buffer_new(DEVICE, 512), again = buffer_new(DEVICE, 512);
        buffer plane = buffer_new(kind, 128);
        pc_memcpy3d_params out = {.struct_size = sizeof out,
                                  .element_size = 8,
                                  .src_x = 1,
                                  .width = 1,
                                  .height = 4,
                                  .depth = 4,
                                  .src_pitch = 32,
                                  .dst_pitch = 8,
                                  .src_height = 4,
                                  .dst_height = 4,
                                  .src_size = 512,
                                  .dst_size = 128};
        pc_memcpy3d_params back = {.struct_size = sizeof back,
                                   .element_size = 8,
                                   .dst_x = 1,
                                   .width = 1,
                                   .height = 4,
                                   .depth = 4,
                                   .src_pitch = 8,
                                   .dst_pitch = 32,
                                   .src_height = 4,
                                   .dst_height = 4,
                                   .src_size = 128,
                                   .dst_size = 512};
        EXPECT_OK(pc_memcpy3d(plane.data, volume.data, &out, &options, &last_error));
        EXPECT_OK(pc_memcpy3d(again.data, plane.data, &back, &options, &last_error));
        EXPECT_OK(pc_stream_synchronize(options.stream, 0, &last_error));
        for (size_t row = 0; row < 16; row++) {
            memcpy(plane.expected + row * 8, volume.expected + row * 32 + 8, 8);
            memcpy(again.expected + row * 32 + 8, volume.expected + row * 32 + 8, 8);
        }
        EXPECT_BUFFER(&plane);
        EXPECT_BUFFER(&again);
        buffer_free(&volume);
        buffer_free(&again);
        buffer_free(&plane);
    }
    EXPECT_OK(pc_stream_destroy(options.stream, 0, &last_error));
}

TEST(synchronizing_waits_for_the_stream) {
    CUstream streams[] = {NULL, stream_new()};
    for (size_t i = 0; i < COUNT(streams); i++) {
        gate *g = gate_shut(streams[i]);
        gate_open_soon(g);
        EXPECT_OK(pc_stream_synchronize((pc_stream)streams[i], 0, &last_error));
        EXPECT(gate_is_open(g));
        gate_finish(g);
    }
    CU(cuStreamDestroy, streams[1]);
}

TEST(what_trim_gives_back_returns_on_demand) {
    EXPECT_OK(pc_prepare(0, &last_error));
    check_every_route(NULL);
    const memory_usage held = memory_now();
    pc_trim();
    if (on_mock())
        EXPECT_AT_MOST(memory_now().pinned, held.pinned - (int64_t)MIB);
    check_every_route(NULL);
}

int main(void) {
    driver_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_are_the_drivers),
        cmocka_unit_test(a_device_past_the_last_is_refused),
        cmocka_unit_test(allocations_hold_their_rows),
        cmocka_unit_test(impossible_allocations_are_refused),
        cmocka_unit_test(only_what_was_allocated_can_be_freed),
        cmocka_unit_test(freeing_waits_for_queued_work),
        cmocka_unit_test(a_plane_goes_out_and_back_on_a_created_stream),
        cmocka_unit_test(synchronizing_waits_for_the_stream),
        cmocka_unit_test(what_trim_gives_back_returns_on_demand),
    };
    return RUN_TESTS(tests);
}
