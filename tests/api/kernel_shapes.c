/* Shapes picked to reach each kernel variant, at its edges. */
#include "support/support.h"

static CUstream stream;

static const uint64_t words[] = {1, 2, 4, 8, 16};
static const uint64_t element_sizes[] = {1, 2, 3, 4, 6, 8, 12, 16, 20, 48};

static void check_on_device(shape s) {
    pc_options options = async_on(stream);
    options.max_blocks = one_in(3) ? random_between(1, 5) : 0;
    check_copy(s, DEVICE, DEVICE, &options);
}

/* Enough for each thread of a kernel to take several. */
static uint64_t many_words(void) {
    return 256 * KIB + scaled(20000, 1000000);
}

/* An odd number of words in each row and pitch, so that no wider word fits. */
static shape rows_of_words(uint64_t word, uint64_t words_a_row, uint64_t bytes, uint64_t depth) {
    const uint64_t width = word * words_a_row, height = bytes / width / depth + 1;
    shape s = shape_3d(width, height, depth, width + 2 * word, width + 4 * word);
    s.p3.src_height += 1;
    s.p3.dst_height += 3;
    shape_fit(&s);
    return s;
}

TEST(aligned_words_in_small_and_large_jobs) {
    for (size_t i = 0; i < COUNT(words); i++) {
        for (uint64_t depth = 1; depth <= 3; depth += 2) {
            check_on_device(rows_of_words(words[i], 1, 3 * KIB, depth));
            check_on_device(rows_of_words(words[i], 7, 20 * KIB, depth));
            check_on_device(rows_of_words(words[i], 333, 20 * KIB, depth));
        }
        const uint64_t large = words[i] * many_words();
        check_on_device(rows_of_words(words[i], 7, large, 1));
        check_on_device(rows_of_words(words[i], 333, large, 3));
    }
}

TEST(aligned_words_at_every_rank) {
    for (size_t i = 0; i < COUNT(words); i++) {
        for (uint64_t rank = 1; rank <= PC_MAX_RANK; rank++) {
            uint64_t extent[PC_MAX_RANK];
            int64_t src[PC_MAX_RANK], dst[PC_MAX_RANK];
            const int64_t word = (int64_t)words[i];
            for (uint64_t axis = 0; axis < rank; axis++) {
                extent[axis] = random_between(2, 3);
                src[axis] = axis ? src[axis - 1] * (int64_t)extent[axis - 1] + word : 7 * word;
                dst[axis] = axis ? dst[axis - 1] * (int64_t)extent[axis - 1] + word : 9 * word;
            }
            check_on_device(shape_nd(5 * words[i], rank, extent, src, dst));
        }
    }
}

static shape shifted_rows(uint64_t width, uint64_t height, uint64_t src_x, uint64_t dst_x) {
    const uint64_t aligned_pitch = (width + 31) / 16 * 16;
    shape s = shape_2d(width, height, aligned_pitch + (one_in(2) ? 0 : random_between(1, 15)),
                       aligned_pitch + (one_in(2) ? 0 : random_between(1, 15)));
    s.p2.src_x = src_x;
    s.p2.dst_x = dst_x;
    shape_fit(&s);
    return s;
}

TEST(rows_at_every_pair_of_alignments) {
    for (uint64_t src_x = 0; src_x < 16; src_x++)
        for (uint64_t dst_x = 0; dst_x < 16; dst_x++)
            check_on_device(
                shifted_rows(random_magnitude(17, 3000), random_between(1, 9), src_x, dst_x));
    check_on_device(shifted_rows(4099, many_words() / 256, 1, 3));
    check_on_device(shifted_rows(77, many_words() / 4, 14, 5));
}

TEST(rows_of_every_width) {
    for (uint64_t width = 1; width <= 130; width++) {
        const uint64_t height = random_between(30, 300);
        check_on_device(shape_2d(width, height, width + random_between(1, 9), width));
        check_on_device(shape_2d(width, height, width, width + random_between(1, 9)));
    }
}

TEST(transposes_around_the_edges_of_a_tile) {
    static const uint64_t extents[] = {2, 3, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129};
    for (size_t i = 0; i < COUNT(element_sizes); i++) {
        for (size_t round = scaled(4, 30); round > 0; round--) {
            shape s = shape_transpose(element_sizes[i], RANDOM_PICK(extents), RANDOM_PICK(extents));
            if (one_in(2)) {
                s.nd.dst_stride[0] *= 2;
                s.nd.dst_stride[1] *= 2;
                shape_fit(&s);
            }
            check_on_device(s);
        }
    }
}

TEST(large_transposes) {
    skip_unless(kernels_expected(), "the engine would make a call for each element");
    for (size_t i = 0; i < COUNT(words); i++)
        check_on_device(shape_transpose(words[i], 1024, (1030 + scaled(1, 5000)) / words[i]));
}

TEST(interleaved_to_planar_and_back) {
    for (size_t i = 0; i < COUNT(words); i++) {
        for (uint64_t channels = 2; channels <= 5; channels++) {
            const uint64_t pixels = random_between(500, 500 + scaled(2500, 300000));
            check_on_device(shape_transpose(words[i], channels, pixels));
            check_on_device(shape_transpose(words[i], pixels, channels));
        }
    }
}

TEST(mirrors_and_fills_of_every_element_size) {
    for (size_t i = 0; i < COUNT(element_sizes); i++) {
        const int64_t size = (int64_t)element_sizes[i];
        const uint64_t extent[] = {random_between(100, 700), random_between(2, 9)};
        const int64_t row = size * (int64_t)extent[0];
        const int64_t sources[][2] = {{-size, row}, {size, -row}, {-size, -row},
                                      {0, 0},       {0, size},    {size, 0}};
        for (size_t source = 0; source < COUNT(sources); source++) {
            for (int64_t step = 1; step <= 2; step++) {
                shape s = shape_nd(element_sizes[i], 2, extent, sources[source],
                                   (int64_t[]){size * step, row * step + size});
                s.nd.flags = PC_ALLOW_BROADCAST;
                check_on_device(s);
            }
        }
    }
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aligned_words_in_small_and_large_jobs),
        cmocka_unit_test(aligned_words_at_every_rank),
        cmocka_unit_test(rows_at_every_pair_of_alignments),
        cmocka_unit_test(rows_of_every_width),
        cmocka_unit_test(transposes_around_the_edges_of_a_tile),
        cmocka_unit_test(large_transposes),
        cmocka_unit_test(interleaved_to_planar_and_back),
        cmocka_unit_test(mirrors_and_fills_of_every_element_size),
    };
    return RUN_TESTS(tests);
}
