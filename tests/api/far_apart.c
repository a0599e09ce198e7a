/* Small copies whose slices lie gigabytes apart, where 32-bit offsets would wrap. */
#include "support/support.h"

enum { SLICES = 3 };
static const size_t slice_stride = 2 * GIB + 4096;

static CUstream stream;
static uint8_t *vast;

/* Repeats the ND copy `slice` along one more axis, whose stride is vast on one side. */
static void check_far_apart(shape slice, bool gather, bool in_plan) {
    const size_t far_size = gather ? slice.nd.src_size : slice.nd.dst_size;
    const size_t near_size = (gather ? slice.nd.dst_size : slice.nd.src_size) / 16 * 16 + 32;
    buffer near = buffer_new(DEVICE, SLICES * near_size), far[SLICES];
    for (size_t i = 0; i < SLICES; i++)
        far[i] = buffer_over(vast + i * slice_stride, DEVICE, far_size);

    shape s = slice;
    const uint64_t axis = s.nd.rank++;
    s.nd.extent[axis] = SLICES;
    s.nd.src_stride[axis] = (int64_t)(gather ? slice_stride : near_size);
    s.nd.dst_stride[axis] = (int64_t)(gather ? near_size : slice_stride);
    shape_fit(&s);
    note("%s%s", in_plan ? "in a plan: " : "", shape_text(&s));

    uint8_t *dst = gather ? near.data : vast, *src = gather ? vast : near.data;
    const pc_options options = blocking_on(stream);
    if (in_plan) {
        trial other = trial_new(shape_2d(5, 3, 8, 8), DEVICE, DEVICE);
        pc_plan *plan = plan_new(0);
        EXPECT_OK(shape_add(plan, other.dst.data, other.src.data, &other.shape));
        EXPECT_OK(shape_add(plan, dst, src, &s));
        EXPECT_OK(pc_plan_run(plan, &options, &last_error));
        EXPECT_COPIED(&other);
        pc_plan_destroy(plan);
        trial_free(&other);
    } else {
        EXPECT_OK(shape_copy(dst, src, &s, &options));
    }

    for (size_t i = 0; i < SLICES; i++) {
        uint8_t *near_slice = near.expected + i * near_size;
        model_copy(gather ? near_slice : far[i].expected, gather ? far[i].expected : near_slice,
                   &slice);
        EXPECT_BUFFER(&far[i]);
        buffer_forget(&far[i]);
    }
    EXPECT_BUFFER(&near);
    buffer_free(&near);
}

static void check_every_way(shape slice) {
    slice = (shape){.form = FORM_ND, .nd = shape_as_nd(&slice)};
    for (int way = 0; way < 4; way++)
        check_far_apart(slice, way & 1, way & 2);
}

TEST(aligned_words) {
    for (uint64_t word = 1; word <= 16; word *= 2) {
        check_every_way(shape_2d(7 * word, 1, 7 * word, 7 * word));
        check_every_way(shape_2d(7 * word, 9, 9 * word, 11 * word));
    }
}

TEST(misaligned_rows) {
    check_every_way(shape_2d(1001, 5, 1003, 1014));
}

TEST(transposes_and_flips) {
    for (uint64_t size = 1; size <= 16; size *= 2)
        check_every_way(shape_transpose(size, 37, 21));
    check_every_way(shape_flip(100, 7));
}

/* Here the vast axis is one that tiles cut. */
TEST(a_transpose_whose_own_rows_lie_far_apart) {
    enum { ROWS = 320, COLUMNS = 256 };
    const size_t pitch = 2 * slice_stride / ROWS;
    for (int gather = 0; gather < 2; gather++) {
        buffer near = buffer_new(DEVICE, (size_t)ROWS * COLUMNS), far[ROWS];
        for (size_t row = 0; row < ROWS; row++)
            far[row] = buffer_over(vast + row * pitch, DEVICE, COLUMNS);
        const shape scatter = shape_nd(1, 2, (uint64_t[]){COLUMNS, ROWS}, (int64_t[]){ROWS, 1},
                                       (int64_t[]){1, (int64_t)pitch});
        const shape s = gather ? shape_reversed(&scatter) : scatter;
        EXPECT_OK(shape_copy(gather ? near.data : vast, gather ? vast : near.data, &s, NULL));
        for (size_t row = 0; row < ROWS; row++) {
            for (size_t column = 0; column < COLUMNS; column++) {
                uint8_t *here = &near.expected[column * ROWS + row];
                uint8_t *there = &far[row].expected[column];
                *(gather ? here : there) = *(gather ? there : here);
            }
            EXPECT_BUFFER(&far[row]);
            buffer_forget(&far[row]);
        }
        EXPECT_BUFFER(&near);
        buffer_free(&near);
    }
}

TEST(random_shapes) {
    for (size_t round = scaled(20, 100); round > 0; round--) {
        const shape s = random_any_shape(random_magnitude(1, 4 * KIB));
        if (shape_as_nd(&s).rank < PC_MAX_RANK)
            check_every_way(s);
    }
}

TEST(pitches_past_32_bits_to_and_from_the_host) {
    for (memory_kind kind = PINNED; kind <= PAGEABLE; kind++) {
        for (size_t width = 100; width < MIB; width *= 5000) {
            buffer up = buffer_new(kind, 2 * width), down = buffer_new(kind, 2 * width);
            buffer second_row = buffer_over(vast + 2 * slice_stride, DEVICE, width);
            const shape there = shape_2d(width, 2, width, 2 * slice_stride);
            const shape back = shape_2d(width, 2, 2 * slice_stride, width);
            EXPECT_OK(shape_copy(vast, up.data, &there, NULL));
            memcpy(second_row.expected, up.expected + width, width);
            EXPECT_BUFFER(&second_row);
            EXPECT_OK(shape_copy(down.data, vast, &back, NULL));
            EXPECT_BYTES(down.data, up.expected, 2 * width);
            buffer_forget(&second_row);
            buffer_free(&up);
            buffer_free(&down);
        }
    }
}

int main(void) {
    driver_start();
    stream = stream_new();
    CUdeviceptr address = 0;
    if (driver.cuMemAlloc(&address, (SLICES - 1) * slice_stride + 16 * MIB) != CUDA_SUCCESS)
        skip_program("the device cannot spare 4 GiB");
    vast = (uint8_t *)address;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aligned_words),
        cmocka_unit_test(misaligned_rows),
        cmocka_unit_test(transposes_and_flips),
        cmocka_unit_test(a_transpose_whose_own_rows_lie_far_apart),
        cmocka_unit_test(random_shapes),
        cmocka_unit_test(pitches_past_32_bits_to_and_from_the_host),
    };
    return RUN_TESTS(tests);
}
