/* Each mapping that a copy touches in a virtual range must exist and allow the access. */
#include "support/support.h"

/* A few KiB on each side of the first granule's end. */
enum { HALF = 8192 };

static const uint32_t flag_sets[] = {0, PC_FLAG_NO_KERNELS, PC_FLAG_ASYNC};

TEST(a_region_may_cross_from_one_mapping_to_the_next) {
    virtual_range range = virtual_range_new(0, "ww-");
    for (size_t round = scaled(150, 300); round > 0; round--) {
        const shape s = random_any_shape(random_magnitude(16, round % 30 ? 4 * KIB : 200 * KIB));
        const bool source = one_in(2);
        const size_t size = source ? shape_src_size(&s) : shape_dst_size(&s);
        if (size > range.granule)
            continue;
        /* Across the seam, or ending where the hole begins. */
        const size_t at = one_in(2) ? range.granule - size / 32 * 16 : 2 * range.granule - size;
        buffer mapped = buffer_over(range.data + at, DEVICE, size);
        buffer other = buffer_new((memory_kind)random_between(DEVICE, PAGEABLE),
                                  source ? shape_dst_size(&s) : shape_src_size(&s));
        const trial t = {s, source ? mapped : other, source ? other : mapped};
        const pc_options options = random_options(NULL);
        trial_run(&t, &options);
        buffer_forget(&mapped);
        buffer_free(&other);
    }
    virtual_range_free(&range);
}

/* Rows from the first granule into the second, as the source or the destination. */
static void expect_second_granule(const char *granules, bool source, pc_status status) {
    virtual_range range = virtual_range_new(0, granules);
    buffer first = buffer_over(range.data + range.granule - HALF, DEVICE, HALF);
    const shape s = shape_2d(8, HALF / 16 + 1, 16, 16);
    for (size_t i = 0; i < COUNT(flag_sets) * 3; i++) {
        buffer other = buffer_new((memory_kind)(i % 3), s.p2.dst_size);
        const pc_options options = {.struct_size = sizeof options, .flags = flag_sets[i / 3]};
        note("granules %s as the %s, the other side %s, flags %u", granules,
             source ? "source" : "destination", kind_name(other.kind), options.flags);
        EXPECT_STATUS(status, shape_copy(source ? other.data : first.data,
                                         source ? first.data : other.data, &s, &options));
        CU(cuCtxSynchronize);
        EXPECT_BUFFER(&first);
        EXPECT_BUFFER(&other);
        buffer_free(&other);
    }
    buffer_forget(&first);
    virtual_range_free(&range);
}

TEST(a_region_may_not_run_into_a_hole_or_off_the_range) {
    for (int source = 0; source < 2; source++) {
        expect_second_granule("w-w", source, PC_ERR_OUT_OF_BOUNDS);
        expect_second_granule("w", source, PC_ERR_OUT_OF_BOUNDS);
    }
}

TEST(a_mapping_must_allow_the_access) {
    expect_second_granule("wn", true, PC_ERR_INVALID_VALUE);
    expect_second_granule("wn", false, PC_ERR_INVALID_VALUE);
    expect_second_granule("wr", false, PC_ERR_INVALID_VALUE);
}

TEST(a_hole_in_the_middle_or_at_the_start_is_found) {
    virtual_range range = virtual_range_new(0, "w-w");
    buffer other = buffer_new(DEVICE, 24);
    const shape three_rows = shape_2d(8, 3, range.granule, 8), one_row = shape_2d(8, 1, 8, 8);
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, shape_copy(other.data, range.data, &three_rows, NULL));
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS,
                  shape_copy(other.data, range.data + range.granule, &one_row, NULL));
    EXPECT_BUFFER(&other);
    buffer_free(&other);
    virtual_range_free(&range);
}

TEST(a_read_only_mapping_is_a_good_source) {
    virtual_range range = virtual_range_new(0, "w");
    trial t = {.shape = shape_2d(12, 500, 16, 12)};
    t.src = buffer_over(range.data, DEVICE, t.shape.p2.src_size);
    virtual_range_allow(&range, 0, 0, CU_MEM_ACCESS_FLAGS_PROT_READ);
    for (memory_kind kind = DEVICE; kind <= PAGEABLE; kind++) {
        t.dst = buffer_new(kind, t.shape.p2.dst_size);
        EXPECT_OK(trial_copy(&t, NULL));
        EXPECT_COPIED(&t);
        buffer_free(&t.dst);
    }
    buffer_forget(&t.src);
    virtual_range_free(&range);
}

static pc_status add_pages(pc_plan *plan, const buffer *dst, const virtual_range *range,
                           uint64_t second_granule) {
    const uint64_t src_offsets[] = {0, second_granule * range->granule}, dst_offsets[] = {0, 256};
    shape page = shape_nd(256, 0, NULL, NULL, NULL);
    shape_set_sizes(&page, PC_SIZE_UNKNOWN, PC_SIZE_UNKNOWN);
    return pc_plan_add_indexed(plan, dst->data, range->data, &page.nd, dst_offsets, src_offsets, 2,
                               &last_error);
}

TEST(indexed_copies_may_lie_around_a_hole_until_their_own_mapping_goes) {
    virtual_range range = virtual_range_new(0, "w-w");
    buffer dst = buffer_new(DEVICE, 512);
    buffer pages[] = {buffer_over(range.data, DEVICE, 256),
                      buffer_over(range.data + 2 * range.granule, DEVICE, 256)};
    pc_plan *plan = plan_new(0);
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, add_pages(plan, &dst, &range, 1));
    EXPECT_OK(add_pages(plan, &dst, &range, 2));
    plan_run(plan, NULL);
    for (size_t i = 0; i < COUNT(pages); i++) {
        memcpy(dst.expected + 256 * i, pages[i].expected, 256);
        buffer_forget(&pages[i]);
    }
    EXPECT_BUFFER(&dst);

    buffer_scramble(&dst);
    virtual_range_unmap(&range, 2);
    const pc_status status = pc_plan_run(plan, NULL, &last_error);
    EXPECT(status == PC_ERR_INVALID_VALUE || status == PC_ERR_OUT_OF_BOUNDS);
    EXPECT_BUFFER(&dst);
    pc_plan_destroy(plan);
    buffer_free(&dst);
    virtual_range_free(&range);
}

int main(void) {
    driver_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_may_cross_from_one_mapping_to_the_next),
        cmocka_unit_test(a_region_may_not_run_into_a_hole_or_off_the_range),
        cmocka_unit_test(a_mapping_must_allow_the_access),
        cmocka_unit_test(a_hole_in_the_middle_or_at_the_start_is_found),
        cmocka_unit_test(a_read_only_mapping_is_a_good_source),
        cmocka_unit_test(indexed_copies_may_lie_around_a_hole_until_their_own_mapping_goes),
    };
    return RUN_TESTS(tests);
}
