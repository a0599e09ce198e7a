/* Bad parameters get their status and a message with the field and the numbers, and write nothing.
 * With --no-driver the program opens none, and the answers must be the same. */
#include "support/support.h"

static bool with_driver;

/* Where the copy reads and writes 4 rows of 480 bytes at pitch 512, in 2 slices of 5 rows. */
static shape good_3d(void) {
    shape s = shape_3d(120, 4, 2, 512, 512);
    s.p3.element_size = 4;
    s.p3.src_height = s.p3.dst_height = 5;
    shape_fit(&s);
    return s;
}

static shape good_2d(void) {
    shape s = shape_2d(120, 4, 512, 512);
    s.p2.element_size = 4;
    shape_fit(&s);
    return s;
}

static shape good_nd(void) {
    const shape s = good_3d();
    return (shape){.form = FORM_ND, .nd = shape_as_nd(&s)};
}

static void expect_named(const char *field, const char *number) {
    EXPECT_MESSAGE(field);
    EXPECT_MESSAGE(number);
}

static void expect_refused(shape s, pc_status status, const char *field, const char *number) {
    note("%s", shape_text(&s));
    EXPECT_STATUS(status, shape_check(&s, NULL));
    expect_named(field, number);
    for (size_t i = 0; i < DIRECTIONS; i++) {
        const direction d = directions[i];
        if (!with_driver && (d.from != PAGEABLE || d.to != PAGEABLE))
            continue;
        trial t = trial_new(good_3d(), d.from, d.to);
        t.shape = s;
        if (!with_driver)
            shape_set_memory(&t.shape, PC_MEMORY_DEVICE, PC_MEMORY_DEVICE);
        EXPECT_STATUS(status, trial_copy(&t, NULL));
        expect_named(field, number);
        EXPECT(last_error.index == PC_NO_INDEX && last_error.driver_code == 0);

        pc_plan *plan = plan_new(0);
        EXPECT_STATUS(status, shape_add(plan, t.dst.data, t.src.data, &t.shape));
        expect_named(field, number);
        plan_run(plan, NULL);
        pc_plan_destroy(plan);
        EXPECT_UNTOUCHED(&t);
        trial_free(&t);
    }
}

/* Spoils one field of a good shape, and expects the message to name `named` and `number`. */
#define SPOIL(good, member, field, value, status, named, number)                                   \
    do {                                                                                           \
        shape spoiled = (good);                                                                    \
        spoiled.member.field = (value);                                                            \
        expect_refused(spoiled, status, named, number);                                            \
    } while (0)
#define SPOIL_2D(...) SPOIL(good_2d(), p2, __VA_ARGS__)
#define SPOIL_3D(...) SPOIL(good_3d(), p3, __VA_ARGS__)
#define SPOIL_ND(...) SPOIL(good_nd(), nd, __VA_ARGS__)

#define INVALID PC_ERR_INVALID_VALUE
#define OUTSIDE PC_ERR_OUT_OF_BOUNDS

TEST(forgotten_fields) {
    SPOIL_2D(element_size, 0, INVALID, "element_size", "0");
    SPOIL_2D(width, 0, INVALID, "width", "0");
    SPOIL_2D(height, 0, INVALID, "height", "0");
    SPOIL_2D(src_pitch, 0, INVALID, "src_pitch", "0");
    SPOIL_2D(dst_size, 0, OUTSIDE, "dst_size", "0");
    SPOIL_3D(depth, 0, INVALID, "depth", "0");
    SPOIL_3D(src_height, 0, INVALID, "src_height", "0");
    SPOIL_3D(dst_height, 0, INVALID, "dst_height", "0");
    SPOIL_3D(src_size, 0, OUTSIDE, "src_size", "0");
    SPOIL_ND(element_size, 0, INVALID, "element_size", "0");
    SPOIL_ND(extent[1], 0, INVALID, "extent[1]", "0");
    SPOIL_ND(src_stride[1], 0, INVALID, "src_stride[1]", "PC_ALLOW_BROADCAST");
}

TEST(a_row_or_slice_that_does_not_fit) {
    SPOIL_2D(src_pitch, 479, INVALID, "src_pitch 479", "480");
    SPOIL_2D(dst_pitch, 256, INVALID, "dst_pitch 256", "480");
    SPOIL_2D(src_x, 9, INVALID, "src_x 9", "516");
    SPOIL_2D(dst_x, 9, INVALID, "dst_x 9", "516");
    SPOIL_3D(dst_pitch, 479, INVALID, "dst_pitch 479", "480");
    SPOIL_3D(src_x, 9, INVALID, "src_x 9", "516");
    SPOIL_3D(src_y, 2, INVALID, "src_y 2", "5");
    SPOIL_3D(dst_y, 2, INVALID, "dst_y 2", "5");
    SPOIL_3D(dst_height, 3, INVALID, "dst_height 3", "4");
}

TEST(a_region_past_the_stated_size) {
    SPOIL_2D(src_size, 2015, OUTSIDE, "src_size", "2015");
    SPOIL_2D(dst_size, 2015, OUTSIDE, "dst_size", "2016");
    SPOIL_2D(src_y, 1, OUTSIDE, "src_size", "2016");
    SPOIL_2D(dst_x, 1, OUTSIDE, "dst_size", "2016");
    SPOIL_3D(src_size, 4575, OUTSIDE, "src_size", "4575");
    SPOIL_3D(dst_size, 4575, OUTSIDE, "dst_size", "4576");
    SPOIL_3D(src_z, 1, OUTSIDE, "src_size", "4576");
    SPOIL_3D(dst_z, 1, OUTSIDE, "dst_size", "4576");
    SPOIL_ND(dst_offset, 1, OUTSIDE, "dst_size", "4576");
    SPOIL_ND(src_stride[1], -512, OUTSIDE, "src_size", "1536");
}

TEST(overflow) {
    const uint64_t vast = 1ull << 62;
    SPOIL_2D(width, vast, INVALID, "width", "4611686018427387904");
    SPOIL_2D(height, vast, INVALID, "height", "4611686018427387904");
    SPOIL_2D(src_x, UINT64_MAX, INVALID, "src_x", "18446744073709551615");
    SPOIL_2D(dst_y, vast, INVALID, "dst_y", "4611686018427387904");
    SPOIL_2D(dst_pitch, vast, INVALID, "dst_pitch", "4611686018427387904");
    SPOIL_3D(src_y, UINT64_MAX, INVALID, "src_y", "18446744073709551615");
    SPOIL_3D(src_height, vast, INVALID, "src_height", "4611686018427387904");
    SPOIL_3D(dst_z, vast, INVALID, "dst_z", "4611686018427387904");
    SPOIL_ND(src_offset, UINT64_MAX, INVALID, "src_offset", "18446744073709551615");
    SPOIL_ND(dst_stride[1], INT64_MIN, INVALID, "dst_stride", "9223372036854775808");
}

TEST(a_destination_that_overlaps_itself) {
    SPOIL_ND(dst_stride[1], 479, PC_ERR_OVERLAP, "dst_stride", "479");
    SPOIL_ND(dst_stride[2], 0, PC_ERR_OVERLAP, "dst_stride", "0");
}

TEST(unknown_values_and_limits) {
    SPOIL_2D(flags, 0x100, PC_ERR_NOT_SUPPORTED, "flags", "0x100");
    SPOIL_3D(struct_size, 0, INVALID, "struct_size", "0");
    SPOIL_2D(struct_size, 96, INVALID, "struct_size", "96");
    SPOIL_ND(rank, 9, PC_ERR_NOT_SUPPORTED, "rank", "8");
    SPOIL_ND(extent[3], 7, INVALID, "extent[3]", "7");
    SPOIL_ND(dst_stride[7], 99, INVALID, "dst_stride[7]", "99");
}

static trial good_trial(shape s) {
    const memory_kind kind = with_driver ? DEVICE : PAGEABLE;
    return trial_new(s, kind, kind);
}

TEST(null_pointers) {
    const shape shapes[] = {good_2d(), good_3d(), good_nd()};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        trial t = good_trial(shapes[i]);
        EXPECT_STATUS(INVALID, shape_copy(NULL, t.src.data, &t.shape, NULL));
        expect_named("dst", "NULL");
        EXPECT_STATUS(INVALID, shape_copy(t.dst.data, NULL, &t.shape, NULL));
        expect_named("src", "NULL");
        EXPECT_STATUS(INVALID, pc_memcpy2d(t.dst.data, t.src.data, NULL, NULL, &last_error));
        expect_named("params", "NULL");
        EXPECT(pc_memcpy3d(t.dst.data, t.src.data, NULL, NULL, NULL) == INVALID);
        EXPECT(pc_memcpynd(t.dst.data, t.src.data, NULL, NULL, NULL) == INVALID);
        EXPECT_UNTOUCHED(&t);
        trial_free(&t);
    }
}

TEST(bad_options_and_kinds_of_memory) {
    trial t = good_trial(good_2d());
    pc_options options = {0};
    EXPECT_STATUS(INVALID, trial_copy(&t, &options));
    EXPECT_MESSAGE("struct_size");
    options = (pc_options){.struct_size = sizeof options, .flags = 0x80};
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, trial_copy(&t, &options));
    EXPECT_MESSAGE("flags");
    options = (pc_options){.struct_size = sizeof options, .reserved = 1};
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, trial_copy(&t, &options));
    t.shape.p2.dst_memory = 77;
    EXPECT_STATUS(INVALID, trial_copy(&t, NULL));
    expect_named("dst_memory", "77");
    EXPECT_UNTOUCHED(&t);
    trial_free(&t);
}

TEST(a_later_callers_structs_pass_while_the_new_fields_are_zero) {
    trial t = good_trial(good_2d());
    struct {
        pc_memcpy2d_params params;
        uint64_t later;
    } grown = {t.shape.p2, 1};
    grown.params.struct_size = sizeof grown;
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED,
                  pc_memcpy2d(t.dst.data, t.src.data, &grown.params, NULL, &last_error));
    EXPECT_UNTOUCHED(&t);

    grown.later = 0;
    pc_error error, before;
    random_fill(&error, sizeof error);
    before = error;
    EXPECT(pc_memcpy2d(t.dst.data, t.src.data, &grown.params, NULL, &error) == PC_OK);
    EXPECT_COPIED(&t);
    EXPECT_BYTES(&error, &before, sizeof error);
    trial_free(&t);
}

int main(int argc, char **argv) {
    with_driver = argc < 2 || strcmp(argv[1], "--no-driver") != 0;
    if (with_driver)
        driver_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forgotten_fields),
        cmocka_unit_test(a_row_or_slice_that_does_not_fit),
        cmocka_unit_test(a_region_past_the_stated_size),
        cmocka_unit_test(overflow),
        cmocka_unit_test(a_destination_that_overlaps_itself),
        cmocka_unit_test(unknown_values_and_limits),
        cmocka_unit_test(null_pointers),
        cmocka_unit_test(bad_options_and_kinds_of_memory),
        cmocka_unit_test(a_later_callers_structs_pass_while_the_new_fields_are_zero),
    };
    return RUN_TESTS(tests);
}
