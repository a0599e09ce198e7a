/* Inputs that broke other libraries, reduced from public bug reports. Those that need a process of
 * their own are in first_use.c and no_driver.c. */
#include "support/support.h"

static CUstream stream;

static buffer holding(memory_kind kind, const void *bytes, size_t size) {
    const buffer b = buffer_new(kind, size);
    memcpy(b.expected, bytes, size);
    buffer_store(&b);
    return b;
}

/* Frees the trial too. */
static void expect_result(trial *t, const pc_options *options, const void *result) {
    EXPECT_OK(trial_copy(t, options));
    wait_if_async(options);
    memcpy(t->dst.expected, result, t->dst.size);
    EXPECT_BUFFER(&t->dst);
    trial_free(t);
}

TEST(strides_are_not_ignored_between_devices) {
    need_two_devices();
    const double array[4][6] = {{0, -1, 1, -1, 2, -1}, {-1}, {3, -1, 4, -1, 5, -1}, {-1}};
    const double result[] = {0, 1, 2, 3, 4, 5};
    trial t = {shape_nd(8, 2, (uint64_t[]){3, 2}, (int64_t[]){16, 96}, (int64_t[]){8, 24}),
               holding(DEVICE, array, sizeof array),
               buffer_in(primary_context(1), DEVICE, sizeof result)};
    expect_result(&t, NULL, result);
}

TEST(layouts_may_differ) {
    const double rows[12] = {1, 1, 1, 1}, result[] = {1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0};
    trial t = {shape_nd(8, 2, (uint64_t[]){4, 3}, (int64_t[]){8, 32}, (int64_t[]){24, 8}),
               holding(PAGEABLE, rows, sizeof rows), buffer_new(DEVICE, sizeof result)};
    expect_result(&t, NULL, result);
}

TEST(a_negative_pitch_is_a_stride) {
    const int32_t counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8}, result[] = {6, 7, 8, 3, 4, 5, 0, 1, 2};
    trial t = {shape_nd(4, 2, (uint64_t[]){3, 3}, (int64_t[]){4, -12}, (int64_t[]){4, 12}),
               holding(DEVICE, counting, sizeof counting), buffer_new(PAGEABLE, sizeof result)};
    EXPECT(t.shape.nd.src_offset == 24);
    shape pitched = shape_2d(12, 3, (uint64_t)-12, 12);
    pitched.p2.src_size = PC_SIZE_UNKNOWN;
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, shape_copy(t.dst.data, t.src.data + 24, &pitched, NULL));
    EXPECT_MESSAGE("pc_memcpynd");
    expect_result(&t, NULL, result);
}

TEST(a_zero_pitch_is_a_broadcast) {
    trial t = trial_new(shape_nd(1, 2, (uint64_t[]){16, 4}, (int64_t[]){1, 0}, (int64_t[]){1, 32}),
                        DEVICE, DEVICE);
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, trial_copy(&t, NULL));
    t.shape.nd.flags = PC_ALLOW_BROADCAST;
    t.shape.nd.dst_stride[1] = 8;
    EXPECT_STATUS(PC_ERR_OVERLAP, trial_copy(&t, NULL));
    EXPECT_UNTOUCHED(&t);
    t.shape.nd.dst_stride[1] = 32;
    uint8_t result[112];
    for (size_t i = 0; i < sizeof result; i++)
        result[i] = i % 32 < 16 ? t.src.expected[i % 32] : t.dst.expected[i];
    expect_result(&t, NULL, result);
}

TEST(an_empty_copy_must_be_allowed_and_then_calls_no_driver) {
    shape shapes[] = {shape_nd(4, 1, (uint64_t[]){0}, (int64_t[]){4}, (int64_t[]){0}),
                      shape_3d(0, 3, 2, 0, 0), shape_3d(4, 0, 2, 0, 0), shape_3d(4, 3, 0, 0, 0)};
    trial t = trial_new(shape_2d(64, 1, 64, 64), DEVICE, DEVICE);
    for (size_t i = 0; i < COUNT(shapes); i++) {
        t.shape = shapes[i];
        shape_set_sizes(&t.shape, 64, 64);
        EXPECT_STATUS(PC_ERR_INVALID_VALUE, trial_copy(&t, NULL));
        *(i ? &t.shape.p3.flags : &t.shape.nd.flags) = PC_ALLOW_EMPTY;
        const uint64_t calls = on_mock() ? MOCK(pc_mock_calls)(NULL) : 0;
        EXPECT_OK(trial_copy(&t, NULL));
        EXPECT_OK(shape_copy(NULL, NULL, &t.shape, NULL));
        EXPECT(!on_mock() || MOCK(pc_mock_calls)(NULL) == calls);
        EXPECT_UNTOUCHED(&t);
    }
    trial_free(&t);
}

TEST(elements_are_not_taken_for_bytes) {
    double counting[64], result[16];
    for (int i = 0; i < 64; i++)
        counting[i] = i;
    for (int i = 0; i < 16; i++)
        result[i] = 1 + 4 * i;
    trial t = {shape_3d(1, 4, 4, 32, 8), holding(DEVICE, counting, sizeof counting),
               buffer_new(PAGEABLE, sizeof result)};
    t.shape.p3.element_size = 8;
    t.shape.p3.src_x = 1;
    shape_set_sizes(&t.shape, sizeof counting, sizeof result);
    const pc_options options = async_on(stream);
    expect_result(&t, &options, result);
}

TEST(the_allocator_takes_any_element_size) {
    static const uint64_t sizes[] = {2, 1, 3, 12};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        void *pointer = NULL;
        uint64_t pitch = 0;
        EXPECT_OK(
            pc_alloc(&pointer, &pitch, 2048 * sizes[i], 160, PC_MEMORY_DEVICE, 0, &last_error));
        EXPECT(pitch >= 2048 * sizes[i]);
        EXPECT_OK(pc_free(pointer, &last_error));
    }
}

TEST(the_slice_height_is_the_volumes) {
    float counting[216], result[27];
    for (int i = 0; i < 216; i++)
        counting[i] = (float)i;
    for (int z = 0; z < 3; z++)
        for (int y = 0; y < 3; y++)
            for (int x = 0; x < 3; x++)
                result[x + 3 * y + 9 * z] = (float)(43 + x + 6 * y + 36 * z);
    trial t = {shape_3d(3, 3, 3, 24, 12), holding(DEVICE, counting, sizeof counting),
               buffer_new(DEVICE, sizeof result)};
    t.shape.p3.element_size = 4;
    t.shape.p3.src_height = 6;
    t.shape.p3.src_x = t.shape.p3.src_y = t.shape.p3.src_z = 1;
    shape_set_sizes(&t.shape, sizeof counting, sizeof result);
    expect_result(&t, NULL, result);
}

TEST(a_copy_stops_at_the_allocations_end) {
    trial t = {shape_nd(1504, 0, NULL, NULL, NULL), buffer_new(DEVICE, 3368),
               buffer_new(PAGEABLE, 1504)};
    t.shape.nd.src_size = PC_SIZE_UNKNOWN;
    t.shape.nd.src_offset = 1880;
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, trial_copy(&t, NULL));
    EXPECT_MESSAGE("source");
    EXPECT_MESSAGE("16 bytes");
    EXPECT_UNTOUCHED(&t);
    t.shape.nd.src_offset = 1864;
    expect_result(&t, NULL, t.src.expected + 1864);
}

static void copy_without_a_context(size_t number, void *t) {
    (void)number;
    EXPECT_OK(trial_copy(t, NULL));
    EXPECT(current_context() == NULL);
}

TEST(a_new_thread_needs_no_context_and_gets_none) {
    trial t = trial_new(shape_2d(32, 4, 512, 32), DEVICE, PAGEABLE);
    in_threads(1, copy_without_a_context, &t);
    EXPECT_COPIED(&t);
    trial_free(&t);
}

TEST(a_blocking_upload_does_not_return_too_early) {
    trial t = trial_new(shape_2d(4096, 280, 4096, 4608), PAGEABLE, DEVICE);
    buffer seen = buffer_new(PINNED, 4096);
    for (int round = 0; round < 200; round++) {
        memset(t.src.data, round, t.src.size);
        memset(seen.expected, round, seen.size);
        EXPECT_OK(trial_copy(&t, NULL));
        CU(cuMemcpyDtoHAsync, seen.data, (CUdeviceptr)t.dst.data + 279 * 4608, seen.size, stream);
        CU(cuStreamSynchronize, stream);
        EXPECT_BUFFER(&seen);
    }
    buffer_free(&seen);
    trial_free(&t);
}

TEST(a_blocking_download_does_not_overtake_earlier_work) {
    EXPECT_OK(pc_prepare(0, &last_error));
    trial t = trial_new(shape_2d(100, 10, 128, 100), DEVICE, PAGEABLE);
    const pc_options options = blocking_on(stream);
    gate *g = gate_shut(stream);
    CU(cuMemsetD8Async, (CUdeviceptr)t.src.data, 7, t.src.size, stream);
    gate_open_soon(g);
    uint8_t sevens[1000];
    expect_result(&t, &options, memset(sevens, 7, sizeof sevens));
    gate_finish(g);
}

/* Returns the driver calls that the copy took, on the mock. */
static uint64_t copy_between_ranges(const virtual_range ranges[2], uint64_t rows) {
    const shape s = shape_2d(256, rows, 256, 512);
    trial t = {s, buffer_over(ranges[0].data, DEVICE, s.p2.src_size), {0}};
    CU(cuCtxSetCurrent, primary_context(1));
    t.dst = buffer_over(ranges[1].data, DEVICE, s.p2.dst_size);
    CU(cuCtxSetCurrent, primary_context(0));
    const uint64_t before = on_mock() ? MOCK(pc_mock_calls)(NULL) : 0;
    EXPECT_OK(trial_copy(&t, NULL));
    const uint64_t after = on_mock() ? MOCK(pc_mock_calls)(NULL) : 0;
    EXPECT_COPIED(&t);
    buffer_forget(&t.src);
    buffer_forget(&t.dst);
    return after - before;
}

TEST(virtual_memory_on_two_devices_needs_no_call_per_row) {
    need_two_devices();
    virtual_range ranges[] = {virtual_range_new(0, "w"), virtual_range_new(1, "w")};
    for (int peers = 0; peers < 2 && set_peer_access(peers); peers++) {
        for (int device = 0; peers && device < 2; device++)
            virtual_range_allow(&ranges[device], 0, 1 - device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
        const uint64_t for_eight_rows = copy_between_ranges(ranges, 8);
        EXPECT_AT_MOST(copy_between_ranges(ranges, 800), for_eight_rows);
    }
    set_peer_access(false);
    virtual_range_free(&ranges[0]);
    virtual_range_free(&ranges[1]);
}

TEST(overlap_is_refused_only_where_bytes_meet) {
    buffer b = buffer_new(DEVICE, 64);
    shape moved = shape_nd(8, 1, (uint64_t[]){6}, (int64_t[]){8}, (int64_t[]){8});
    moved.nd.dst_offset = 16;
    shape_fit(&moved);
    EXPECT_STATUS(PC_ERR_OVERLAP, shape_copy(b.data, b.data, &moved, NULL));
    EXPECT_BUFFER(&b);

    shape halves = shape_2d(8, 4, 16, 16);
    halves.p2.dst_x = 8;
    shape_fit(&halves);
    EXPECT_OK(shape_copy(b.data, b.data, &halves, NULL));
    for (size_t row = 0; row < 4; row++)
        memcpy(b.expected + 16 * row + 8, b.expected + 16 * row, 8);
    EXPECT_BUFFER(&b);
    buffer_free(&b);
}

int main(void) {
    configure_mock("DEVICES", "2");
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strides_are_not_ignored_between_devices),
        cmocka_unit_test(layouts_may_differ),
        cmocka_unit_test(a_negative_pitch_is_a_stride),
        cmocka_unit_test(a_zero_pitch_is_a_broadcast),
        cmocka_unit_test(an_empty_copy_must_be_allowed_and_then_calls_no_driver),
        cmocka_unit_test(elements_are_not_taken_for_bytes),
        cmocka_unit_test(the_allocator_takes_any_element_size),
        cmocka_unit_test(the_slice_height_is_the_volumes),
        cmocka_unit_test(a_copy_stops_at_the_allocations_end),
        cmocka_unit_test(a_new_thread_needs_no_context_and_gets_none),
        cmocka_unit_test(a_blocking_upload_does_not_return_too_early),
        cmocka_unit_test(a_blocking_download_does_not_overtake_earlier_work),
        cmocka_unit_test(virtual_memory_on_two_devices_needs_no_call_per_row),
        cmocka_unit_test(overlap_is_refused_only_where_bytes_meet),
    };
    return RUN_TESTS(tests);
}
