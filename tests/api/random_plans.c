/* Seeded random plans equal a plain loop: run, run again, captured, and as a graph's node. */
#include "support/support.h"

static CUstream stream;

#define ON_DEVICE (KIND(DEVICE) | KIND(POOL))
#define REACHABLE (ON_DEVICE | KIND(PINNED) | KIND(MANAGED))

static void run_directly(const batch *b, pc_plan *plan, const pc_options *options) {
    batch_scramble(b);
    plan_run(plan, options);
    expect_batch_copied(b);
}

static void run_recorded(const batch *b, pc_plan *plan, pc_options options) {
    CUgraph graph = NULL;
    if (one_in(2)) {
        options.flags |= PC_FLAG_ASYNC;
        options.stream = (pc_stream)stream;
        capture_begin(stream);
        EXPECT_OK(pc_plan_run(plan, &options, &last_error));
        graph = capture_end(stream);
    } else {
        graph = graph_new();
        graph_add(graph, plan, &options);
    }
    pc_plan_clear(plan);
    batch_scramble(b);
    expect_batch_untouched(b);
    graph_run_once(graph, stream);
    expect_batch_copied(b);
    CU(cuGraphDestroy, graph);
}

static void try_recipe(batch_recipe recipe, bool may_record) {
    batch *b = batch_new(recipe);
    pc_plan *plan = plan_new(one_in(4) ? PC_PLAN_DISJOINT : 0);
    batch_add(b, plan);
    pc_options options;
    for (int run = 0; run < 2; run++) {
        options = random_options(stream);
        note("%zu shapes of up to %zu bytes, indexed up to %zu times, kinds %#x to %#x, flags %u, "
             "max_blocks %u, run %d: %s",
             recipe.shapes, (size_t)recipe.most_bytes, recipe.most_indexed, recipe.from, recipe.to,
             options.flags, options.max_blocks, run, plan_text(plan, &options));
        run_directly(b, plan, &options);
    }
    if (may_record)
        run_recorded(b, plan, options);
    pc_plan_destroy(plan);
    batch_free(b);
}

TEST(a_few_copies_between_every_pair_of_kinds) {
    for (size_t round = scaled(6, 6); round > 0; round--)
        for (memory_kind from = DEVICE; from < MEMORY_KINDS; from++)
            for (memory_kind to = DEVICE; to < MEMORY_KINDS; to++)
                try_recipe((batch_recipe){random_between(1, 8), 2 * KIB, round % 2 * 4, KIND(from),
                                          KIND(to)},
                           true);
}

TEST(every_count_around_what_fits_in_a_launch) {
    for (size_t shapes = 1; shapes <= 40; shapes++)
        try_recipe((batch_recipe){shapes, KIB, 0, ON_DEVICE, ON_DEVICE}, shapes % 3 == 0);
}

TEST(hundreds_of_shapes) {
    for (size_t round = scaled(3, 15); round > 0; round--)
        try_recipe((batch_recipe){random_between(100, 400), 256, 0, REACHABLE, ON_DEVICE}, true);
}

TEST(indexed_copies) {
    for (size_t round = scaled(80, 150); round > 0; round--)
        try_recipe((batch_recipe){random_between(1, 3), 512, 1000, ON_DEVICE | KIND(PINNED),
                                  ON_DEVICE | KIND(PINNED)},
                   false);
    for (size_t round = scaled(6, 30); round > 0; round--)
        try_recipe((batch_recipe){random_between(1, 40), 64, 100, ON_DEVICE, ON_DEVICE}, true);
}

TEST(all_kinds_in_one_plan) {
    for (size_t round = scaled(30, 60); round > 0; round--)
        try_recipe((batch_recipe){random_between(2, 50), KIB, 4, ALL_KINDS, ALL_KINDS}, true);
}

TEST(large_copies_beside_tiny_ones) {
    for (size_t round = scaled(2, 10); round > 0; round--)
        try_recipe((batch_recipe){20, 64 * KIB + scaled(64 * KIB, 256 * KIB), 0, ON_DEVICE,
                                  ON_DEVICE | KIND(PINNED)},
                   false);
}

TEST(pageable_copies_that_share_staging) {
    for (size_t round = scaled(2, 8); round > 0; round--) {
        const size_t indexed = round % 2 * 8;
        try_recipe((batch_recipe){40, 64 * KIB, indexed, KIND(PAGEABLE), ON_DEVICE}, false);
        try_recipe((batch_recipe){40, 64 * KIB, indexed, ON_DEVICE, KIND(PAGEABLE)}, false);
    }
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_copies_between_every_pair_of_kinds),
        cmocka_unit_test(every_count_around_what_fits_in_a_launch),
        cmocka_unit_test(hundreds_of_shapes),
        cmocka_unit_test(indexed_copies),
        cmocka_unit_test(all_kinds_in_one_plan),
        cmocka_unit_test(large_copies_beside_tiny_ones),
        cmocka_unit_test(pageable_copies_that_share_staging),
    };
    return RUN_TESTS(tests);
}
