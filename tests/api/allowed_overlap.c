/* With PC_ALLOW_OVERLAP, every source is read before anything is written. */
#include "support/support.h"

#include "support/indexed_trial.h"

static CUstream stream;

static uint8_t *snapshot_of(const buffer *b) {
    uint8_t *bytes = malloc(b->size);
    EXPECT(bytes);
    return memcpy(bytes, b->expected, b->size);
}

/* Both sides of `s` lie in one buffer, at these distances from its start. */
static void check_within(shape s, memory_kind kind, size_t to, size_t from) {
    s = (shape){.form = FORM_ND, .nd = shape_as_nd(&s)};
    s.nd.flags |= PC_ALLOW_OVERLAP;
    const size_t dst_end = to + s.nd.dst_size, src_end = from + s.nd.src_size;
    buffer b = buffer_new(kind, dst_end > src_end ? dst_end : src_end);
    pc_options options = random_options(stream);
    const bool captured = one_in(3);
    note("in %s memory from %zu to %zu, flags %u, captured %d: %s", kind_name(kind), from, to,
         options.flags, captured, shape_text(&s));
    CUgraph graph = NULL;
    if (captured) {
        options.flags |= PC_FLAG_ASYNC;
        options.stream = (pc_stream)stream;
        capture_begin(stream);
        EXPECT_OK(shape_copy(b.data + to, b.data + from, &s, &options));
        graph = capture_end(stream);
    }
    for (int run = 0; run < 2; run++) {
        if (captured) {
            graph_run_once(graph, stream);
        } else {
            EXPECT_OK(shape_copy(b.data + to, b.data + from, &s, &options));
            wait_if_async(&options);
        }
        uint8_t *before = snapshot_of(&b);
        model_copy(b.expected + to, before + from, &s);
        free(before);
        EXPECT_BUFFER(&b);
    }
    if (captured)
        CU(cuGraphDestroy, graph);
    buffer_free(&b);
}

TEST(random_copies_within_each_kind_of_memory) {
    for (size_t round = scaled(30, 50); round > 0; round--) {
        for (memory_kind kind = DEVICE; kind < MEMORY_KINDS; kind++)
            check_within(random_any_shape(random_magnitude(1, KIB)), kind,
                         random_magnitude(1, 64) - 1, random_magnitude(1, 64) - 1);
    }
}

TEST(a_cache_shifts_by_a_row_either_way) {
    const shape rows = shape_2d(4000, scaled(300, 3000), 4096, 4096);
    for (memory_kind kind = DEVICE; kind <= PAGEABLE; kind++) {
        check_within(rows, kind, 0, 4096);
        check_within(rows, kind, 4096, 0);
    }
}

TEST(the_pitched_forms_take_the_flag_and_need_it) {
    buffer b = buffer_new(DEVICE, 4 * KIB);
    shape forms[] = {shape_2d(60, 20, 64, 64), shape_3d(30, 4, 5, 32, 32)};
    for (size_t i = 0; i < COUNT(forms); i++) {
        shape *s = &forms[i];
        EXPECT_STATUS(PC_ERR_OVERLAP, shape_copy(b.data + 1, b.data, s, NULL));
        EXPECT_MESSAGE("PC_ALLOW_OVERLAP");
        EXPECT_BUFFER(&b);
        *(s->form == FORM_2D ? &s->p2.flags : &s->p3.flags) = PC_ALLOW_OVERLAP;
        EXPECT_OK(shape_copy(b.data + 1, b.data, s, NULL));
        uint8_t *before = snapshot_of(&b);
        model_copy(b.expected + 1, before, s);
        free(before);
        EXPECT_BUFFER(&b);
    }
    buffer_free(&b);
}

TEST(an_array_scrolls_within_itself) {
    enum { WIDTH = 40, HEIGHT = 9 };
    const CUDA_ARRAY3D_DESCRIPTOR description = {WIDTH, HEIGHT, 0, CU_AD_FORMAT_UNSIGNED_INT8,
                                                 1,     0};
    CUarray array = NULL;
    CU(cuArray3DCreate, &array, &description);
    buffer image = buffer_new(PAGEABLE, (size_t)WIDTH * HEIGHT);
    shape whole = shape_2d(WIDTH, HEIGHT, WIDTH, WIDTH),
          scroll = shape_2d(WIDTH, HEIGHT - 1, 40, 40);
    shape_set_memory(&whole, PC_MEMORY_HOST, PC_MEMORY_ARRAY);
    EXPECT_OK(shape_copy(array, image.data, &whole, NULL));
    shape_set_memory(&scroll, PC_MEMORY_ARRAY, PC_MEMORY_ARRAY);
    scroll.p2.dst_y = 1;
    scroll.p2.flags = PC_ALLOW_OVERLAP;
    EXPECT_OK(shape_copy(array, array, &scroll, NULL));
    shape_set_memory(&whole, PC_MEMORY_ARRAY, PC_MEMORY_HOST);
    EXPECT_OK(shape_copy(image.data, array, &whole, NULL));
    memmove(image.expected + WIDTH, image.expected, image.size - WIDTH);
    EXPECT_BUFFER(&image);
    buffer_free(&image);
    CU(cuArrayDestroy, array);
}

TEST(blocks_are_shuffled_within_a_cache) {
    for (size_t round = scaled(15, 30); round > 0; round--) {
        for (memory_kind kind = DEVICE; kind <= PAGEABLE; kind++) {
            indexed_recipe recipe =
                random_indexed_recipe(kind, kind, one_in(2) ? DEVICE : PAGEABLE);
            recipe.block = shape_2d(random_between(1, 40), random_between(1, 3), 48, 48);
            recipe.src_limit = recipe.dst_limit;
            recipe.in_place = true;
            check_indexed(recipe, stream);
        }
    }
}

enum { SLOTS = 12, SLOT_BYTES = 100 };

/* Moves slots among two buffers in a random permutation, as a plan or as either kind of list. */
static void check_permutation(direction kinds, int form) {
    buffer b[] = {buffer_new(kinds.from, SLOTS / 2 * SLOT_BYTES),
                  buffer_new(kinds.to, SLOTS / 2 * SLOT_BYTES)};
    uint8_t *before[] = {snapshot_of(&b[0]), snapshot_of(&b[1])};
    uint64_t order[SLOTS];
    for (size_t i = 0; i < SLOTS; i++)
        order[i] = i;
    random_shuffle(order, SLOTS);
    void *dsts[SLOTS];
    const void *srcs[SLOTS];
    size_t sizes[SLOTS];
    pc_memcpynd_params params[SLOTS];
    pc_plan *plan = plan_new(PC_ALLOW_OVERLAP);
    for (size_t i = 0; i < SLOTS; i++) {
        const size_t to = order[i] / 2 * SLOT_BYTES,
                     from = i / 2 * SLOT_BYTES + random_between(0, 1);
        sizes[i] = random_between(1, SLOT_BYTES - 1);
        const shape s = form == 0 || one_in(2) ? shape_2d(sizes[i], 1, sizes[i], sizes[i])
                                               : shape_2d(7, 9, 8, 11);
        dsts[i] = b[order[i] % 2].data + to;
        srcs[i] = b[i % 2].data + from;
        params[i] = shape_as_nd(&s);
        EXPECT_OK(shape_add(plan, dsts[i], srcs[i], &s));
        model_copy(b[order[i] % 2].expected + to, before[i % 2] + from, &s);
    }

    const pc_options options = random_options(stream);
    note("form %d, %s and %s, flags %u", form, kind_name(kinds.from), kind_name(kinds.to),
         options.flags);
    if (form == 0) {
        EXPECT_OK(
            pc_memcpy_batch(dsts, srcs, sizes, SLOTS, PC_ALLOW_OVERLAP, &options, &last_error));
    } else if (form == 1) {
        EXPECT_OK(
            pc_memcpy_batchnd(dsts, srcs, params, SLOTS, PC_ALLOW_OVERLAP, &options, &last_error));
    } else if (form == 2) {
        EXPECT_OK(pc_plan_run(plan, &options, &last_error));
    } else {
        CUgraph graph = graph_new();
        graph_add(graph, plan, &options);
        pc_plan_clear(plan);
        graph_run_once(graph, stream);
        CU(cuGraphDestroy, graph);
    }
    wait_if_async(&options);
    pc_plan_destroy(plan);
    for (size_t i = 0; i < 2; i++) {
        EXPECT_BUFFER(&b[i]);
        buffer_free(&b[i]);
        free(before[i]);
    }
}

TEST(lists_and_plans_permute_slots_between_every_pair_of_kinds) {
    for (size_t round = scaled(8, 16); round > 0; round--) {
        for (size_t i = 0; i < DIRECTIONS; i++)
            check_permutation(directions[i], (int)(round % 4));
    }
}

TEST(a_byte_is_still_never_written_twice) {
    buffer b = buffer_new(DEVICE, 100);
    shape twice = shape_nd(4, 1, (uint64_t[]){3}, (int64_t[]){4}, (int64_t[]){3});
    twice.nd.flags |= PC_ALLOW_OVERLAP;
    EXPECT_STATUS(PC_ERR_OVERLAP, shape_copy(b.data, b.data + 1, &twice, NULL));

    /* The last copy writes what the first writes, or what the first leaves in place. */
    for (size_t first_src = 0; first_src <= 10; first_src += 10) {
        void *dsts[] = {b.data + 10, b.data + 20, b.data + 19};
        const void *srcs[] = {b.data + first_src, b.data + 10, b.data + 50};
        const size_t sizes[] = {10, 10, 1};
        EXPECT_STATUS(PC_ERR_OVERLAP,
                      pc_memcpy_batch(dsts, srcs, sizes, 3, PC_ALLOW_OVERLAP, NULL, &last_error));
        EXPECT(last_error.index == 2 && last_error.other_index == 0);
        pc_plan *plan = plan_new(PC_ALLOW_OVERLAP);
        for (size_t i = 0; i < 3; i++) {
            const shape s = shape_2d(sizes[i], 1, sizes[i], sizes[i]);
            EXPECT_OK(shape_add(plan, dsts[i], srcs[i], &s));
        }
        EXPECT_STATUS(PC_ERR_OVERLAP, pc_plan_run(plan, NULL, &last_error));
        EXPECT(last_error.index == 2 && last_error.other_index == 0);
        pc_plan_destroy(plan);
    }
    EXPECT_BUFFER(&b);
    buffer_free(&b);
}

TEST(in_a_plan_a_copys_own_flag_covers_that_copy_alone) {
    buffer b = buffer_new(DEVICE, 100);
    shape s = shape_2d(10, 1, 10, 10);
    s.p2.flags = PC_ALLOW_OVERLAP;
    pc_plan *plan = plan_new(0);
    EXPECT_OK(shape_add(plan, b.data + 1, b.data, &s));
    plan_run(plan, NULL);
    memmove(b.expected + 1, b.expected, 10);
    EXPECT_BUFFER(&b);
    EXPECT_OK(shape_add(plan, b.data + 50, b.data + 10, &s));
    EXPECT_STATUS(PC_ERR_OVERLAP, pc_plan_run(plan, NULL, &last_error));
    EXPECT_BUFFER(&b);
    pc_plan_destroy(plan);
    buffer_free(&b);
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_copies_within_each_kind_of_memory),
        cmocka_unit_test(a_cache_shifts_by_a_row_either_way),
        cmocka_unit_test(the_pitched_forms_take_the_flag_and_need_it),
        cmocka_unit_test(an_array_scrolls_within_itself),
        cmocka_unit_test(blocks_are_shuffled_within_a_cache),
        cmocka_unit_test(lists_and_plans_permute_slots_between_every_pair_of_kinds),
        cmocka_unit_test(a_byte_is_still_never_written_twice),
        cmocka_unit_test(in_a_plan_a_copys_own_flag_covers_that_copy_alone),
    };
    return RUN_TESTS(tests);
}
