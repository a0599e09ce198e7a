/* What the conformance suite cannot see of the HIP plugin: HIP's own objects, and its traps. */
#include "hip_common.h"

#include <hsa/hsa.h>
#include <sys/mman.h>

enum { SIZE = 4096 };

static uint64_t copy_calls(void) {
    return pc_hip_mock_calls("hipMemcpy3DAsync");
}

/* Must run first. */
TEST(host_copies_do_not_initialise_hip) {
    uint16_t major = 0;
    load(path_of("HIP_PLUGIN"));
    expect_host_copy_works();
    EXPECT_TEXT(description(), getenv("HIP_RUNTIME"));
    EXPECT_TEXT(description(), "\nmissing symbols: none\n");
    EXPECT(hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &major) ==
           HSA_STATUS_ERROR_NOT_INITIALIZED);
}

TEST(asking_about_pageable_memory_leaves_no_last_error) {
    HIP(hipSetDevice(0));
    const uint64_t asked = pc_hip_mock_calls("hipPointerGetAttributes");
    expect_host_copy_works();
    EXPECT(pc_hip_mock_calls("hipPointerGetAttributes") > asked);
    HIP(hipGetLastError());
}

TEST(two_gpu_back_ends_in_one_copy_or_plan) {
    uint8_t *on_hip = hip_memory(PC_MEMORY_DEVICE, 0, SIZE), host[2][SIZE] = {{0}};
    uint8_t *on_cuda = allocate(PC_MEMORY_DEVICE, device_of("cuda", 0), SIZE);
    const pc_memcpy2d_params params = rows_of(SIZE, 1, SIZE, SIZE);
    const uint64_t calls = copy_calls();
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, pc_memcpy2d(on_hip, on_cuda, &params, NULL, &last_error));
    EXPECT_MESSAGE("the source belongs to cuda, and the destination to hip");
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, pc_memcpy2d(on_cuda, on_hip, &params, NULL, &last_error));
    const pc_options options = hip_options(0, NULL);
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, pc_memcpy2d(on_cuda, host, &params, &options, &last_error));

    pc_plan *plan = plan_new(0);
    EXPECT_OK(pc_plan_add2d(plan, host[0], on_hip, &params, &last_error));
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED,
                  pc_plan_add2d(plan, host[1], on_cuda, &params, &last_error));
    pc_plan_destroy(plan);
    EXPECT(copy_calls() == calls);

    fill(host[0], SIZE, 1);
    copy_flat(on_cuda, host[0], SIZE, NULL);
    copy_flat(host[1], on_cuda, SIZE, NULL);
    copy_flat(on_hip, host[1], SIZE, NULL);
    memset(host[1], 0, SIZE);
    copy_flat(host[1], on_hip, SIZE, NULL);
    EXPECT_BYTES(host[1], host[0], SIZE);
    EXPECT_OK(pc_free(on_hip, &last_error));
    EXPECT_OK(pc_free(on_cuda, &last_error));
}

TEST(default_streams_of_two_devices_are_ordered_without_waiting) {
    uint8_t *sent = hip_memory(PC_MEMORY_HOST, 0, SIZE),
            *back = hip_memory(PC_MEMORY_HOST, 0, SIZE);
    uint8_t *first = hip_memory(PC_MEMORY_DEVICE, 0, SIZE);
    uint8_t *second = hip_memory(PC_MEMORY_DEVICE, 1, SIZE);
    const hipStream_t defaults[] = {NULL, hipStreamPerThread};
    for (unsigned round = 0; round < 4; ++round) {
        const pc_options options = hip_options(PC_FLAG_ASYNC, defaults[round % 2]);
        const uint64_t waits = pc_hip_mock_calls("hipStreamSynchronize");
        const int current = (int)round / 2;
        int after = -1;
        HIP(hipSetDevice(current));
        fill(sent, SIZE, round);
        copy_flat(first, sent, SIZE, &options);
        copy_flat(second, first, SIZE, &options);
        copy_flat(back, second, SIZE, &options);
        EXPECT(pc_hip_mock_calls("hipStreamSynchronize") == waits);
        EXPECT_OK(pc_stream_synchronize(options.stream, device_of("hip", 0), &last_error));
        EXPECT_BYTES(back, sent, SIZE);
        HIP(hipGetDevice(&after));
        EXPECT(after == current);
    }
    HIP(hipSetDevice(0));
    EXPECT(pc_hip_mock_live_objects() == 0);
}

TEST(a_plan_spans_devices) {
    uint8_t sent[3][SIZE], back[SIZE], *parts[3];
    const pc_memcpy2d_params params = rows_of(SIZE, 1, SIZE, SIZE);
    pc_plan *plan = plan_new(0);
    for (int i = 0; i < 3; ++i) {
        fill(sent[i], SIZE, i);
        parts[i] = hip_memory(PC_MEMORY_DEVICE, i % 2, SIZE);
        EXPECT_OK(pc_plan_add2d(plan, parts[i], sent[i], &params, &last_error));
    }
    EXPECT_OK(pc_plan_run(plan, NULL, &last_error));
    pc_plan_destroy(plan);
    for (int i = 0; i < 3; ++i) {
        copy_flat(back, parts[i], SIZE, NULL);
        EXPECT_BYTES(back, sent[i], SIZE);
    }
}

TEST(managed_memory_is_both_host_and_device) {
    uint8_t sent[SIZE], *managed = NULL;
    HIP(hipMallocManaged((void **)&managed, SIZE, hipMemAttachGlobal));
    pc_memcpy2d_params params = rows_of(SIZE, 1, SIZE, SIZE);
    for (pc_memory memory = PC_MEMORY_HOST; memory <= PC_MEMORY_DEVICE; ++memory) {
        params.dst_memory = memory;
        fill(sent, SIZE, memory);
        EXPECT_OK(pc_memcpy2d(managed, sent, &params, NULL, &last_error));
        EXPECT_BYTES(managed, sent, SIZE);
    }
    EXPECT_OK(pc_free(managed, &last_error));
}

static uint8_t *reserve(size_t size) {
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    EXPECT(bytes != MAP_FAILED);
    return bytes;
}

TEST(a_side_that_leaves_its_registered_range) {
    enum { WIDTH = 500, PITCH = 600, ROWS = 20 };
    uint8_t *host = reserve(ROWS * PITCH), *device = hip_memory(PC_MEMORY_DEVICE, 0, ROWS * WIDTH);
    uint8_t back[ROWS][WIDTH];
    HIP(hipHostRegister(host, SIZE, 0));
    fill(host, ROWS * PITCH, 3);
    pc_memcpy2d_params params = rows_of(WIDTH, ROWS, WIDTH, PITCH);
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, pc_memcpy2d(device, host, &params, NULL, &last_error));
    params.src_size = ROWS * PITCH;
    EXPECT_OK(pc_memcpy2d(device, host, &params, NULL, &last_error));
    copy_flat(back, device, sizeof back, NULL);
    for (size_t row = 0; row < ROWS; ++row)
        EXPECT_BYTES(back[row], host + row * PITCH, WIDTH);

    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_free(host, &last_error));
    HIP(hipHostUnregister(host));
    munmap(host, ROWS * PITCH);
}

TEST(strides_past_32_bits) {
    const int64_t far = (int64_t)(4 * GIB + 64);
    uint8_t *host = reserve(far + SIZE), *device = hip_memory(PC_MEMORY_DEVICE, 0, 64), back[4][16];
    fill(host, SIZE, 1);
    fill(host + far, SIZE, 100);
    const pc_memcpynd_params params = {.struct_size = sizeof params,
                                       .element_size = 16,
                                       .rank = 2,
                                       .extent = {2, 2},
                                       .src_stride = {32, far},
                                       .dst_stride = {16, 32},
                                       .src_size = PC_SIZE_UNKNOWN,
                                       .dst_size = PC_SIZE_UNKNOWN};
    EXPECT_OK(pc_memcpynd(device, host, &params, NULL, &last_error));
    copy_flat(back, device, sizeof back, NULL);
    for (int i = 0; i < 4; ++i)
        EXPECT_BYTES(back[i], host + i % 2 * 32 + i / 2 * far, 16);
    munmap(host, far + SIZE);
}

/* HIP 5.7 and 6 refuse such a pitch. */
TEST(a_pitch_past_31_bits) {
    const size_t pitch = 3 * GIB;
    uint8_t *host = reserve(pitch + 16), *device = hip_memory(PC_MEMORY_DEVICE, 0, 32), back[2][16];
    fill(host, 16, 1);
    fill(host + pitch, 16, 100);
    pc_memcpy2d_params params = rows_of(16, 2, 16, 16);
    params.src_pitch = pitch;
    params.src_size = pitch + 16;
    EXPECT_OK(pc_memcpy2d(device, host, &params, NULL, &last_error));
    copy_flat(back, device, sizeof back, NULL);
    EXPECT_BYTES(back[0], host, 16);
    EXPECT_BYTES(back[1], host + pitch, 16);
    munmap(host, pitch + 16);
}

/* The allocation ends with the last row that is copied, which those versions can take amiss. */
TEST(a_short_last_slice) {
    enum { ROW = 8, ROWS = 3, SLICE = 4 * ROW, BYTES = SLICE + ROWS * ROW };
    uint8_t *device = hip_memory(PC_MEMORY_DEVICE, 0, BYTES), host[2][ROWS][2 * ROW], back[BYTES];
    fill(&host[0][0][0], sizeof host, 1);
    const pc_memcpynd_params params = {.struct_size = sizeof params,
                                       .element_size = ROW,
                                       .rank = 2,
                                       .extent = {ROWS, 2},
                                       .src_stride = {sizeof host[0][0], sizeof host[0]},
                                       .dst_stride = {ROW, SLICE},
                                       .src_size = sizeof host,
                                       .dst_size = BYTES};
    EXPECT_OK(pc_memcpynd(device, host, &params, NULL, &last_error));
    copy_flat(back, device, BYTES, NULL);
    for (int row = 0; row < 2 * ROWS; ++row)
        EXPECT_BYTES(back + row / ROWS * SLICE + row % ROWS * ROW, host[row / ROWS][row % ROWS],
                     ROW);
}

/* Only explained, since running it would fill gigabytes. */
TEST(a_row_past_32_bits_is_split) {
    const size_t size = 4 * GIB + 1;
    uint8_t *host = reserve(size), *device = hip_memory(PC_MEMORY_DEVICE, 0, size);
    const pc_memcpy2d_params params = rows_of(size, 1, size, size);
    pc_plan *plan = plan_new(0);
    EXPECT_OK(pc_plan_add2d(plan, device, host, &params, &last_error));
    EXPECT_TEXT(plan_text(plan, NULL), "3 driver calls");
    pc_plan_destroy(plan);
    EXPECT_OK(pc_free(device, &last_error));
    munmap(host, size);
}

TEST(calls_are_few_and_limited) {
    const size_t size = 2 * MIB;
    uint8_t *dst = hip_memory(PC_MEMORY_DEVICE, 0, size),
            *src = hip_memory(PC_MEMORY_DEVICE, 0, size);
    pc_memcpynd_params params = {.struct_size = sizeof params,
                                 .element_size = 8,
                                 .rank = 3,
                                 .extent = {3, 10, 20},
                                 .src_stride = {-8, 64, 64 * 11},
                                 .dst_stride = {8, 32, 32 * 12},
                                 .src_offset = 16,
                                 .src_size = size,
                                 .dst_size = size};
    pc_plan *plan = plan_new(0);
    const uint64_t calls = copy_calls();
    EXPECT_OK(pc_plan_addnd(plan, dst, src, &params, &last_error));
    EXPECT_TEXT(plan_text(plan, NULL), "3 driver calls");
    EXPECT_OK(pc_plan_run(plan, NULL, &last_error));
    pc_plan_destroy(plan);

    const pc_memcpynd_params reversal = {.struct_size = sizeof reversal,
                                         .element_size = 1,
                                         .rank = 1,
                                         .extent = {MIB + 1},
                                         .src_stride = {-1},
                                         .dst_stride = {1},
                                         .src_offset = MIB,
                                         .src_size = size,
                                         .dst_size = size};
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, pc_memcpynd(dst, src, &reversal, NULL, &last_error));
    EXPECT_MESSAGE("limit of 1048576");
    EXPECT(copy_calls() == calls + 3);
}

TEST(a_failure_after_the_first_call_is_a_driver_error) {
    uint8_t *device = hip_memory(PC_MEMORY_DEVICE, 0, SIZE), host[SIZE] = {0};
    const pc_memcpynd_params params = {.struct_size = sizeof params,
                                       .element_size = 8,
                                       .rank = 1,
                                       .extent = {4},
                                       .src_stride = {-8},
                                       .dst_stride = {8},
                                       .src_offset = 24,
                                       .src_size = SIZE,
                                       .dst_size = SIZE};
    pc_hip_mock_fail("hipMemcpy3DAsync", 1, hipErrorOutOfMemory);
    EXPECT_STATUS(PC_ERR_OUT_OF_MEMORY, pc_memcpynd(host, device, &params, NULL, &last_error));
    pc_hip_mock_fail("hipMemcpy3DAsync", 2, hipErrorOutOfMemory);
    EXPECT_STATUS(PC_ERR_DRIVER, pc_memcpynd(host, device, &params, NULL, &last_error));
    EXPECT(last_error.driver_code == hipErrorOutOfMemory);
    EXPECT_MESSAGE("hipMemcpy3DAsync gave hipErrorOutOfMemory");
    HIP(hipStreamQuery(NULL));

    hipStream_t stream = hip_stream();
    const pc_options options = hip_options(0, stream);
    HIP(hipStreamDestroy(stream));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_memcpynd(host, device, &params, &options, &last_error));
}

static void copy_in_child(void *device) {
    uint8_t host[2][SIZE] = {{1}};
    pc_memcpy2d_params params = rows_of(SIZE, 1, SIZE, SIZE);
    const pc_options options = hip_options(0, NULL);
    EXPECT_STATUS(PC_ERR_NO_DRIVER, pc_memcpy2d(device, host[0], &params, &options, &last_error));
    EXPECT_MESSAGE("HIP runtime was live before fork");
    params.dst_memory = params.src_memory = PC_MEMORY_HOST;
    EXPECT_OK(pc_memcpy2d(host[1], host[0], &params, NULL, &last_error));
    EXPECT(host[1][0] == 1);
}

TEST(a_forked_child_has_host_copies_alone) {
    uint8_t *device = hip_memory(PC_MEMORY_DEVICE, 0, SIZE);
    in_child(copy_in_child, device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_copies_do_not_initialise_hip),
        cmocka_unit_test(asking_about_pageable_memory_leaves_no_last_error),
        cmocka_unit_test(two_gpu_back_ends_in_one_copy_or_plan),
        cmocka_unit_test(default_streams_of_two_devices_are_ordered_without_waiting),
        cmocka_unit_test(a_plan_spans_devices),
        cmocka_unit_test(managed_memory_is_both_host_and_device),
        cmocka_unit_test(a_side_that_leaves_its_registered_range),
        cmocka_unit_test(strides_past_32_bits),
        cmocka_unit_test(a_pitch_past_31_bits),
        cmocka_unit_test(a_short_last_slice),
        cmocka_unit_test(a_row_past_32_bits_is_split),
        cmocka_unit_test(calls_are_few_and_limited),
        cmocka_unit_test(a_failure_after_the_first_call_is_a_driver_error),
        cmocka_unit_test(a_forked_child_has_host_copies_alone),
    };
    return RUN_TESTS(tests);
}
