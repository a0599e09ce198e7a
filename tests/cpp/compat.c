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
        cmocka_unit_test(statuses_become_cudas_codes),
    };
    return RUN_TESTS(tests);
}
