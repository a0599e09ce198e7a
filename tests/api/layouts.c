/* What the library answers from arithmetic alone. */
#include "support/support.h"

static pc_layout layout_of(shape s, pc_status status) {
    pc_layout layout;
    random_fill(&layout, sizeof layout);
    layout.struct_size = sizeof layout;
    layout.reserved = 0;
    note("%s", shape_text(&s));
    EXPECT_STATUS(status, shape_check(&s, &layout));
    return layout;
}

static shape with_slices(shape s, uint64_t rows) {
    s.p3.src_height = s.p3.dst_height = rows;
    shape_fit(&s);
    return s;
}

TEST(the_last_row_needs_no_padding) {
    const pc_layout flat = layout_of(shape_2d(480, 3, 512, 512), PC_OK);
    EXPECT(flat.bytes == 1440 && flat.src_begin == 0 && flat.dst_begin == 0);
    EXPECT(flat.src_end == 1504 && flat.dst_end == 1504);
    EXPECT(flat.src_slice_stride == 0 && flat.dst_slice_stride == 0);

    const pc_layout box = layout_of(with_slices(shape_3d(480, 3, 2, 512, 512), 4), PC_OK);
    EXPECT(box.bytes == 2880 && box.src_end == 3552 && box.dst_end == 3552);
    EXPECT(box.src_slice_stride == 2048 && box.dst_slice_stride == 2048);
}

TEST(the_text_gives_the_width_in_bytes) {
    shape flat = shape_2d(120, 100, 512, 512);
    flat.p2.element_size = 4;
    shape_fit(&flat);
    pc_layout layout = layout_of(flat, PC_OK);
    assert_string_equal(layout.text, "2D[480x100, src_pitch=512, dst_pitch=512]");
    layout = layout_of(with_slices(shape_3d(480, 100, 10, 512, 512), 128), PC_OK);
    assert_string_equal(layout.text,
                        "3D[480x100x10, src_pitch=512, dst_pitch=512, src_h=128, dst_h=128]");
}

TEST(a_flip_may_lead_below_a_pointer_of_unknown_size) {
    shape s = shape_flip(12, 3);
    s.nd.src_offset = 0;
    s.nd.src_size = PC_SIZE_UNKNOWN;
    const pc_layout layout = layout_of(s, PC_OK);
    EXPECT(layout.src_begin == -24 && layout.src_end == 12);
}

TEST(refused_parameters_get_a_layout_too) {
    shape s = shape_2d(480, 3, 512, 512);
    s.p2.dst_size = 1503;
    EXPECT(layout_of(s, PC_ERR_OUT_OF_BOUNDS).dst_end == 1504);

    s.p2.height = UINT64_MAX;
    const pc_layout vast = layout_of(s, PC_ERR_INVALID_VALUE);
    EXPECT(vast.bytes >= INT64_MAX && vast.src_end == INT64_MAX);

    s.p2.height = 0;
    const pc_layout empty = layout_of(s, PC_ERR_INVALID_VALUE);
    EXPECT(empty.bytes == 0 && empty.src_begin == 0 && empty.src_end == 0 && empty.dst_end == 0);
}

TEST(random_layouts_bound_exactly_the_bytes_written) {
    for (int round = 0; round < 2000; round++) {
        const shape s = random_any_shape(random_magnitude(1, 2 * KIB));
        const size_t src_size = shape_src_size(&s), dst_size = shape_dst_size(&s);
        uint8_t *ones = malloc(src_size), *written = calloc(dst_size, 1);
        EXPECT(ones && written);
        model_copy(written, memset(ones, 1, src_size), &s);
        uint64_t bytes = 0;
        for (size_t i = 0; i < dst_size; i++)
            bytes += written[i];

        const pc_layout layout = layout_of(s, PC_OK);
        EXPECT(layout.bytes == bytes && layout.src_end == (int64_t)src_size);
        EXPECT(written + layout.dst_begin == memchr(written, 1, dst_size));
        EXPECT(written + layout.dst_end - 1 == memrchr(written, 1, dst_size));
        free(ones);
        free(written);
    }
}

TEST(the_version_and_every_status_have_their_answer) {
    EXPECT(pc_version() == PC_VERSION);
    for (pc_status status = PC_OK; status <= PC_ERR_INTERNAL; status++)
        for (pc_status other = -1; other < status; other++)
            assert_string_not_equal(pc_error_string(status), pc_error_string(other));
    EXPECT(pc_error_string(INT32_MIN) && pc_error_string(INT32_MAX));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_row_needs_no_padding),
        cmocka_unit_test(the_text_gives_the_width_in_bytes),
        cmocka_unit_test(a_flip_may_lead_below_a_pointer_of_unknown_size),
        cmocka_unit_test(refused_parameters_get_a_layout_too),
        cmocka_unit_test(random_layouts_bound_exactly_the_bytes_written),
        cmocka_unit_test(the_version_and_every_status_have_their_answer),
    };
    return RUN_TESTS(tests);
}
