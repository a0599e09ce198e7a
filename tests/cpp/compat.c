/* compat.h beside the driver's own copies, on the mock or on a GPU. */
#include "support/support.h"

#include <pitchcopy/compat.h>

enum { SIZE = 1 << 16 };

/* The driver's copy says what the destination should hold. */
static void expect_as_the_driver(CUDA_MEMCPY3D copy, CUresult expected) {
    buffer src = buffer_new(PAGEABLE, SIZE), theirs = buffer_new(DEVICE, SIZE);
    buffer ours = buffer_new(DEVICE, SIZE);
    memcpy(ours.expected, theirs.expected, SIZE);
    buffer_store(&ours);
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = src.data;
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;

    copy.dstDevice = (CUdeviceptr)theirs.data;
    assert_int_equal(driver.cuMemcpy3D(&copy), expected);
    CU(cuStreamSynchronize, NULL);
    buffer_read(&theirs, ours.expected);
    copy.dstDevice = (CUdeviceptr)ours.data;
    assert_int_equal(pc_cuMemcpy3D(&copy), expected);
    EXPECT_BUFFER(&ours);
    buffer_free(&src);
    buffer_free(&theirs);
    buffer_free(&ours);
}

static const CUDA_MEMCPY3D box = {
    .WidthInBytes = 40,
    .Height = 5,
    .Depth = 3,
    .srcPitch = 64,
    .srcHeight = 8,
    .dstPitch = 128,
    .dstHeight = 9,
};

TEST(origins) {
    CUDA_MEMCPY3D copy = box;
    copy.srcXInBytes = 3, copy.srcY = 2, copy.srcZ = 1;
    copy.dstXInBytes = 17, copy.dstY = 4, copy.dstZ = 2;
    expect_as_the_driver(copy, CUDA_SUCCESS);
    copy.dstZ = 60;
    expect_as_the_driver(copy, CUDA_ERROR_INVALID_VALUE);
}

TEST(a_pitch_or_slice_height_of_0) {
    for (int zeros = 1; zeros < 16; zeros++) {
        CUDA_MEMCPY3D copy = box;
        note("zeros %d", zeros);
        copy.srcPitch *= !(zeros & 1), copy.srcHeight *= !(zeros & 2);
        copy.dstPitch *= !(zeros & 4), copy.dstHeight *= !(zeros & 8);
        expect_as_the_driver(copy, CUDA_SUCCESS);
    }
}

TEST(an_origin_in_one_slice_of_unstated_height) {
    CUDA_MEMCPY3D copy = box;
    copy.Depth = 1;
    copy.srcHeight = copy.dstHeight = 0;
    copy.srcY = 2, copy.dstY = 7;
    expect_as_the_driver(copy, CUDA_SUCCESS);
}

TEST(empty_copies) {
    for (int axis = 0; axis < 3; axis++) {
        CUDA_MEMCPY3D copy = box;
        copy.WidthInBytes *= axis != 0, copy.Height *= axis != 1, copy.Depth *= axis != 2;
        expect_as_the_driver(copy, CUDA_SUCCESS);
    }
    assert_int_equal(pc_cudaMemcpy2D(NULL, 0, NULL, 0, 0, 0, cudaMemcpyHostToDevice), cudaSuccess);
}

TEST(through_an_array_on_a_stream) {
    const CUDA_ARRAY3D_DESCRIPTOR texels = {16, 8, 0, CU_AD_FORMAT_UNSIGNED_INT8, 4, 0};
    buffer src = buffer_new(PINNED, 200), dst = buffer_new(PINNED, 200);
    CUstream stream = stream_new();
    CUarray array = NULL;
    CU(cuArray3DCreate, &array, &texels);
    const CUDA_MEMCPY2D in = {
        .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
        .srcDevice = (CUdeviceptr)src.data,
        .dstMemoryType = CU_MEMORYTYPE_ARRAY,
        .dstArray = array,
        .dstXInBytes = 8,
        .dstY = 2,
        .WidthInBytes = 40,
        .Height = 5,
    };
    const CUDA_MEMCPY3D out = {
        .srcMemoryType = CU_MEMORYTYPE_ARRAY,
        .srcArray = array,
        .srcXInBytes = 8,
        .srcY = 2,
        .dstMemoryType = CU_MEMORYTYPE_HOST,
        .dstHost = dst.data,
        .WidthInBytes = 40,
        .Height = 5,
        .Depth = 1,
    };
    assert_int_equal(pc_cuMemcpy2DAsync(&in, stream), CUDA_SUCCESS);
    assert_int_equal(pc_cuMemcpy3DAsync(&out, stream), CUDA_SUCCESS);
    if (on_mock())
        EXPECT_BUFFER(&dst);
    CU(cuStreamSynchronize, stream);
    EXPECT_BYTES(dst.data, src.expected, 200);
    CU(cuArrayDestroy, array);
    CU(cuStreamDestroy, stream);
    buffer_free(&src);
    buffer_free(&dst);
}

TEST(the_runtimes_arguments) {
    char back[] = "......";
    buffer device = buffer_new(DEVICE, 64);
    uint8_t *rows = device.data;
    EXPECT(!pc_cudaMemcpy2DAsync(rows, 16, "ab-cd-", 3, 2, 2, cudaMemcpyHostToDevice, NULL));
    EXPECT(!pc_cudaMemcpy2D(rows + 32, 0, rows, 16, 2, 2, cudaMemcpyDeviceToDevice));
    EXPECT(!pc_cudaMemcpy2D(back, 4, rows + 32, 2, 2, 2, cudaMemcpyDefault));
    assert_string_equal(back, "ab..cd");

    assert_int_equal(pc_cudaMemcpy2D(back, 1, rows, 16, 2, 2, cudaMemcpyDeviceToHost),
                     cudaErrorInvalidPitchValue);
    assert_int_equal(pc_cudaMemcpy2D(back, 2, rows, 16, 2, 2, (enum cudaMemcpyKind)9),
                     cudaErrorInvalidMemcpyDirection);
    assert_int_equal(pc_cudaMemcpy2D(back, 2, rows, 16, 2, 2, cudaMemcpyHostToDevice),
                     cudaErrorInvalidValue);
    assert_int_equal(pc_cudaMemcpy2D(rows + 1, 16, rows, 16, 2, 2, cudaMemcpyDefault),
                     cudaErrorInvalidValue);
    assert_int_equal(pc_cuMemcpy2D(NULL), CUDA_ERROR_INVALID_VALUE);
    assert_string_equal(back, "ab..cd");
    buffer_free(&device);
}

TEST(a_short_pitch_of_one_row_is_an_invalid_value) {
    char from[8] = "", to[8];
    assert_int_equal(pc_cudaMemcpy2D(to, 4, from, 8, 8, 1, cudaMemcpyHostToHost),
                     cudaErrorInvalidValue);
}

TEST(memory_that_the_driver_takes_under_another_name) {
    buffer device = buffer_new(DEVICE, 2048), mapped = buffer_new(PINNED, 2048);
    buffer other = buffer_new(DEVICE, 2048);
    for (size_t row = 0; row < 4; row++) {
        memcpy(mapped.expected + 512 * row, device.expected + 512 * row, 30);
        memcpy(other.expected + 512 * row, device.expected + 512 * row, 30);
    }
    EXPECT(!pc_cudaMemcpy2D(mapped.data, 512, device.data, 512, 30, 4, cudaMemcpyDeviceToDevice));
    EXPECT(!pc_cudaMemcpy2D(other.data, 512, device.data, 512, 30, 4, cudaMemcpyHostToDevice));
    EXPECT_BUFFER(&mapped);
    EXPECT_BUFFER(&other);
    buffer_free(&device);
    buffer_free(&mapped);
    buffer_free(&other);
}

static void fill_with_7(void *bytes) {
    memset(bytes, 7, 8);
}

TEST(a_copy_between_pageable_buffers_follows_stream_0) {
    char from[8] = "", to[8] = "";
    const CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                                .srcHost = from,
                                .dstMemoryType = CU_MEMORYTYPE_HOST,
                                .dstHost = to,
                                .WidthInBytes = 4,
                                .Height = 2};
    gate *g = gate_shut(NULL);
    CU(cuLaunchHostFunc, NULL, fill_with_7, from);
    gate_open_soon(g);
    const CUresult result = pc_cuMemcpy2DUnaligned(&copy);
    gate_finish(g);
    assert_int_equal(result, CUDA_SUCCESS);
    EXPECT_BYTES(to, "\7\7\7\7\7\7\7\7", 8);
}

static cudaArray_t array_new(size_t depth, CUarray_format format, unsigned channels) {
    const CUDA_ARRAY3D_DESCRIPTOR texels = {16, 8, depth, format, channels, 0};
    CUarray array = NULL;
    CU(cuArray3DCreate, &array, &texels);
    return (cudaArray_t)array;
}

TEST(the_runtimes_2d_forms_with_arrays) {
    cudaArray_t first = array_new(0, CU_AD_FORMAT_UNSIGNED_INT16, 1);
    cudaArray_t second = array_new(0, CU_AD_FORMAT_UNSIGNED_INT8, 2);
    const enum cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;
    char back[] = ".......";
    EXPECT(!pc_cudaMemcpy2DToArray(first, 2, 1, "ab-cd-", 3, 2, 2, up));
    EXPECT(!pc_cudaMemcpy2DToArrayAsync(first, 4, 1, "ef-gh-", 3, 2, 2, up, NULL));
    EXPECT(!pc_cudaMemcpy2DArrayToArray(second, 6, 3, first, 2, 1, 4, 2, cudaMemcpyDefault));
    EXPECT(!pc_cudaMemcpy2DFromArray(back, 5, second, 8, 3, 2, 2, down));
    EXPECT(!pc_cudaMemcpy2DFromArrayAsync(back + 2, 2, second, 6, 4, 2, 1, down, NULL));
    assert_string_equal(back, "efcd.gh");

    assert_int_equal(pc_cudaMemcpy2DToArray(first, 0, 0, back, 2, 2, 2, down),
                     cudaErrorInvalidMemcpyDirection);
    assert_int_equal(pc_cudaMemcpy2DToArray(first, 0, 0, back, 1, 2, 2, up),
                     cudaErrorInvalidPitchValue);
    assert_int_equal(pc_cudaMemcpy2DToArray(first, 0, 7, back, 2, 2, 2, up), cudaErrorInvalidValue);
    CU(cuArrayDestroy, (CUarray)first);
    CU(cuArrayDestroy, (CUarray)second);
}

/* With an array, the extent and both origins count texels. */
TEST(the_runtimes_3d_forms) {
    cudaArray_t array = array_new(4, CU_AD_FORMAT_UNSIGNED_INT16, 1);
    buffer device = buffer_new(DEVICE, 8);
    char from[] = "--ab--cd--ef--gh", back[] = "........";
    const struct cudaMemcpy3DParms up = {.srcPtr = {from, 4, 4, 2},
                                         .srcPos = {1, 0, 0},
                                         .dstArray = array,
                                         .dstPos = {15, 6, 2},
                                         .extent = {1, 2, 2},
                                         .kind = cudaMemcpyHostToDevice};
    struct cudaMemcpy3DPeerParms across = {.srcArray = array,
                                           .srcPos = up.dstPos,
                                           .dstPtr = {device.data, 2, 2, 2},
                                           .extent = up.extent};
    struct cudaMemcpy3DParms down = {.srcPtr = across.dstPtr,
                                     .dstPtr = {back, 2, 2, 2},
                                     .extent = {2, 2, 2},
                                     .kind = cudaMemcpyDefault};
    EXPECT(!pc_cudaMemcpy3DAsync(&up, NULL));
    EXPECT(!pc_cudaMemcpy3DPeerAsync(&across, NULL));
    EXPECT(!pc_cudaMemcpy3D(&down));
    assert_string_equal(back, "abcdefgh");

    across.dstDevice = device_count();
    assert_int_equal(pc_cudaMemcpy3DPeer(&across), cudaErrorInvalidDevice);
    down.dstArray = array;
    assert_int_equal(pc_cudaMemcpy3D(&down), cudaErrorInvalidValue);
    CU(cuArrayDestroy, (CUarray)array);
    buffer_free(&device);
}

TEST(the_drivers_peer_forms) {
    buffer src = buffer_new(DEVICE, 64), dst = buffer_new(DEVICE, 64);
    CUDA_MEMCPY3D_PEER copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                               .srcDevice = (CUdeviceptr)src.data,
                               .srcContext = current_context(),
                               .srcPitch = 8,
                               .srcHeight = 3,
                               .srcZ = 1,
                               .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                               .dstDevice = (CUdeviceptr)dst.data,
                               .dstContext = current_context(),
                               .dstPitch = 4,
                               .dstHeight = 2,
                               .dstZ = 2,
                               .WidthInBytes = 3,
                               .Height = 1,
                               .Depth = 1};
    EXPECT(!pc_cuMemcpy3DPeerAsync(&copy, NULL));
    copy.dstY = 1;
    EXPECT(!pc_cuMemcpy3DPeer(&copy));
    memcpy(dst.expected + 16, src.expected + 24, 3);
    memcpy(dst.expected + 20, src.expected + 24, 3);
    EXPECT_BUFFER(&dst);
    buffer_free(&src);
    buffer_free(&dst);
}

TEST(batches) {
#if CUDA_VERSION >= 13000
    cudaArray_t array = array_new(0, CU_AD_FORMAT_UNSIGNED_INT16, 1);
    CUstream stream = stream_new();
    char from[] = "ab--cd--", to[] = "....", back[] = "....";
    const CUDA_MEMCPY3D_BATCH_OP up = {
        {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {.ptr = (CUdeviceptr)from, .rowLength = 2}}},
        {CU_MEMCPY_OPERAND_TYPE_ARRAY, {.array = {(CUarray)array, {3, 1, 0}}}},
        {1, 2, 1},
        CU_MEMCPY_SRC_ACCESS_ORDER_STREAM,
        0};
    const struct cudaMemcpy3DBatchOp down[] = {
        {{cudaMemcpyOperandTypeArray, {.array = {array, {3, 1, 0}}}},
         {cudaMemcpyOperandTypePointer, {.ptr = {.ptr = back}}},
         {1, 2, 1},
         cudaMemcpySrcAccessOrderAny,
         0},
        {{cudaMemcpyOperandTypePointer, {.ptr = {.ptr = from, .rowLength = 4}}},
         {cudaMemcpyOperandTypePointer, {.ptr = {.ptr = to, .rowLength = 2}}},
         {1, 2, 1},
         cudaMemcpySrcAccessOrderDuringApiCall,
         0}};
    _Static_assert(sizeof up == sizeof *down, "the header takes them for one type");
    assert_int_equal(pc_cuMemcpy3DBatchAsync(1, &up, 0, NULL), CUDA_ERROR_INVALID_VALUE);
    EXPECT(!pc_cuMemcpy3DBatchAsync(1, &up, 0, stream));
    EXPECT(!pc_cudaMemcpy3DBatchAsync(2, down, 0, stream));
    CU(cuStreamSynchronize, stream);
    assert_string_equal(back, "abcd");
    assert_string_equal(to, "a.c.");
    CU(cuArrayDestroy, (CUarray)array);
    CU(cuStreamDestroy, stream);
#else
    skip_unless(false, "this needs Toolkit 13");
#endif
}

TEST(a_block_compressed_array) {
    cudaArray_t array = array_new(0, CU_AD_FORMAT_BC1_UNORM, 4);
    char back[17] = "";
    const char blocks[] = "one_row_two_rows";
    EXPECT(!pc_cudaMemcpy2DToArray(array, 8, 0, blocks, 8, 8, 2, cudaMemcpyHostToDevice));
    const CUDA_MEMCPY2D down = {.srcMemoryType = CU_MEMORYTYPE_ARRAY,
                                .srcArray = (CUarray)array,
                                .srcXInBytes = 8,
                                .dstMemoryType = CU_MEMORYTYPE_HOST,
                                .dstHost = back,
                                .dstPitch = 8,
                                .WidthInBytes = 8,
                                .Height = 2};
    assert_int_equal(pc_cuMemcpy2D(&down), CUDA_SUCCESS);
    assert_string_equal(back, blocks);
    CU(cuArrayDestroy, (CUarray)array);
}

TEST(a_copy_after_shutdown) {
    skip_unless(on_mock(), "it needs the mock's controls");
    buffer device = buffer_new(DEVICE, 8);
    MOCK(pc_mock_set_shut_down)(1);
    const cudaError_t result = pc_cudaMemcpy2D(device.data, 4, "ab", 1, 1, 2, cudaMemcpyDefault);
    MOCK(pc_mock_set_shut_down)(0);
    assert_int_equal(result, cudaErrorCudartUnloading);
    buffer_free(&device);
}

TEST(statuses_become_cudas_codes) {
    const pc_error plain = {0}, from_driver = {.driver_code = CUDA_ERROR_ILLEGAL_ADDRESS};
    const int codes[][3] = {
        {PC_ERR_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, cudaErrorMemoryAllocation},
        {PC_ERR_NO_DRIVER, CUDA_ERROR_NOT_INITIALIZED, cudaErrorInitializationError},
        {PC_ERR_NO_DEVICE, CUDA_ERROR_NO_DEVICE, cudaErrorNoDevice},
        {PC_ERR_NOT_SUPPORTED, CUDA_ERROR_NOT_SUPPORTED, cudaErrorNotSupported},
        {PC_ERR_INTERNAL, CUDA_ERROR_UNKNOWN, cudaErrorUnknown},
    };
    for (size_t i = 0; i < COUNT(codes); i++) {
        assert_int_equal(pc_compat_result_(codes[i][0], &plain), codes[i][1]);
        assert_int_equal(codes[i][1], codes[i][2]);
    }
    assert_int_equal(pc_compat_result_(PC_ERR_DRIVER, &from_driver), cudaErrorIllegalAddress);
}

int main(void) {
    configure_mock("STRICT", "0");
    driver_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(origins),
        cmocka_unit_test(a_pitch_or_slice_height_of_0),
        cmocka_unit_test(an_origin_in_one_slice_of_unstated_height),
        cmocka_unit_test(empty_copies),
        cmocka_unit_test(through_an_array_on_a_stream),
        cmocka_unit_test(the_runtimes_arguments),
        cmocka_unit_test(a_short_pitch_of_one_row_is_an_invalid_value),
        cmocka_unit_test(memory_that_the_driver_takes_under_another_name),
        cmocka_unit_test(a_copy_between_pageable_buffers_follows_stream_0),
        cmocka_unit_test(the_runtimes_2d_forms_with_arrays),
        cmocka_unit_test(the_runtimes_3d_forms),
        cmocka_unit_test(the_drivers_peer_forms),
        cmocka_unit_test(batches),
        cmocka_unit_test(a_block_compressed_array),
        cmocka_unit_test(a_copy_after_shutdown),
        cmocka_unit_test(statuses_become_cudas_codes),
    };
    return RUN_TESTS(tests);
}
