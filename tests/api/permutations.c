/* Copies within a device that reorder axes, large enough for the permute kernels. */
#include "support/permutation.h"
#include "support/support.h"

#include <string.h>

static CUstream stream;

static const char no_kernels[] = "the engine would make a call for each element";

/* Checks the copy, and says whether a permute kernel made it. */
static bool check_permutation(shape s, uint32_t max_blocks) {
    pc_options options = async_on(stream);
    options.max_blocks = max_blocks;
    trial t = trial_new(s, DEVICE, DEVICE);
    trial_run(&t, &options);
    pc_plan *plan = trial_plan(&t);
    const bool permuted = strstr(plan_text(plan, &options), "permute") != NULL;
    pc_plan_destroy(plan);
    trial_free(&t);
    return permuted;
}

/* Three axes in reverse order, the middle one as long as it takes. */
static shape reversed_axes(uint64_t element_size, uint64_t first, uint64_t last) {
    const uint64_t middle = 520 * KIB / (element_size * first * last) + 1;
    const int64_t size = (int64_t)element_size;
    return shape_nd(element_size, 3, (uint64_t[]){first, middle, last},
                    (int64_t[]){size, size * (int64_t)first, size * (int64_t)(first * middle)},
                    (int64_t[]){size * (int64_t)(last * middle), size * (int64_t)last, size});
}

TEST(short_axes_of_every_element_size) {
    skip_unless(kernels_expected(), no_kernels);
    for (uint64_t size = 1; size <= 16; size *= 2) {
        EXPECT(check_permutation(reversed_axes(size, 7, 11), 0));
        EXPECT(check_permutation(reversed_axes(size, 48, 32), 0));
        EXPECT(check_permutation(reversed_axes(size, 131, 201), 3));
    }
}

/* The buffers end with the regions, so the last words that are loaded overhang them. */
TEST(sides_that_start_and_end_inside_a_word) {
    skip_unless(kernels_expected(), no_kernels);
    for (uint64_t size = 1; size <= 4; size *= 2) {
        for (uint64_t skipped = 1; skipped < 4; skipped++) {
            shape s = reversed_axes(size, 40, 24);
            s.nd.src_offset = skipped * size;
            s.nd.dst_offset = (4 - skipped) * size;
            shape_fit(&s);
            EXPECT(check_permutation(s, 0));
        }
    }
}

/* A whole tile is contiguous on both sides, so the destination's runs must be split. */
TEST(a_stack_of_small_matrices) {
    skip_unless(kernels_expected(), no_kernels);
    for (int64_t size = 1; size <= 16; size *= 2) {
        const uint64_t extent[] = {3, 7, 520 * KIB / (21 * (uint64_t)size)};
        EXPECT(check_permutation(shape_nd((uint64_t)size, 3, extent,
                                          (int64_t[]){size, 3 * size, 21 * size},
                                          (int64_t[]){7 * size, size, 21 * size}),
                                 0));
    }
}

TEST(a_source_that_repeats_itself) {
    skip_unless(kernels_expected(), no_kernels);
    shape s = reversed_axes(2, 50, 9);
    s.nd.src_stride[1] = 0;
    s.nd.flags = PC_ALLOW_BROADCAST;
    shape_fit(&s);
    check_permutation(s, 0);
    s.nd.src_stride[1] = 6;
    shape_fit(&s);
    EXPECT(check_permutation(s, 0));
}

TEST(in_a_plan_and_a_capture) {
    skip_unless(kernels_expected(), no_kernels);
    trial one = trial_new(reversed_axes(1, 13, 21), DEVICE, DEVICE);
    trial other = trial_new(reversed_axes(4, 5, 6), DEVICE, DEVICE);
    const pc_options options = async_on(stream);
    pc_plan *plan = trial_plan(&one);
    trial_add(&other, plan);
    plan_run(plan, &options);
    EXPECT_COPIED(&one);
    EXPECT_COPIED(&other);
    pc_plan_destroy(plan);
    trial_run_captured(&one, stream, 0);
    trial_free(&one);
    trial_free(&other);
}

TEST(random_permutations) {
    skip_unless(kernels_expected(), no_kernels);
    static const uint64_t sizes[] = {1, 1, 1, 2, 2, 3, 4, 4, 6, 8, 12, 16, 40, 100};
    const size_t count = scaled(80, 200);
    size_t permuted = 0;
    for (size_t left = count; left > 0; left--) {
        const uint64_t bytes = random_magnitude(512 * KIB, one_in(10) ? 6 * MIB : 600 * KIB);
        const shape s = {.form = FORM_ND, .nd = random_permutation(RANDOM_PICK(sizes), bytes)};
        permuted += check_permutation(s, one_in(3) ? (uint32_t)random_between(1, 40) : 0);
    }
    EXPECT(permuted >= count / 2);
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_axes_of_every_element_size),
        cmocka_unit_test(sides_that_start_and_end_inside_a_word),
        cmocka_unit_test(a_stack_of_small_matrices),
        cmocka_unit_test(a_source_that_repeats_itself),
        cmocka_unit_test(in_a_plan_and_a_capture),
        cmocka_unit_test(random_permutations),
    };
    return RUN_TESTS(tests);
}
