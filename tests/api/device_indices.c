/* Indexed copies whose indices or count are read on the device, in stream order. */
#include "support/support.h"

#include "support/indexed_trial.h"

static CUstream stream;

TEST(random_copies_between_every_pair_of_kinds) {
    static const memory_kind values[] = {DEVICE, DEVICE, DEVICE, POOL, MANAGED};
    for (size_t round = scaled(20, 30); round > 0; round--)
        for (size_t i = 0; i < DIRECTIONS; i++)
            check_indexed(
                random_indexed_recipe(directions[i].from, directions[i].to, RANDOM_PICK(values)),
                stream);
}

TEST(random_copies_that_one_kernel_can_make) {
    for (size_t round = scaled(150, 300); round > 0; round--) {
        const bool upload = one_in(2);
        const memory_kind other = one_in(2) ? PINNED : DEVICE;
        check_indexed(
            random_indexed_recipe(upload ? other : DEVICE, upload ? DEVICE : other, DEVICE),
            stream);
    }
}

TEST(a_count_on_the_device_beside_indices_on_the_host_or_none) {
    for (size_t round = scaled(20, 40); round > 0; round--) {
        indexed_recipe recipe = random_indexed_recipe(DEVICE, DEVICE, PAGEABLE);
        recipe.device_count = true;
        if (one_in(3)) {
            recipe.dst_values = recipe.src_values = NO_VALUES;
            recipe.src_limit = recipe.count;
        }
        check_indexed(recipe, stream);
    }
}

TEST(many_layers_many_blocks_and_large_blocks) {
    static const struct {
        uint64_t bytes;
        size_t layers, count;
    } sizes[] = {{64, MOST_LAYERS, 6}, {96, 1, 5000}, {100 * KIB + 1, 2, 3}, {256 * KIB, 1, 3}};
    for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
        indexed_recipe recipe =
            plain_indexed_recipe(sizes[i / 2].bytes, sizes[i / 2].count, DEVICE, DEVICE);
        recipe.from = i % 2 ? PINNED : DEVICE;
        recipe.layers = sizes[i / 2].layers;
        recipe.dst_limit = recipe.src_limit = recipe.count;
        check_indexed(recipe, stream);
    }
}

TEST(hostile_indices_touch_nothing_and_are_counted_once) {
    static const int64_t hostile[] = {8,         -9,        INT64_MAX,        INT64_MIN,
                                      INT32_MAX, INT32_MIN, INT64_C(1) << 32, INT64_C(1) << 61};
    static const int64_t good[] = {0, 1, 2, 3, 4, 5, 6, 7};
    indexed_recipe recipe = plain_indexed_recipe(64, COUNT(hostile), DEVICE, DEVICE);
    recipe.layers = 3;
    indexed_trial *t = indexed_trial_new(recipe);
    for (int way = 0; way < 6; way++) {
        t->indices.flags = way < 3 ? 0 : PC_INDEX_WRAP_NEGATIVE;
        indexed_set(t, &t->dst_values, way % 3 != 0 ? hostile : good);
        indexed_set(t, &t->src_values, way % 3 != 1 ? hostile : good);
        memset(t->counter.expected, 0, t->counter.size);
        buffer_store(&t->counter);
        EXPECT_OK(indexed_copy(t, NULL));
        memcpy(t->counter.expected, &(uint64_t){COUNT(hostile)}, t->counter.size);
        EXPECT_INDEXED_UNTOUCHED(t);
    }
    indexed_trial_free(t);
}

TEST(a_side_with_no_blocks_rejects_every_pair) {
    for (int empty_dst = 0; empty_dst < 2; empty_dst++) {
        indexed_trial *t = indexed_trial_new(plain_indexed_recipe(64, 5, DEVICE, DEVICE));
        (empty_dst ? &t->indices.dst : &t->indices.src)->limit = 0;
        t->dsts[0] = NULL;
        t->srcs[0] = NULL;
        EXPECT_OK(indexed_copy(t, NULL));
        EXPECT_INDEXED_COPIED(t);
        indexed_trial_free(t);
    }
}

TEST(each_byte_of_a_repeated_destination_comes_from_one_of_its_sources) {
    enum { BYTES = 1000 };
    for (size_t i = 0; i < DIRECTIONS; i++) {
        indexed_recipe recipe = plain_indexed_recipe(BYTES, 3, directions[i].from, DEVICE);
        recipe.to = directions[i].to;
        indexed_trial *t = indexed_trial_new(recipe);
        indexed_set(t, &t->dst_values, (int64_t[]){2, 2, 2});
        indexed_set(t, &t->src_values, (int64_t[]){0, 1, 2});
        EXPECT_OK(indexed_copy(t, NULL));
        const buffer *dst = &t->dst.allocations[0];
        const uint8_t *src = t->src.allocations[0].expected;
        uint8_t now[8 * BYTES];
        buffer_read(dst, now);
        for (size_t at = 0; at < BYTES; at++) {
            const uint8_t byte = dst->expected[2 * BYTES + at] = now[2 * BYTES + at];
            EXPECT(byte == src[at] || byte == src[BYTES + at] || byte == src[2 * BYTES + at]);
        }
        EXPECT_INDEXED_UNTOUCHED(t);
        indexed_trial_free(t);
    }
}

TEST(the_call_only_queues_and_the_indices_are_read_when_the_stream_arrives) {
    skip_unless(kernels_expected(), "without kernels the call waits for the indices");
    EXPECT_OK(pc_prepare(0, &last_error));
    for (memory_kind from = DEVICE; from <= PINNED; from++) {
        indexed_recipe recipe = plain_indexed_recipe(256, 8, DEVICE, DEVICE);
        recipe.from = from;
        recipe.layers = MOST_LAYERS;
        recipe.dst_values = PAGEABLE;
        indexed_trial *t = indexed_trial_new(recipe);
        refill later = refill_new(&t->src_values);
        indexed_set(t, &later.fresh, (int64_t[]){7, 7, 0, 99, 3, 2, 1, 4});
        indexed_trial *arguments = malloc(sizeof *arguments);
        EXPECT(arguments);
        *arguments = *t;

        const pc_options options = async_on(stream);
        gate *g = gate_shut(stream);
        refill_queue(&later, stream);
        EXPECT_OK(indexed_copy(arguments, &options));
        EXPECT(!gate_is_open(g));
        explicit_bzero(arguments, sizeof *arguments);
        free(arguments);
        memset(t->dst_values.data, 0x7f, t->dst_values.size);
        gate_finish(g);
        buffer_store(&t->dst_values);
        EXPECT_INDEXED_COPIED(t);
        refill_free(&later);
        indexed_trial_free(t);
    }
}

TEST(without_kernels_a_capture_is_refused_and_goes_on) {
    indexed_trial *t = indexed_trial_new(plain_indexed_recipe(64, 4, DEVICE, DEVICE));
    pc_options options = async_on(stream);
    options.flags |= PC_FLAG_NO_KERNELS;
    capture_begin(stream);
    EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, indexed_copy(t, &options));
    CUgraph graph = capture_end(stream);
    graph_run_once(graph, stream);
    EXPECT_INDEXED_UNTOUCHED(t);
    CU(cuGraphDestroy, graph);
    indexed_trial_free(t);
}

TEST(blocks_that_lie_past_32_bits) {
    enum { BYTES = 96, BLOCKS = 3 };
    const uint64_t stride = 2 * GIB + 4096;
    CUdeviceptr vast = 0;
    skip_unless(driver.cuMemAlloc(&vast, 2 * stride + BYTES) == CUDA_SUCCESS,
                "the device cannot spare 4 GiB");
    for (int way = 0; way < 4; way++) {
        indexed_recipe recipe =
            plain_indexed_recipe(BYTES, BLOCKS, DEVICE, way / 2 ? DEVICE : PINNED);
        recipe.value_size = way % 2 ? 4 : 8;
        indexed_trial *t = indexed_trial_new(recipe);
        indexed_set(t, &t->dst_values, (int64_t[]){2, 0, 1});
        indexed_set(t, &t->src_values, (int64_t[]){5, 6, 7});
        indexed_trial far = *t;
        far.dsts[0] = (void *)vast;
        far.block.dst_size = PC_SIZE_UNKNOWN;
        far.indices.dst.stride = (int64_t)stride;
        far.indices.dst.limit = BLOCKS;
        EXPECT_OK(indexed_copy(&far, NULL));
        uint8_t last[BYTES];
        device_read(last, (void *)(vast + 2 * stride), BYTES);
        EXPECT_BYTES(last, t->src.allocations[0].expected + 5 * BYTES, BYTES);

        /* Gathering them back completes the trial's own copy. */
        indexed_trial back = *t;
        back.srcs[0] = far.dsts[0];
        back.block.src_size = PC_SIZE_UNKNOWN;
        back.indices.src = far.indices.dst;
        EXPECT_OK(indexed_copy(&back, NULL));
        EXPECT_INDEXED_COPIED(t);
        indexed_trial_free(t);
    }
    CU(cuMemFree, vast);
}

TEST(what_the_device_reads_is_checked_in_the_call) {
    indexed_recipe recipe = plain_indexed_recipe(64, 4, DEVICE, DEVICE);
    recipe.layers = 2;
    recipe.device_count = true;
    indexed_trial *t = indexed_trial_new(recipe);
    const uint8_t *values = t->src_values.data;
    uint8_t *last_written = (uint8_t *)t->dsts[1] + 7 * 64;
    const int64_t on_host = 1;
    const pc_status invalid = PC_ERR_INVALID_VALUE, overlap = PC_ERR_OVERLAP;
    EXPECT_INDEXED_REFUSED_WITH(t, indices.src.values, values + 4, invalid, "not a multiple");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.src.values, values + 8, PC_ERR_OUT_OF_BOUNDS,
                                "indices.src.values: the list of indices ends 8 bytes past");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.src.memory, PC_MEMORY_HOST, invalid, "is device memory");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.device_count, &on_host, invalid, "device_count");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.device_count, values + 1, invalid, "not a multiple");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.device_count_size, 0, invalid, "device_count_size");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.dst.values, last_written, overlap,
                                "indices.dst.values overlaps the blocks of dsts[1]");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.device_count, last_written, overlap, "dsts[1]");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.rejected, (void *)last_written, overlap, "dsts[1]");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.rejected, (void *)t->srcs[0], overlap, "srcs[0]");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.rejected, (void *)values, overlap, "indices.src.values");
    EXPECT_INDEXED_REFUSED_WITH(t, srcs[0], t->dsts[1], overlap, "PC_ALLOW_OVERLAP");

    /* Host indices are held to the host's rules, whatever lies beside them. */
    const int64_t too_high[] = {0, 1, 8, 2}, repeated[] = {0, 1, 2, 1};
    EXPECT_INDEXED_REFUSED_WITH(t, indices.src.values, too_high, PC_ERR_OUT_OF_BOUNDS, "[2] is 8");
    EXPECT_INDEXED_REFUSED_WITH(t, indices.dst.values, repeated, overlap, "[3] repeats [1]");
    indexed_trial_free(t);
}

TEST(a_promise_lets_blocks_move_within_a_cache) {
    indexed_recipe recipe = plain_indexed_recipe(64, 3, DEVICE, DEVICE);
    recipe.in_place = true;
    recipe.layers = 3;
    recipe.flags = PC_INDEX_DISJOINT;
    indexed_trial *t = indexed_trial_new(recipe);
    indexed_set(t, &t->dst_values, (int64_t[]){1, 3, 5});
    indexed_set(t, &t->src_values, (int64_t[]){0, 0, 6});
    EXPECT_OK(indexed_copy(t, NULL));
    EXPECT_INDEXED_COPIED(t);
    indexed_trial_free(t);
}

TEST(a_plan_keeps_other_copies_clear_of_every_block_and_of_the_indices) {
    indexed_trial *t = indexed_trial_new(plain_indexed_recipe(64, 4, DEVICE, DEVICE));
    buffer other = buffer_new(DEVICE, 1);
    const shape one_byte = shape_2d(1, 1, 1, 1);
    void *const forbidden[] = {(char *)t->dsts[0] + 511, t->src_values.data, t->counter.data};
    for (size_t i = 0; i < 2 * COUNT(forbidden); i++) {
        pc_plan *plan = plan_new(i % 2 ? PC_ALLOW_OVERLAP : 0);
        EXPECT_OK(indexed_add(t, plan));
        EXPECT_OK(shape_add(plan, forbidden[i / 2], other.data, &one_byte));
        EXPECT_STATUS(PC_ERR_OVERLAP, pc_plan_run(plan, NULL, &last_error));
        EXPECT(last_error.index == 4 && last_error.other_index == 0);
        pc_plan_destroy(plan);
    }
    EXPECT_INDEXED_UNTOUCHED(t);
    buffer_free(&other);
    indexed_trial_free(t);
}

TEST(a_plan_runs_indexed_copies_beside_others_and_they_may_share_a_counter) {
    indexed_trial *first = indexed_trial_new(plain_indexed_recipe(64, 4, DEVICE, DEVICE));
    indexed_recipe recipe = plain_indexed_recipe(20, 4, PINNED, DEVICE);
    recipe.to = DEVICE;
    recipe.counter = false;
    indexed_trial *second = indexed_trial_new(recipe);
    second->indices.rejected = first->indices.rejected;
    indexed_set(second, &second->dst_values, (int64_t[]){0, 1, 8, 9});
    indexed_set(second, &second->src_values, (int64_t[]){0, 1, 2, 3});
    trial between = trial_new(shape_2d(10, 10, 16, 12), DEVICE, DEVICE);
    pc_plan *plan = plan_new(0);
    EXPECT_OK(indexed_add(first, plan));
    trial_add(&between, plan);
    EXPECT_OK(indexed_add(second, plan));
    memset(first->counter.expected, 0, first->counter.size);
    buffer_store(&first->counter);
    plan_run(plan, NULL);
    memcpy(first->counter.expected, &(uint64_t){2}, first->counter.size);
    EXPECT_INDEXED_COPIED(first);
    EXPECT_INDEXED_COPIED(second);
    EXPECT_COPIED(&between);

    buffer_free(&second->src_values);
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, pc_plan_run(plan, NULL, &last_error));
    EXPECT_MESSAGE("copy 5: the list of indices");
    pc_plan_destroy(plan);
    trial_free(&between);
    indexed_trial_free(first);
    indexed_trial_free(second);
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_copies_between_every_pair_of_kinds),
        cmocka_unit_test(random_copies_that_one_kernel_can_make),
        cmocka_unit_test(a_count_on_the_device_beside_indices_on_the_host_or_none),
        cmocka_unit_test(many_layers_many_blocks_and_large_blocks),
        cmocka_unit_test(hostile_indices_touch_nothing_and_are_counted_once),
        cmocka_unit_test(a_side_with_no_blocks_rejects_every_pair),
        cmocka_unit_test(each_byte_of_a_repeated_destination_comes_from_one_of_its_sources),
        cmocka_unit_test(the_call_only_queues_and_the_indices_are_read_when_the_stream_arrives),
        cmocka_unit_test(without_kernels_a_capture_is_refused_and_goes_on),
        cmocka_unit_test(blocks_that_lie_past_32_bits),
        cmocka_unit_test(what_the_device_reads_is_checked_in_the_call),
        cmocka_unit_test(a_promise_lets_blocks_move_within_a_cache),
        cmocka_unit_test(a_plan_keeps_other_copies_clear_of_every_block_and_of_the_indices),
        cmocka_unit_test(a_plan_runs_indexed_copies_beside_others_and_they_may_share_a_counter),
    };
    return RUN_TESTS(tests);
}
