#include "hip_common.h"

enum { TEXEL = 8, WIDTH = 10, HEIGHT = 6, DEPTH = 4, ROW = WIDTH * TEXEL };
typedef uint8_t volume[DEPTH][HEIGHT][ROW];

static hipArray_t array_of(int channel_bits, size_t height, size_t depth, unsigned flags) {
    const hipChannelFormatDesc format = {channel_bits, channel_bits, 0, 0,
                                         hipChannelFormatKindUnsigned};
    hipArray_t array = NULL;
    HIP(hipMalloc3DArray(&array, &format, (hipExtent){WIDTH, height, depth}, flags));
    return array;
}

static pc_memcpy3d_params box(uint64_t width, uint64_t height, uint64_t depth, pc_memory to,
                              pc_memory from) {
    return (pc_memcpy3d_params){.struct_size = sizeof(pc_memcpy3d_params),
                                .element_size = TEXEL,
                                .width = width,
                                .height = height,
                                .depth = depth,
                                .dst_pitch = ROW,
                                .src_pitch = ROW,
                                .dst_height = HEIGHT,
                                .src_height = HEIGHT,
                                .dst_size = sizeof(volume),
                                .src_size = sizeof(volume),
                                .dst_memory = to,
                                .src_memory = from};
}

static void copy_box(void *dst, const void *src, pc_memcpy3d_params params) {
    const pc_options options = hip_options(0, NULL);
    EXPECT_OK(pc_memcpy3d(dst, src, &params, &options, &last_error));
}

TEST(a_box_moves_between_arrays_and_each_kind_of_memory) {
    static volume pageable, sent, expected, back;
    hipArray_t dst = array_of(32, HEIGHT, DEPTH, 0), other = array_of(32, HEIGHT, DEPTH, 0);
    void *sources[] = {other, pageable, hip_memory(PC_MEMORY_HOST, 0, sizeof sent),
                       hip_memory(PC_MEMORY_DEVICE, 0, sizeof sent)};
    for (unsigned i = 0; i < COUNT(sources); ++i) {
        const pc_memory kind = i == 0 ? PC_MEMORY_ARRAY : PC_MEMORY_AUTO;
        fill(&sent[0][0][0], sizeof sent, i);
        fill(&expected[0][0][0], sizeof expected, 99);
        copy_box(sources[i], sent, box(WIDTH, HEIGHT, DEPTH, kind, PC_MEMORY_HOST));
        copy_box(dst, expected, box(WIDTH, HEIGHT, DEPTH, PC_MEMORY_ARRAY, PC_MEMORY_HOST));

        pc_memcpy3d_params part = box(5, 3, 2, PC_MEMORY_ARRAY, kind);
        part.src_x = part.src_z = part.dst_y = 1;
        part.dst_x = 4;
        part.src_y = part.dst_z = 2;
        copy_box(dst, sources[i], part);
        for (int z = 0; z < 2; ++z)
            for (int y = 0; y < 3; ++y)
                memcpy(&expected[2 + z][1 + y][4 * TEXEL], &sent[1 + z][2 + y][TEXEL], 5 * TEXEL);

        copy_box(sources[i], dst, box(WIDTH, HEIGHT, DEPTH, kind, PC_MEMORY_ARRAY));
        copy_box(back, sources[i], box(WIDTH, HEIGHT, DEPTH, PC_MEMORY_HOST, kind));
        EXPECT_BYTES(back, expected, sizeof back);
    }
    HIP(hipFreeArray(dst));
    HIP(hipFreeArray(other));
}

TEST(a_plan_takes_an_array_beside_hip_memory_until_it_is_freed) {
    hipArray_t array = array_of(32, HEIGHT, 0, 0);
    uint8_t *pinned = hip_memory(PC_MEMORY_HOST, 0, HEIGHT * ROW), back[HEIGHT * ROW];
    fill(pinned, sizeof back, 5);
    pc_memcpy2d_params params = rows_of(ROW, HEIGHT, ROW, ROW);
    params.dst_memory = PC_MEMORY_ARRAY;
    pc_plan *plan = plan_new(0);
    EXPECT_OK(pc_plan_add2d(plan, array, pinned, &params, &last_error));
    EXPECT_OK(pc_plan_run(plan, NULL, &last_error));
    copy_box(back, array, box(WIDTH, HEIGHT, 1, PC_MEMORY_HOST, PC_MEMORY_ARRAY));
    EXPECT_BYTES(back, pinned, sizeof back);

    HIP(hipFreeArray(array));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_plan_run(plan, NULL, &last_error));
    pc_plan_destroy(plan);
}

TEST(what_cannot_be_copied_is_refused) {
    static volume host;
    hipArray_t array = array_of(32, HEIGHT, DEPTH, 0), narrow = array_of(16, HEIGHT, DEPTH, 0);
    const pc_options options = hip_options(0, NULL);
    const uint64_t calls = pc_hip_mock_calls("hipMemcpy3DAsync");

    pc_memcpy3d_params params = box(1, 1, DEPTH, PC_MEMORY_ARRAY, PC_MEMORY_HOST);
    EXPECT_STATUS(PC_ERR_INVALID_VALUE,
                  pc_memcpy3d((void *)8, host, &params, &options, &last_error));
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_memcpy3d(host[1], host, &params, &options, &last_error));
    EXPECT_MESSAGE("no array of the hip back end");
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, pc_memcpy3d(array_of(32, 0, DEPTH, hipArrayLayered), host,
                                                    &params, &options, &last_error));
    params.dst_z = 1;
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, pc_memcpy3d(array, host, &params, &options, &last_error));
    params = box(1, 1, 1, PC_MEMORY_ARRAY, PC_MEMORY_ARRAY);
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, pc_memcpy3d(array, narrow, &params, &options, &last_error));
    EXPECT_MESSAGE("4-byte texels");
    EXPECT(pc_hip_mock_calls("hipMemcpy3DAsync") == calls);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_moves_between_arrays_and_each_kind_of_memory),
        cmocka_unit_test(a_plan_takes_an_array_beside_hip_memory_until_it_is_freed),
        cmocka_unit_test(what_cannot_be_copied_is_refused),
    };
    return RUN_TESTS(tests);
}
