/* pc_memcpy_strided equals a plain loop at any rank, and judges overlap exactly. */
#include "support/support.h"

static CUstream stream;

typedef struct strided {
    uint64_t extent[PC_MAX_STRIDED_RANK];
    int64_t src_stride[PC_MAX_STRIDED_RANK], dst_stride[PC_MAX_STRIDED_RANK];
    pc_strided_params params;
} strided;

static void strided_start(strided *s, uint64_t element_size, uint64_t rank) {
    *s = (strided){.params = {.struct_size = sizeof s->params,
                              .flags = PC_ALLOW_BROADCAST,
                              .element_size = element_size,
                              .rank = rank,
                              .extent = s->extent,
                              .src_stride = s->src_stride,
                              .dst_stride = s->dst_stride}};
}

/* `long_axes` of the axes have an extent above 1. */
static void random_extents(strided *s, uint64_t long_axes) {
    for (uint64_t axis = 0; axis < s->params.rank; axis++)
        s->extent[axis] = axis >= long_axes ? 1 : (one_in(8) ? 3 : 2);
    random_shuffle(s->extent, s->params.rank);
}

/* Sets the offset that puts a side's lowest byte at its pointer, and the least size. */
static void fit_side(const strided *s, const int64_t *stride, uint64_t *offset, uint64_t *size) {
    *offset = 0;
    *size = s->params.element_size;
    for (uint64_t axis = 0; axis < s->params.rank; axis++) {
        const uint64_t span = (uint64_t)llabs(stride[axis]) * (s->extent[axis] - 1);
        *offset += stride[axis] < 0 ? span : 0;
        *size += span;
    }
}

static void fit(strided *s) {
    fit_side(s, s->src_stride, &s->params.src_offset, &s->params.src_size);
    fit_side(s, s->dst_stride, &s->params.dst_offset, &s->params.dst_size);
}

/* Nested strides, with the axes in a random order, and some flipped or padded. */
static void random_strides(const strided *s, int64_t *stride) {
    uint64_t order[PC_MAX_STRIDED_RANK];
    for (uint64_t axis = 0; axis < s->params.rank; axis++)
        order[axis] = axis;
    random_shuffle(order, s->params.rank);
    int64_t step = (int64_t)s->params.element_size;
    for (uint64_t i = 0; i < s->params.rank; i++) {
        step += one_in(20) ? (int64_t)s->params.element_size : 0;
        stride[order[i]] = one_in(6) ? -step : step;
        step *= (int64_t)s->extent[order[i]];
    }
}

typedef void (*element_visitor)(int64_t dst, int64_t src, const strided *s, void *context);

static void visit_axes(const strided *s, uint64_t rank, int64_t dst, int64_t src,
                       element_visitor visit, void *context) {
    if (rank == 0) {
        visit(dst, src, s, context);
        return;
    }
    for (int64_t i = 0; i < (int64_t)s->extent[rank - 1]; i++)
        visit_axes(s, rank - 1, dst + i * s->dst_stride[rank - 1],
                   src + i * s->src_stride[rank - 1], visit, context);
}

static void visit_elements(const strided *s, element_visitor visit, void *context) {
    visit_axes(s, s->params.rank, (int64_t)s->params.dst_offset, (int64_t)s->params.src_offset,
               visit, context);
}

static void copy_element(int64_t dst, int64_t src, const strided *s, void *sides) {
    uint8_t *const *bytes = sides;
    memcpy(bytes[0] + dst, bytes[1] + src, s->params.element_size);
}

static void check_strided(const strided *s, direction d) {
    buffer src = buffer_new(d.from, s->params.src_size), dst = buffer_new(d.to, s->params.dst_size);
    const pc_options options = random_options(stream);
    pc_layout layout = {.struct_size = sizeof layout};
    EXPECT_OK(pc_check_strided(&s->params, &layout, &last_error));
    EXPECT(layout.dst_begin == 0 && layout.dst_end == (int64_t)dst.size);
    EXPECT(layout.src_begin == 0 && layout.src_end == (int64_t)src.size);
    note("%s to %s, flags %u: %s", kind_name(d.from), kind_name(d.to), options.flags, layout.text);
    if (one_in(2)) {
        EXPECT_OK(pc_memcpy_strided(dst.data, src.data, &s->params, &options, &last_error));
        wait_if_async(&options);
    } else {
        pc_plan *plan = plan_new(0);
        EXPECT_OK(pc_plan_add_strided(plan, dst.data, src.data, &s->params, &last_error));
        plan_run(plan, &options);
        pc_plan_destroy(plan);
    }
    visit_elements(s, copy_element, (uint8_t *[]){dst.expected, src.expected});
    EXPECT_BUFFER(&dst);
    EXPECT_BUFFER(&src);
    buffer_free(&src);
    buffer_free(&dst);
}

TEST(random_copies_of_every_rank_between_every_pair_of_kinds) {
    for (size_t round = 0; round < scaled(130, 260); round++) {
        strided s;
        strided_start(&s, random_magnitude(1, 16), round % (PC_MAX_STRIDED_RANK + 1));
        random_extents(&s, random_between(7, 11));
        random_strides(&s, s.src_stride);
        random_strides(&s, s.dst_stride);
        if (one_in(4))
            s.src_stride[random_between(0, 9)] = 0;
        fit(&s);
        check_strided(&s, directions[round % DIRECTIONS]);
    }
}

/* All extents are 2, and the destination takes the axes in reverse, so that none merge. */
static void bit_reversal(strided *s, uint64_t element_size, uint64_t rank) {
    strided_start(s, element_size, rank);
    for (uint64_t axis = 0; axis < rank; axis++) {
        s->extent[axis] = 2;
        s->src_stride[axis] = s->dst_stride[rank - 1 - axis] = (int64_t)(element_size << axis);
    }
    fit(s);
}

TEST(a_bit_reversal_of_sixteen_axes) {
    skip_unless(kernels_expected(), "the engine would need a call for every two elements");
    strided s;
    bit_reversal(&s, 8, 16);
    buffer src = buffer_new(DEVICE, s.params.src_size), dst = buffer_new(DEVICE, s.params.dst_size);
    EXPECT_OK(pc_memcpy_strided(dst.data, src.data, &s.params, NULL, &last_error));
    visit_elements(&s, copy_element, (uint8_t *[]){dst.expected, src.expected});
    EXPECT_BUFFER(&dst);
    buffer_free(&src);
    buffer_free(&dst);
}

enum { READ = 1, WRITTEN = 2, WRITTEN_TWICE = 4 };

static void mark_element(int64_t dst, int64_t src, const strided *s, void *context) {
    uint8_t *marks = context;
    for (int64_t byte = 0; byte < (int64_t)s->params.element_size; byte++) {
        marks[src + byte] |= READ;
        marks[dst + byte] |= marks[dst + byte] & WRITTEN ? WRITTEN_TWICE : WRITTEN;
    }
}

/* Returns the marks of the worst byte: WRITTEN_TWICE, READ | WRITTEN, or 0. */
static int worst_overlap(const strided *s, size_t size) {
    uint8_t *marks = calloc(size, 1);
    EXPECT(marks);
    visit_elements(s, mark_element, marks);
    int worst = 0;
    for (size_t at = 0; at < size && worst != WRITTEN_TWICE; at++) {
        if (marks[at] >= (READ | WRITTEN))
            worst = marks[at] & WRITTEN_TWICE ? WRITTEN_TWICE : READ | WRITTEN;
    }
    free(marks);
    return worst;
}

TEST(overlap_is_judged_exactly_and_may_be_allowed) {
    enum { LONGEST_STRIDE = 40000, SIZE = 11 * LONGEST_STRIDE };
    buffer b = buffer_new(PAGEABLE, SIZE);
    uint8_t *before = malloc(SIZE);
    EXPECT(before);
    unsigned seen = 0;
    for (size_t round = 100 + scaled(50, 50); round > 0; round--) {
        /* Unrelated strides, just sparse enough that each answer is likely. */
        strided s;
        strided_start(&s, 1, random_between(9, 10));
        for (uint64_t axis = 0; axis < s.params.rank; axis++) {
            s.extent[axis] = 2;
            s.src_stride[axis] = (int64_t)random_between(1, LONGEST_STRIDE) * (one_in(4) ? -1 : 1);
            s.dst_stride[axis] = (int64_t)random_between(1, LONGEST_STRIDE) * (one_in(4) ? -1 : 1);
        }
        fit(&s);
        s.params.src_offset += random_between(1, LONGEST_STRIDE - 1);
        s.params.src_size = SIZE;
        const int worst = worst_overlap(&s, SIZE);
        const pc_status writes = worst == WRITTEN_TWICE ? PC_ERR_OVERLAP : PC_OK;
        seen |= 1u << worst;
        memcpy(before, b.expected, SIZE);
        EXPECT_STATUS(writes, pc_check_strided(&s.params, NULL, &last_error));
        EXPECT_STATUS(worst ? PC_ERR_OVERLAP : PC_OK,
                      pc_memcpy_strided(b.data, b.data, &s.params, NULL, &last_error));
        if (worst) {
            s.params.flags |= PC_ALLOW_OVERLAP;
            EXPECT_STATUS(writes, pc_memcpy_strided(b.data, b.data, &s.params, NULL, &last_error));
        }
        if (writes == PC_OK)
            visit_elements(&s, copy_element, (uint8_t *[]){b.expected, before});
        EXPECT_BUFFER(&b);
    }
    EXPECT(seen == (1u | 1u << (READ | WRITTEN) | 1u << WRITTEN_TWICE));

    /* In place, a bit reversal overlaps; with one order on both sides, it changes nothing. */
    strided s;
    bit_reversal(&s, 1, 12);
    EXPECT_STATUS(PC_ERR_OVERLAP, pc_memcpy_strided(b.data, b.data, &s.params, NULL, &last_error));
    for (uint64_t axis = 0, step = 1; axis < s.params.rank; axis++, step = 2 * step + 1)
        s.src_stride[axis] = s.dst_stride[axis] = (int64_t)step;
    fit(&s);
    EXPECT_OK(pc_memcpy_strided(b.data, b.data, &s.params, NULL, &last_error));
    EXPECT_BUFFER(&b);
    free(before);
    buffer_free(&b);
}

TEST(a_plan_counts_it_as_one_copy) {
    strided s;
    bit_reversal(&s, 2, 10);
    buffer src = buffer_new(DEVICE, 2 * KIB), dst = buffer_new(DEVICE, 2 * KIB);
    const shape one_byte = shape_2d(1, 1, 1, 1);
    pc_plan *plan = plan_new(0);
    EXPECT_OK(pc_plan_add_strided(plan, dst.data, src.data, &s.params, &last_error));
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS,
                  pc_plan_add_strided(plan, dst.data + 1, src.data, &s.params, &last_error));
    EXPECT(last_error.index == 1);
    EXPECT_OK(shape_add(plan, dst.data + 2 * KIB - 1, src.data, &one_byte));
    EXPECT_STATUS(PC_ERR_OVERLAP, pc_plan_run(plan, NULL, &last_error));
    EXPECT(last_error.index == 1 && last_error.other_index == 0);
    EXPECT_BUFFER(&dst);
    pc_plan_destroy(plan);
    buffer_free(&src);
    buffer_free(&dst);
}

TEST(bad_parameters_and_limits_are_named) {
    strided s;
    bit_reversal(&s, 1, 35);
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, pc_check_strided(&s.params, NULL, &last_error));
    EXPECT_MESSAGE("2^26");
    /* Axes that merge are no limit's concern. */
    s.params.dst_stride = s.src_stride;
    EXPECT_OK(pc_check_strided(&s.params, NULL, &last_error));

    bit_reversal(&s, 1, 12);
    buffer src = buffer_new(PAGEABLE, 4 * KIB), dst = buffer_new(DEVICE, 4 * KIB - 1);
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS,
                  pc_memcpy_strided(dst.data, src.data, &s.params, NULL, &last_error));
    EXPECT_MESSAGE("1 bytes past its device allocation");
    EXPECT(last_error.index == PC_NO_INDEX);
    EXPECT_BUFFER(&dst);
    s.params.src_size--;
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, pc_check_strided(&s.params, NULL, &last_error));
    EXPECT_MESSAGE("src_size 4095");
    s.params.src_size++;
    s.dst_stride[11] = 0;
    EXPECT_STATUS(PC_ERR_OVERLAP, pc_check_strided(&s.params, NULL, &last_error));
    EXPECT_MESSAGE("dst_stride[11] is 0");
    s.extent[10] = 0;
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_check_strided(&s.params, NULL, &last_error));
    EXPECT_MESSAGE("extent[10] is 0");
    s.params.flags = PC_ALLOW_EMPTY;
    EXPECT_OK(pc_memcpy_strided(NULL, NULL, &s.params, NULL, &last_error));
    pc_layout layout = {.struct_size = sizeof layout};
    s.params.src_stride = NULL;
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_check_strided(&s.params, &layout, &last_error));
    EXPECT_MESSAGE("src_stride is NULL");
    s.params.rank = PC_MAX_STRIDED_RANK + 1;
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, pc_check_strided(&s.params, &layout, &last_error));
    EXPECT_MESSAGE("rank 65");
    buffer_free(&src);
    buffer_free(&dst);
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_copies_of_every_rank_between_every_pair_of_kinds),
        cmocka_unit_test(a_bit_reversal_of_sixteen_axes),
        cmocka_unit_test(overlap_is_judged_exactly_and_may_be_allowed),
        cmocka_unit_test(a_plan_counts_it_as_one_copy),
        cmocka_unit_test(bad_parameters_and_limits_are_named),
    };
    return RUN_TESTS(tests);
}
