#include "batch.h"

#include "expect.h"
#include "model.h"
#include "plan.h"
#include "random.h"
#include "random_shape.h"

#include <stdlib.h>

typedef struct entry {
    shape shape;
    memory_kind from, to;
    size_t src_at, dst_at;
    size_t count; /* of offsets; 0 if the entry is not indexed */
    uint64_t *src_offsets, *dst_offsets;
} entry;

struct batch {
    buffer src[MEMORY_KINDS], dst[MEMORY_KINDS]; /* unused ones have size 0 */
    size_t count;
    entry entries[];
};

static memory_kind pick_kind(unsigned kinds) {
    for (;;) {
        const memory_kind kind = (memory_kind)random_between(0, MEMORY_KINDS - 1);
        if (kinds & KIND(kind))
            return kind;
    }
}

static size_t round_up(size_t value, size_t unit) {
    return (value + unit - 1) / unit * unit;
}

/* Offsets decide how wide a word an indexed copy may use, so they come at every alignment. */
static void make_indexed(entry *e, size_t count) {
    static const size_t units[] = {1, 2, 4, 8, 16, 16, 16};
    const size_t unit = RANDOM_PICK(units);
    e->shape = (shape){.form = FORM_ND, .nd = shape_as_nd(&e->shape)};
    e->count = count;
    e->src_offsets = calloc(count, sizeof *e->src_offsets);
    e->dst_offsets = calloc(count, sizeof *e->dst_offsets);
    EXPECT(e->src_offsets && e->dst_offsets);
    const size_t slot = round_up(e->shape.nd.dst_size, unit);
    uint64_t farthest = 0;
    for (size_t i = 0; i < count; i++) {
        e->dst_offsets[i] = i * slot;
        e->src_offsets[i] = unit * random_between(0, 4096);
        farthest = e->src_offsets[i] > farthest ? e->src_offsets[i] : farthest;
    }
    random_shuffle(e->dst_offsets, count);
    e->shape.nd.src_size += farthest;
    e->shape.nd.dst_size += (count - 1) * slot;
}

static void place(batch *b, entry *e) {
    const size_t unit = one_in(4) ? 1 : 16;
    buffer *src = &b->src[e->from], *dst = &b->dst[e->to];
    e->src_at = round_up(random_between(0, src->size), unit);
    e->dst_at = round_up(dst->size, unit);
    const size_t src_end = e->src_at + shape_src_size(&e->shape);
    src->size = src_end > src->size ? src_end : src->size;
    dst->size = e->dst_at + shape_dst_size(&e->shape);
}

batch *batch_new(batch_recipe recipe) {
    batch *b = calloc(1, sizeof *b + recipe.shapes * sizeof b->entries[0]);
    EXPECT(b);
    b->count = recipe.shapes;
    for (entry *e = b->entries; e < b->entries + b->count; e++) {
        e->shape = random_any_shape(random_magnitude(1, recipe.most_bytes));
        e->from = pick_kind(recipe.from);
        e->to = pick_kind(recipe.to);
        if (recipe.most_indexed && (e == b->entries || one_in(2)))
            make_indexed(e, random_magnitude(1, recipe.most_indexed));
        place(b, e);
    }
    for (memory_kind kind = DEVICE; kind < MEMORY_KINDS; kind++) {
        if (b->src[kind].size)
            b->src[kind] = buffer_new(kind, b->src[kind].size);
        if (b->dst[kind].size)
            b->dst[kind] = buffer_new(kind, b->dst[kind].size);
    }
    return b;
}

static void for_each_used(const buffer *buffers, void (*visit)(const buffer *)) {
    for (const buffer *each = buffers; each < buffers + MEMORY_KINDS; each++)
        if (each->size)
            visit(each);
}

static void free_buffer(const buffer *b) {
    buffer owned = *b;
    buffer_free(&owned);
}

void batch_free(batch *b) {
    for_each_used(b->src, free_buffer);
    for_each_used(b->dst, free_buffer);
    for (size_t i = 0; i < b->count; i++) {
        free(b->entries[i].src_offsets);
        free(b->entries[i].dst_offsets);
    }
    free(b);
}

void batch_add(const batch *b, pc_plan *plan) {
    for (const entry *e = b->entries; e < b->entries + b->count; e++) {
        uint8_t *dst = b->dst[e->to].data + e->dst_at;
        const uint8_t *src = b->src[e->from].data + e->src_at;
        if (e->count)
            EXPECT_OK(pc_plan_add_indexed(plan, dst, src, &e->shape.nd, e->dst_offsets,
                                          e->src_offsets, e->count, &last_error));
        else
            EXPECT_OK(shape_add(plan, dst, src, &e->shape));
    }
}

pc_plan *batch_plan(const batch *b) {
    pc_plan *plan = plan_new(0);
    batch_add(b, plan);
    return plan;
}

void batch_scramble(const batch *b) {
    for_each_used(b->src, buffer_scramble);
}

static void expect_as_modelled(const buffer *b) {
    EXPECT_BUFFER(b);
}

void expect_batch_untouched(const batch *b) {
    for_each_used(b->dst, expect_as_modelled);
}

void expect_batch_copied(const batch *b) {
    for (const entry *e = b->entries; e < b->entries + b->count; e++) {
        uint8_t *dst = b->dst[e->to].expected + e->dst_at;
        const uint8_t *src = b->src[e->from].expected + e->src_at;
        if (e->count == 0)
            model_copy(dst, src, &e->shape);
        for (size_t i = 0; i < e->count; i++)
            model_copy(dst + e->dst_offsets[i], src + e->src_offsets[i], &e->shape);
    }
    for_each_used(b->dst, expect_as_modelled);
    for_each_used(b->src, expect_as_modelled);
}
