/* Indexed copies whose indices are in host memory: results, and refusals that write nothing. */
#include "support/support.h"

#include "support/indexed_trial.h"

static CUstream stream;

static indexed_trial *plain_trial(size_t layers) {
    indexed_recipe recipe = plain_indexed_recipe(48, 4, DEVICE, PAGEABLE);
    recipe.layers = layers;
    return indexed_trial_new(recipe);
}

TEST(random_copies_between_every_pair_of_kinds) {
    for (size_t round = scaled(20, 30); round > 0; round--)
        for (size_t i = 0; i < DIRECTIONS; i++)
            check_indexed(random_indexed_recipe(directions[i].from, directions[i].to,
                                                one_in(2) ? PAGEABLE : PINNED),
                          stream);
}

TEST(eighty_layers_and_thousands_of_blocks) {
    indexed_recipe recipe = plain_indexed_recipe(64, 6, PINNED, PAGEABLE);
    recipe.to = DEVICE;
    recipe.layers = MOST_LAYERS;
    check_indexed(recipe, stream);
    recipe.layers = 2;
    recipe.count = recipe.dst_limit = recipe.src_limit = 3000;
    check_indexed(recipe, stream);
}

TEST(nothing_to_copy_needs_no_memory) {
    indexed_trial *t = plain_trial(2);
    pc_indexed_params none = t->indices;
    none.count = 0;
    void *const nowhere[2] = {NULL, NULL};
    EXPECT_OK(pc_memcpy_indexed(nowhere, t->srcs, 2, &t->block, &none, NULL, &last_error));
    EXPECT_OK(pc_memcpy_indexed(NULL, NULL, 0, &t->block, &t->indices, NULL, &last_error));

    t->indices.flags = PC_INDEX_SKIP_NEGATIVE;
    indexed_set(t, &t->dst_values, (int64_t[]){-1, INT64_MIN, -1, 99});
    indexed_set(t, &t->src_values, (int64_t[]){0, 1, 99, -7});
    EXPECT_OK(indexed_copy(t, NULL));
    t->indices.dst.limit = 0;
    EXPECT_OK(pc_memcpy_indexed(nowhere, t->srcs, 2, &t->block, &t->indices, NULL, &last_error));
    EXPECT_INDEXED_UNTOUCHED(t);
    indexed_trial_free(t);
}

TEST(an_index_out_of_range_is_named_by_its_position) {
    static const struct {
        uint32_t flags;
        int64_t value;
    } cases[] = {{0, 8},
                 {0, -1},
                 {0, INT64_MIN},
                 {0, INT64_MAX},
                 {0, INT64_C(1) << 32},
                 {PC_INDEX_WRAP_NEGATIVE, -9},
                 {PC_INDEX_WRAP_NEGATIVE, INT64_MIN},
                 {PC_INDEX_SKIP_NEGATIVE, 8},
                 {PC_INDEX_FROM_ONE, 0},
                 {PC_INDEX_FROM_ONE, 9},
                 {PC_INDEX_FROM_ONE, INT64_MIN}};
    indexed_trial *t = plain_trial(3);
    for (size_t i = 0; i < 2 * COUNT(cases); i++) {
        const bool in_dst = i % 2;
        t->indices.flags = cases[i / 2].flags;
        indexed_set(t, in_dst ? &t->src_values : &t->dst_values, (int64_t[]){1, 2, 3, 4});
        indexed_set(t, in_dst ? &t->dst_values : &t->src_values,
                    (int64_t[]){1, 2, cases[i / 2].value, 4});
        EXPECT_INDEXED_REFUSED(t, PC_ERR_OUT_OF_BOUNDS,
                               in_dst ? "indices.dst.values[2] is" : "indices.src.values[2] is");
        EXPECT(last_error.index == 2);
    }
    t->indices.flags = 0;
    t->indices.dst.values = NULL;
    t->indices.dst.limit = 3;
    EXPECT_INDEXED_REFUSED(t, PC_ERR_OUT_OF_BOUNDS, "indices.dst has no values");
    EXPECT(last_error.index == 3);
    indexed_trial_free(t);
}

TEST(a_destination_that_repeats_is_refused_with_both_positions) {
    /* A few blocks are told apart by a bitmap, and many by a hash table. */
    for (uint64_t limit = 8; limit < 100000; limit *= 1000) {
        indexed_recipe recipe = plain_indexed_recipe(4, 4, DEVICE, PAGEABLE);
        recipe.dst_limit = limit;
        recipe.flags = PC_INDEX_WRAP_NEGATIVE;
        indexed_trial *t = indexed_trial_new(recipe);
        indexed_set(t, &t->dst_values, (int64_t[]){0, (int64_t)limit - 1, 3, -1});
        EXPECT_INDEXED_REFUSED(t, PC_ERR_OVERLAP, "written twice");
        EXPECT(last_error.index == 3 && last_error.other_index == 1);
        t->block.flags |= PC_ALLOW_OVERLAP;
        EXPECT_INDEXED_REFUSED(t, PC_ERR_OVERLAP, "written twice");
        indexed_trial_free(t);
    }
}

TEST(blocks_move_within_a_cache_unless_one_is_both_read_and_written) {
    for (int round = 0; round < 8; round++) {
        indexed_recipe recipe = plain_indexed_recipe(48, 3, DEVICE, PAGEABLE);
        recipe.layers = 4;
        recipe.in_place = true;
        recipe.odd_layout = round > 0;
        indexed_trial *t = indexed_trial_new(recipe);
        /* The last pair leaves its block as it is. */
        indexed_set(t, &t->dst_values, (int64_t[]){1, 5, 7});
        indexed_set(t, &t->src_values, (int64_t[]){0, 7, 7});
        EXPECT_OK(indexed_copy(t, NULL));
        EXPECT_INDEXED_COPIED(t);
        indexed_set(t, &t->src_values, (int64_t[]){0, 2, 1});
        EXPECT_INDEXED_REFUSED(t, PC_ERR_OVERLAP,
                               "pair 2 of the indices reads a byte that pair 0 writes");
        EXPECT(last_error.index == 2 && last_error.other_index == 0);

        /* Each layer reads its neighbour. */
        indexed_set(t, &t->src_values, (int64_t[]){0, 2, 7});
        for (size_t layer = 0; layer < recipe.layers; layer++)
            t->srcs[layer] = t->dsts[(layer + 1) % recipe.layers];
        EXPECT_INDEXED_REFUSED(t, PC_ERR_OVERLAP,
                               "pair 2 of the indices reads a byte that pair 2 writes");
        indexed_trial_free(t);
    }
}

TEST(every_block_of_every_buffer_is_checked_whatever_the_indices) {
    indexed_trial *t = plain_trial(3);
    indexed_set(t, &t->dst_values, (int64_t[]){0, 1, 2, 3});
    indexed_set(t, &t->src_values, (int64_t[]){0, 1, 2, 3});
    EXPECT_INDEXED_REFUSED_WITH(t, indices.dst.limit, 9, PC_ERR_OUT_OF_BOUNDS, "dst_size 384");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.src.stride, -48, PC_ERR_OUT_OF_BOUNDS,
                                "below the source");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.src.stride, INT64_MAX, PC_ERR_INVALID_VALUE,
                                "overflows");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.dst.stride, INT64_MIN, PC_ERR_INVALID_VALUE,
                                "overflows");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.dst.stride, 47, PC_ERR_OVERLAP,
                                "blocks overlap each other");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.dst.stride, 0, PC_ERR_OVERLAP,
                                "blocks overlap each other");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.src.stride, 0, PC_ERR_INVALID_VALUE,
                                "PC_ALLOW_BROADCAST");
    EXPECT_INDEXED_REFUSED_WITH(t, dsts[2], NULL, PC_ERR_INVALID_VALUE, "dsts[2]");
    EXPECT_INDEXED_REFUSED_WITH(t, dsts[2], t->dsts[0], PC_ERR_OVERLAP, "dsts[2] overlaps dsts[0]");
    EXPECT_INDEXED_REFUSED_WITH(t, srcs[1], (const char *)t->srcs[1] + 1, PC_ERR_OUT_OF_BOUNDS,
                                "srcs[1]: src: the source ends 1 bytes past its device allocation");
    EXPECT_INDEXED_REFUSED_WITH(t, block.src_memory, PC_MEMORY_HOST, PC_ERR_INVALID_VALUE,
                                "srcs[0]");
    indexed_trial_free(t);
}

TEST(bad_fields_and_limits_are_named) {
    indexed_trial *t = plain_trial(1);
    uint64_t pageable_counter = 0;
    EXPECT_INDEXED_REFUSED_WITH(t, indices.struct_size, 8, PC_ERR_INVALID_VALUE,
                                "indices.struct_size");
    EXPECT_INDEXED_REFUSED_WITH(t, block.struct_size, 8, PC_ERR_INVALID_VALUE, "block.struct_size");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.flags, 1u << 31, PC_ERR_NOT_SUPPORTED, "0x80000000");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.reserved, 1, PC_ERR_NOT_SUPPORTED, "reserved");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.flags, PC_INDEX_WRAP_NEGATIVE | PC_INDEX_SKIP_NEGATIVE,
                                PC_ERR_INVALID_VALUE, "PC_INDEX_SKIP_NEGATIVE");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.flags, PC_INDEX_WRAP_NEGATIVE | PC_INDEX_FROM_ONE,
                                PC_ERR_INVALID_VALUE, "PC_INDEX_FROM_ONE");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.src.value_size, 2, PC_ERR_INVALID_VALUE,
                                "src.value_size 2");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.dst.memory, PC_MEMORY_ARRAY, PC_ERR_INVALID_VALUE,
                                "dst.memory");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.dst.memory, PC_MEMORY_DEVICE, PC_ERR_INVALID_VALUE,
                                "pageable");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.src.limit, UINT64_MAX, PC_ERR_INVALID_VALUE,
                                "src.limit");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.rejected, &pageable_counter, PC_ERR_INVALID_VALUE,
                                "rejected");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.count, GIB + 1, PC_ERR_NOT_SUPPORTED, "past the limit");
    EXPECT_INDEXED_REFUSED_WITH(t, block.extent[0], 0, PC_ERR_INVALID_VALUE, "PC_ALLOW_EMPTY");
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, pc_memcpy_indexed(t->dsts, t->srcs, 64 * KIB + 1, &t->block,
                                                          &t->indices, NULL, &last_error));
    EXPECT_MESSAGE("2^16");
    EXPECT_STATUS(PC_ERR_INVALID_VALUE,
                  pc_memcpy_indexed(NULL, t->srcs, 1, &t->block, &t->indices, NULL, &last_error));
    EXPECT_MESSAGE("dsts is NULL");
    indexed_trial_free(t);
}

TEST(queued_work_keeps_no_list_of_the_callers) {
    EXPECT_OK(pc_prepare(0, &last_error));
    indexed_recipe recipe = plain_indexed_recipe(32, 700, DEVICE, PINNED);
    recipe.dst_limit = 700;
    recipe.layers = 3;
    indexed_trial *t = indexed_trial_new(recipe);
    indexed_trial *arguments = malloc(sizeof *arguments);
    EXPECT(arguments);
    *arguments = *t;
    const pc_options options = async_on(stream);
    /* The engine would need a call for each block, and a stream queues only so many. */
    gate *g = kernels_expected() ? gate_shut(stream) : NULL;
    EXPECT_OK(indexed_copy(arguments, &options));
    explicit_bzero(arguments, sizeof *arguments);
    free(arguments);
    memset(t->dst_values.data, 0x7f, t->dst_values.size);
    memset(t->src_values.data, 0x7f, t->src_values.size);
    if (g)
        gate_finish(g);
    CU(cuStreamSynchronize, stream);
    buffer_store(&t->dst_values);
    buffer_store(&t->src_values);
    EXPECT_INDEXED_COPIED(t);
    indexed_trial_free(t);
}

TEST(a_plan_numbers_each_pair_and_compares_only_the_blocks_named) {
    indexed_trial *t = plain_trial(2);
    pc_plan *plan = plan_new(0);
    indexed_set(t, &t->dst_values, (int64_t[]){0, 2, 4, 6});
    EXPECT_OK(indexed_add(t, plan));
    plan_run(plan, NULL);
    EXPECT_INDEXED_COPIED(t);
    indexed_set(t, &t->dst_values, (int64_t[]){1, 3, 5, 3});
    EXPECT_STATUS(PC_ERR_OVERLAP, indexed_add(t, plan));
    EXPECT(last_error.index == 7 && last_error.other_index == 5);
    indexed_set(t, &t->dst_values, (int64_t[]){1, 3, 5, 7});
    EXPECT_OK(indexed_add(t, plan));
    plan_run(plan, NULL);
    EXPECT_INDEXED_COPIED(t);

    const shape one_byte = shape_2d(1, 1, 1, 1);
    EXPECT_OK(shape_add(plan, (char *)t->dsts[1] + 3 * 48, t->srcs[0], &one_byte));
    EXPECT_STATUS(PC_ERR_OVERLAP, pc_plan_run(plan, NULL, &last_error));
    EXPECT(last_error.index == 8 && last_error.other_index == 4);
    pc_plan_destroy(plan);
    indexed_trial_free(t);
}

TEST(a_plan_refuses_a_layer_that_has_been_freed) {
    indexed_trial *t = plain_trial(3);
    pc_plan *plan = plan_new(0);
    EXPECT_OK(indexed_add(t, plan));
    buffer_free(&t->src.allocations[2]);
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_plan_run(plan, NULL, &last_error));
    EXPECT_MESSAGE("freed");
    EXPECT_INDEXED_UNTOUCHED(t);
    pc_plan_destroy(plan);
    indexed_trial_free(t);
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_copies_between_every_pair_of_kinds),
        cmocka_unit_test(eighty_layers_and_thousands_of_blocks),
        cmocka_unit_test(nothing_to_copy_needs_no_memory),
        cmocka_unit_test(an_index_out_of_range_is_named_by_its_position),
        cmocka_unit_test(a_destination_that_repeats_is_refused_with_both_positions),
        cmocka_unit_test(blocks_move_within_a_cache_unless_one_is_both_read_and_written),
        cmocka_unit_test(every_block_of_every_buffer_is_checked_whatever_the_indices),
        cmocka_unit_test(bad_fields_and_limits_are_named),
        cmocka_unit_test(queued_work_keeps_no_list_of_the_callers),
        cmocka_unit_test(a_plan_numbers_each_pair_and_compares_only_the_blocks_named),
        cmocka_unit_test(a_plan_refuses_a_layer_that_has_been_freed),
    };
    return RUN_TESTS(tests);
}
