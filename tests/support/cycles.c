#include "cycles.h"

#include "expect.h"
#include "gate.h"
#include "plan.h"
#include "usage.h"

#include <stdlib.h>
#include <string.h>

enum { ROUND = 32, PAGE = 16, GATED_ROUNDS = 3, ROUNDS_A_CHECK = 64 };

typedef struct cycler {
    cycle_recipe recipe;
    CUstream stream;
    pc_plan *plan;
    buffer src, dst;
    uint64_t *src_offsets, *dst_offsets;
} cycler;

static void pick_offsets(const cycler *c, size_t round, size_t slot) {
    const size_t pages = c->recipe.pages;
    for (size_t page = 0; page < pages; page++) {
        c->src_offsets[page] = (page * 2 + round + slot) % (2 * pages) * PAGE;
        c->dst_offsets[page] = (slot * pages + page) * PAGE;
    }
}

static void fill_plan(cycler *c) {
    pc_memcpynd_params page = {.struct_size = sizeof page,
                               .element_size = PAGE,
                               .src_size = c->src.size,
                               .dst_size = c->dst.size};
    if (!c->plan)
        c->plan = plan_new(0);
    pc_plan_clear(c->plan);
    if (c->recipe.indexed)
        EXPECT_OK(pc_plan_add_indexed(c->plan, c->dst.data, c->src.data, &page, c->dst_offsets,
                                      c->src_offsets, c->recipe.pages, &last_error));
    for (size_t i = 0; !c->recipe.indexed && i < c->recipe.pages; i++) {
        page.src_offset = c->src_offsets[i];
        page.dst_offset = c->dst_offsets[i];
        EXPECT_OK(pc_plan_addnd(c->plan, c->dst.data, c->src.data, &page, &last_error));
    }
}

static void queue_round(cycler *c, size_t round) {
    for (size_t slot = 0; slot < ROUND; slot++) {
        pick_offsets(c, round, slot);
        fill_plan(c);
        c->recipe.submit(&c->plan, c->stream, c->recipe.argument);
    }
}

static void expect_round(const cycler *c, size_t round) {
    for (size_t slot = 0; slot < ROUND; slot++) {
        pick_offsets(c, round, slot);
        for (size_t i = 0; i < c->recipe.pages; i++)
            memcpy(c->dst.expected + c->dst_offsets[i], c->src.expected + c->src_offsets[i], PAGE);
    }
    EXPECT_BUFFER(&c->dst);
}

void run_cycles(cycle_recipe recipe, size_t cycles) {
    EXPECT_OK(pc_prepare(0, &last_error));
    cycler c = {.recipe = recipe,
                .stream = stream_new(),
                .src = buffer_new(DEVICE, 2 * recipe.pages * PAGE),
                .dst = buffer_new(DEVICE, ROUND * recipe.pages * PAGE),
                .src_offsets = calloc(recipe.pages, sizeof(uint64_t)),
                .dst_offsets = calloc(recipe.pages, sizeof(uint64_t))};
    EXPECT(c.src_offsets && c.dst_offsets);

    for (size_t round = 0; round < GATED_ROUNDS; round++) {
        note("round %zu, behind a gate", round);
        gate *g = gate_shut(c.stream);
        if (recipe.driver_waits)
            gate_open_soon(g);
        queue_round(&c, round);
        gate_finish(g);
        expect_round(&c, round);
    }

    note("%zu cycles of %zu pages", cycles, recipe.pages);
    const memory_usage before = memory_now();
    for (size_t round = cycles / ROUND + 1; round-- > 0;) {
        queue_round(&c, round);
        CU(cuStreamSynchronize, c.stream);
        if (round % ROUNDS_A_CHECK == 0)
            expect_round(&c, round);
    }
    expect_memory_flat(before);

    pc_plan_destroy(c.plan);
    free(c.src_offsets);
    free(c.dst_offsets);
    buffer_free(&c.src);
    buffer_free(&c.dst);
    CU(cuStreamDestroy, c.stream);
}
