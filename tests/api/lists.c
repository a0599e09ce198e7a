/* pc_memcpy_batch and pc_memcpy_batchnd equal a plain loop, and a refusal names its copy. */
#include "support/support.h"

static CUstream stream;

typedef struct list {
    size_t count;
    void **dsts;
    const void **srcs;
    size_t *sizes;
    pc_memcpynd_params *params;
} list;

static list list_new(size_t count) {
    const list l = {count, calloc(count, sizeof(void *)), calloc(count, sizeof(void *)),
                    calloc(count, sizeof(size_t)), calloc(count, sizeof(pc_memcpynd_params))};
    EXPECT(l.dsts && l.srcs && l.sizes && l.params);
    return l;
}

/* Spoils the arrays first, so that queued work that still read them would show. */
static void list_free(list *l) {
    explicit_bzero(l->dsts, l->count * sizeof(void *));
    explicit_bzero(l->srcs, l->count * sizeof(void *));
    explicit_bzero(l->sizes, l->count * sizeof(size_t));
    explicit_bzero(l->params, l->count * sizeof(pc_memcpynd_params));
    free(l->dsts);
    free(l->srcs);
    free(l->sizes);
    free(l->params);
}

static void set_flat(const list *l, size_t i, void *dst, const void *src, size_t size) {
    l->dsts[i] = dst;
    l->srcs[i] = src;
    l->sizes[i] = size;
    l->params[i] = (pc_memcpynd_params){.struct_size = sizeof(pc_memcpynd_params),
                                        .flags = PC_ALLOW_EMPTY,
                                        .element_size = 1,
                                        .rank = 1,
                                        .extent = {size},
                                        .src_stride = {1},
                                        .dst_stride = {1},
                                        .src_size = PC_SIZE_UNKNOWN,
                                        .dst_size = PC_SIZE_UNKNOWN};
}

static pc_status copy_list(const list *l, bool nd, uint32_t flags, const pc_options *options) {
    return nd ? pc_memcpy_batchnd(l->dsts, l->srcs, l->params, l->count, flags, options,
                                  &last_error)
              : pc_memcpy_batch(l->dsts, l->srcs, l->sizes, l->count, flags, options, &last_error);
}

/* Runs the list at once or captured, and frees it as soon as the call returns. */
static void run_and_free(list *l, bool nd) {
    pc_options options = random_options(stream);
    if ((options.flags & PC_FLAG_ASYNC) && one_in(3))
        options.flags |= PC_FLAG_DEFERRED;
    const uint32_t flags = one_in(4) ? PC_PLAN_DISJOINT : 0;
    const bool captured = one_in(3);
    note("%zu copies, nd %d, captured %d, flags %u", l->count, nd, captured, options.flags);
    if (captured) {
        options.flags |= PC_FLAG_ASYNC;
        options.stream = (pc_stream)stream;
        capture_begin(stream);
    }
    EXPECT_OK(copy_list(l, nd, flags, &options));
    list_free(l);
    if (captured) {
        CUgraph graph = capture_end(stream);
        graph_run_once(graph, stream);
        CU(cuGraphDestroy, graph);
    } else {
        wait_if_async(&options);
    }
}

/* Copies between a few allocations a side. Some are empty, alike, or adjoin their neighbour. */
static void check_flat_list(size_t count, size_t most_bytes, const direction *kinds) {
    enum { POOLS = 3 };
    const size_t pool_bytes = count * (most_bytes + 8) + 1;
    buffer src[POOLS], dst[POOLS];
    for (size_t i = 0; i < POOLS; i++) {
        const direction d = kinds ? *kinds : RANDOM_PICK(directions);
        src[i] = buffer_new(d.from, pool_bytes);
        dst[i] = buffer_new(d.to, pool_bytes);
    }
    list l = list_new(count);
    const bool backwards = one_in(3);
    size_t to = 0, from = 0, written = 0, read = 0, size = 1;
    for (size_t i = 0; i < count; i++) {
        if (one_in(2)) {
            to = random_between(0, POOLS - 1);
            from = random_between(0, POOLS - 1);
            written += random_between(0, 8);
            read = random_between(0, written);
        }
        size = one_in(2) ? size : random_magnitude(1, most_bytes + 1) - 1;
        set_flat(&l, backwards ? count - 1 - i : i, size ? dst[to].data + written : NULL,
                 src[from].data + read, size);
        memcpy(dst[to].expected + written, src[from].expected + read, size);
        written += size;
        read += size;
    }
    run_and_free(&l, one_in(3));
    for (size_t i = 0; i < POOLS; i++) {
        EXPECT_BUFFER(&dst[i]);
        EXPECT_BUFFER(&src[i]);
        buffer_free(&dst[i]);
        buffer_free(&src[i]);
    }
}

TEST(flat_lists_between_every_pair_of_kinds) {
    for (size_t round = scaled(10, 20); round > 0; round--) {
        for (size_t i = 0; i <= DIRECTIONS; i++)
            check_flat_list(random_magnitude(1, 100), random_magnitude(1, 2 * KIB),
                            i < DIRECTIONS ? &directions[i] : NULL);
    }
}

TEST(thousands_of_small_copies) {
    static const direction some[] = {{DEVICE, DEVICE}, {PAGEABLE, DEVICE}, {DEVICE, PAGEABLE}};
    for (size_t i = 0; i < COUNT(some); i++)
        check_flat_list(5000, 64, &some[i]);
}

TEST(strided_lists_of_any_shapes_and_kinds) {
    for (size_t round = scaled(40, 60); round > 0; round--) {
        trial trials[30];
        list l = list_new(random_between(1, COUNT(trials)));
        const size_t count = l.count;
        const direction *kinds = one_in(4) ? NULL : &RANDOM_PICK(directions);
        for (size_t i = 0; i < count; i++) {
            const direction d = kinds ? *kinds : RANDOM_PICK(directions);
            const shape s = i > 0 && one_in(3) ? trials[i - 1].shape
                                               : random_any_shape(random_magnitude(1, 512));
            trials[i] = trial_new(s, d.from, d.to);
            l.dsts[i] = trials[i].dst.data;
            l.srcs[i] = trials[i].src.data;
            l.params[i] = shape_as_nd(&s);
        }
        run_and_free(&l, true);
        for (size_t i = 0; i < count; i++) {
            EXPECT_COPIED(&trials[i]);
            trial_free(&trials[i]);
        }
    }
}

/* Each copy here differs from the one before in all that its pointers decide. */
TEST(neighbours_with_the_same_parameters_are_each_checked_at_their_own_pointers) {
    buffer device = buffer_new(DEVICE, 100), host = buffer_new(PAGEABLE, 100);
    const struct {
        buffer *to, *from;
        size_t dst, src;
    } copies[] = {{&device, &device, 0, 0},
                  {&device, &device, 10, 90},
                  {&host, &host, 0, 90},
                  {&device, &host, 20, 80},
                  {&host, &device, 10, 80}};
    list l = list_new(COUNT(copies));
    for (int64_t step = 1; step <= 2; step++) {
        for (size_t i = 0; i < COUNT(copies); i++) {
            const size_t dst = copies[i].dst, src = copies[i].src;
            set_flat(&l, i, copies[i].to->data + dst, copies[i].from->data + src, 4);
            l.params[i].dst_offset = l.params[i].src_offset = 1;
            l.params[i].dst_stride[0] = l.params[i].src_stride[0] = step;
            for (int64_t at = 1; at < 1 + 4 * step; at += step)
                copies[i].to->expected[dst + at] = copies[i].from->expected[src + at];
        }
        EXPECT_OK(copy_list(&l, true, 0, NULL));
        const struct {
            void *dst;
            pc_status status;
        } bad[] = {{NULL, PC_ERR_INVALID_VALUE},
                   {device.data + 96, PC_ERR_OUT_OF_BOUNDS},
                   {device.data + 82, PC_ERR_OVERLAP}};
        for (size_t i = 0; i < COUNT(bad); i++) {
            l.dsts[4] = bad[i].dst;
            EXPECT_STATUS(bad[i].status, copy_list(&l, true, 0, NULL));
            EXPECT(last_error.index == 4);
        }
        EXPECT_BUFFER(&device);
        EXPECT_BUFFER(&host);
    }
    list_free(&l);
    buffer_free(&device);
    buffer_free(&host);
}

TEST(an_empty_list_needs_no_arrays) {
    const pc_options options = async_on(stream);
    EXPECT_OK(pc_memcpy_batch(NULL, NULL, NULL, 0, 0, &options, &last_error));
    EXPECT_OK(pc_memcpy_batchnd(NULL, NULL, NULL, 0, 0, NULL, &last_error));
}

TEST(a_refusal_names_its_copy_and_nothing_is_written) {
    buffer src = buffer_new(DEVICE, 400), dst = buffer_new(DEVICE, 400);
    const struct {
        void *dst;
        const void *src;
        size_t size;
        pc_status status;
        uint64_t other_index;
        const char *part;
    } cases[] = {
        {NULL, src.data, 1, PC_ERR_INVALID_VALUE, PC_NO_INDEX, "copy 2: dst"},
        {dst.data + 300, NULL, 1, PC_ERR_INVALID_VALUE, PC_NO_INDEX, "copy 2: src"},
        {dst.data + 300, src.data, SIZE_MAX, PC_ERR_INVALID_VALUE, PC_NO_INDEX, "overflows"},
        {(void *)(UINTPTR_MAX - 3), src.data, 9, PC_ERR_INVALID_VALUE, PC_NO_INDEX, "overflows"},
        {dst.data + 300, src.data, 101, PC_ERR_OUT_OF_BOUNDS, PC_NO_INDEX, "1 bytes past"},
        {dst.data + 300, src.data + 399, 2, PC_ERR_OUT_OF_BOUNDS, PC_NO_INDEX, "the source ends"},
        {dst.data + 300, dst.data + 301, 2, PC_ERR_OVERLAP, PC_NO_INDEX, "src and dst overlap"},
        {dst.data + 199, src.data, 2, PC_ERR_OVERLAP, 1, "copy 2 overlaps copy 1"},
        {dst.data + 300, dst.data + 99, 1, PC_ERR_OVERLAP, 0, "copy 2 overlaps copy 0"},
        {src.data + 150, src.data + 300, 1, PC_ERR_OVERLAP, 1, "copy 2 overlaps copy 1"},
        {dst.data + 150, dst.data + 150, 1, PC_ERR_OVERLAP, 1, "copy 2 overlaps copy 1"},
    };
    list l = list_new(4);
    for (size_t i = 0; i < 3 * COUNT(cases); i++) {
        /* Flat; strided but all flat; and strided beside a copy that is not flat. */
        const size_t form = i % 3, n = i / 3;
        note("case %zu in form %zu", n, form);
        set_flat(&l, 0, dst.data, src.data, 100);
        set_flat(&l, 1, dst.data + 100, src.data + 100, 100);
        set_flat(&l, 2, cases[n].dst, cases[n].src, cases[n].size);
        set_flat(&l, 3, dst.data + 250, src.data, 10);
        l.params[3].dst_stride[0] = form == 2 ? 2 : 1;
        EXPECT_STATUS(cases[n].status, copy_list(&l, form != 0, 0, NULL));
        EXPECT_MESSAGE(cases[n].part);
        EXPECT(last_error.index == 2 && last_error.other_index == cases[n].other_index);
        EXPECT_BUFFER(&dst);
        EXPECT_BUFFER(&src);
    }

    l.params[2].struct_size += 8;
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, copy_list(&l, true, 0, NULL));
    EXPECT_MESSAGE("copy 2: params.struct_size");
    for (int nd = 0; nd < 2; nd++) {
        EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, copy_list(&l, nd, 2, NULL));
        EXPECT_MESSAGE("0x2");
        const list too_long = {16 * MIB + 1, l.dsts, l.srcs, l.sizes, l.params};
        EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, copy_list(&too_long, nd, 0, NULL));
        EXPECT_MESSAGE("2^24");
        EXPECT_STATUS(PC_ERR_INVALID_VALUE,
                      copy_list(&(list){1, l.dsts, l.srcs, NULL, NULL}, nd, 0, NULL));
        EXPECT_MESSAGE(nd ? "params is NULL" : "sizes is NULL");
    }
    list_free(&l);
    buffer_free(&src);
    buffer_free(&dst);
}

TEST(the_parameters_of_a_newer_caller_are_stepped_by_their_own_size) {
    trial t[] = {trial_new(shape_2d(5, 3, 8, 8), PAGEABLE, DEVICE),
                 trial_new(shape_2d(7, 2, 9, 7), DEVICE, DEVICE)};
    struct {
        pc_memcpynd_params known;
        uint64_t added;
    } grown[] = {{shape_as_nd(&t[0].shape), 0}, {shape_as_nd(&t[1].shape), 1}};
    grown[0].known.struct_size = grown[1].known.struct_size = sizeof grown[0];
    void *dsts[] = {t[0].dst.data, t[1].dst.data};
    const void *srcs[] = {t[0].src.data, t[1].src.data};
    const list l = {2, dsts, srcs, NULL, &grown[0].known};
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, copy_list(&l, true, 0, NULL));
    EXPECT(last_error.index == 1);
    grown[1].added = 0;
    EXPECT_OK(copy_list(&l, true, 0, NULL));
    for (size_t i = 0; i < COUNT(t); i++) {
        EXPECT_COPIED(&t[i]);
        trial_free(&t[i]);
    }
}

TEST(a_flat_copy_is_checked_against_each_mapping_that_it_crosses) {
    virtual_range range = virtual_range_new(0, "ww-r");
    buffer src = buffer_new(DEVICE, 16);
    buffer across = buffer_over(range.data + range.granule - 8, DEVICE, 16);
    list l = list_new(1);
    set_flat(&l, 0, across.data, src.data, 16);
    EXPECT_OK(copy_list(&l, false, 0, NULL));
    memcpy(across.expected, src.expected, 16);
    EXPECT_BUFFER(&across);
    l.dsts[0] = across.data + range.granule;
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, copy_list(&l, false, 0, NULL));
    l.dsts[0] = range.data + 3 * range.granule;
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, copy_list(&l, false, 0, NULL));
    EXPECT_MESSAGE("read-only");
    list_free(&l);
    buffer_forget(&across);
    buffer_free(&src);
    virtual_range_free(&range);
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_lists_between_every_pair_of_kinds),
        cmocka_unit_test(thousands_of_small_copies),
        cmocka_unit_test(strided_lists_of_any_shapes_and_kinds),
        cmocka_unit_test(
            neighbours_with_the_same_parameters_are_each_checked_at_their_own_pointers),
        cmocka_unit_test(an_empty_list_needs_no_arrays),
        cmocka_unit_test(a_refusal_names_its_copy_and_nothing_is_written),
        cmocka_unit_test(the_parameters_of_a_newer_caller_are_stepped_by_their_own_size),
        cmocka_unit_test(a_flat_copy_is_checked_against_each_mapping_that_it_crosses),
    };
    return RUN_TESTS(tests);
}
