#include "indexed_trial.h"

#include "expect.h"
#include "graph.h"
#include "model.h"
#include "plan.h"
#include "random.h"
#include "random_shape.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

static bool is_read_on_device(memory_kind values) {
    return values == DEVICE || values == POOL || values == MANAGED;
}

indexed_recipe plain_indexed_recipe(uint64_t bytes, size_t count, memory_kind memory,
                                    memory_kind values) {
    return (indexed_recipe){.block = shape_2d(bytes, 1, bytes, bytes),
                            .layers = 1,
                            .count = count,
                            .dst_limit = 8,
                            .src_limit = 8,
                            .to = memory,
                            .from = memory,
                            .dst_values = values,
                            .src_values = values,
                            .value_size = 8,
                            .counter = true};
}

indexed_recipe random_indexed_recipe(memory_kind from, memory_kind to, memory_kind values) {
    static const uint32_t negatives[] = {0, PC_INDEX_SKIP_NEGATIVE, PC_INDEX_WRAP_NEGATIVE,
                                         PC_INDEX_FROM_ONE,
                                         PC_INDEX_FROM_ONE | PC_INDEX_SKIP_NEGATIVE};
    const memory_kind others[] = {values, values, NO_VALUES, PAGEABLE, PINNED};
    const uint64_t flat_bytes = random_between(1, 24) << random_between(0, 4);
    indexed_recipe r = plain_indexed_recipe(flat_bytes, random_magnitude(1, 40), from, values);
    if (one_in(2))
        r.block = random_any_shape(random_magnitude(1, 256));
    r.layers = random_magnitude(1, 5);
    r.dst_limit = r.count + random_between(0, 9);
    r.src_limit = random_between(1, 50);
    r.to = to;
    *(one_in(2) ? &r.dst_values : &r.src_values) = RANDOM_PICK(others);
    if (r.src_values == NO_VALUES)
        r.src_limit += r.count;
    r.value_size = one_in(2) ? 4 : 8;
    r.flags = RANDOM_PICK(negatives);
    r.device_count = is_read_on_device(values) && one_in(3);
    r.counter = !one_in(3);
    r.odd_layout = one_in(2);
    return r;
}

/* Allocates a side, and turns the block's size and offset into those of a whole layer. */
static void allocate_layers(layer_set *set, const indexed_recipe *r, memory_kind kind,
                            pc_indices *indices, uint64_t *size, uint64_t *offset) {
    const uint64_t step =
        *size + (r->odd_layout ? random_between(0, 2) << random_between(0, 4) : 0);
    set->interleaved = r->odd_layout && one_in(2);
    set->layer_step = step;
    const uint64_t stride = set->interleaved ? step * r->layers : step;
    const uint64_t span = stride * (indices->limit ? indices->limit - 1 : 0);
    *size += span;
    indices->stride = (int64_t)stride;
    if (r->odd_layout && one_in(3)) {
        *offset += span;
        indices->stride = -indices->stride;
    }
    if (set->interleaved)
        set->allocations[0] = buffer_new(kind, *size + step * (r->layers - 1));
    for (size_t layer = 0; !set->interleaved && layer < r->layers; layer++)
        set->allocations[layer] = buffer_new(kind, *size);
}

static const buffer *allocation_of(const layer_set *set, size_t layer) {
    return &set->allocations[set->interleaved ? 0 : layer];
}

static size_t layer_start(const layer_set *set, size_t layer) {
    return set->interleaved ? layer * set->layer_step : 0;
}

static const layer_set *source_set(const indexed_trial *t) {
    return t->recipe.in_place ? &t->dst : &t->src;
}

static void make_values(buffer *values, pc_indices *indices, const indexed_recipe *r,
                        memory_kind kind) {
    if (kind == NO_VALUES)
        return;
    *values = buffer_new(kind, r->count * r->value_size);
    indices->values = values->data;
    indices->value_size = r->value_size;
}

indexed_trial *indexed_trial_new(indexed_recipe recipe) {
    indexed_trial *t = calloc(1, sizeof *t);
    EXPECT(t);
    const indexed_recipe *r = &t->recipe;
    t->recipe = recipe;
    t->block = shape_as_nd(&r->block);
    pc_indexed_params *p = &t->indices;
    *p = (pc_indexed_params){.struct_size = sizeof *p, .flags = r->flags, .count = r->count};
    p->dst.limit = r->dst_limit;
    p->src.limit = r->src_limit;
    allocate_layers(&t->dst, r, r->to, &p->dst, &t->block.dst_size, &t->block.dst_offset);
    if (r->in_place) {
        p->src = p->dst;
        t->block.src_size = t->block.dst_size;
        t->block.src_offset = t->block.dst_offset;
    } else {
        allocate_layers(&t->src, r, r->from, &p->src, &t->block.src_size, &t->block.src_offset);
    }
    for (size_t layer = 0; layer < r->layers; layer++) {
        const layer_set *src = source_set(t);
        t->dsts[layer] = allocation_of(&t->dst, layer)->data + layer_start(&t->dst, layer);
        t->srcs[layer] = allocation_of(src, layer)->data + layer_start(src, layer);
    }

    make_values(&t->dst_values, &p->dst, r, r->dst_values);
    make_values(&t->src_values, &p->src, r, r->src_values);
    if (r->device_count) {
        p->device_count_size = one_in(2) ? 4 : 8;
        t->device_count = buffer_new(DEVICE, p->device_count_size);
        p->device_count = t->device_count.data;
    }
    if (r->counter) {
        t->counter = buffer_new(one_in(2) ? DEVICE : PINNED, sizeof(uint64_t));
        p->rejected = (uint64_t *)(void *)t->counter.data;
    }
    indexed_draw(t);
    return t;
}

enum { TRIAL_BUFFERS = 2 * MOST_LAYERS + 4 };

/* One of all the trial's buffers, which may be unused. */
static const buffer *nth_buffer(const indexed_trial *t, size_t n) {
    const buffer *const rest[] = {&t->dst_values, &t->src_values, &t->device_count, &t->counter};
    if (n >= 2 * MOST_LAYERS)
        return rest[n - 2 * MOST_LAYERS];
    return &(n < MOST_LAYERS ? &t->dst : &t->src)->allocations[n % MOST_LAYERS];
}

void indexed_trial_free(indexed_trial *t) {
    for (size_t n = 0; n < TRIAL_BUFFERS; n++) {
        buffer each = *nth_buffer(t, n);
        if (each.data)
            buffer_free(&each);
    }
    free(t);
}

static void put_integer(const buffer *b, size_t size, size_t position, int64_t value) {
    const int32_t narrow = (int32_t)value;
    memcpy(b->expected + position * size, size == 4 ? (const void *)&narrow : &value, size);
}

static int64_t get_integer(const buffer *b, size_t size, size_t position) {
    int32_t narrow = 0;
    int64_t wide = 0;
    memcpy(size == 4 ? (void *)&narrow : &wide, b->expected + position * size, size);
    return size == 4 ? narrow : wide;
}

void indexed_set(const indexed_trial *t, const buffer *values, const int64_t *given) {
    for (size_t i = 0; i < t->recipe.count; i++)
        put_integer(values, t->recipe.value_size, i, given[i]);
    buffer_store(values);
}

/* Just past either end, or with low bits that look like a good index. */
static int64_t hostile_value(const indexed_recipe *r, uint64_t limit) {
    const int64_t past = (int64_t)limit + 1;
    const int64_t narrow[] = {past, -past, INT32_MAX, INT32_MIN, 1 << 30};
    const int64_t wide[] = {INT64_MAX, INT64_MIN, (INT64_C(1) << 32) + 1, -(INT64_C(1) << 32),
                            INT64_C(1) << 62};
    return r->value_size == 8 && one_in(2) ? RANDOM_PICK(wide) : RANDOM_PICK(narrow);
}

static int64_t value_for(const indexed_recipe *r, memory_kind kind, uint64_t block,
                         uint64_t limit) {
    const int64_t first = r->flags & PC_INDEX_FROM_ONE ? 1 : 0;
    if (is_read_on_device(kind) && one_in(8))
        return hostile_value(r, limit);
    if ((r->flags & PC_INDEX_SKIP_NEGATIVE) && one_in(6))
        return first - (int64_t)random_between(1, 3);
    if ((r->flags & PC_INDEX_WRAP_NEGATIVE) && one_in(3))
        return (int64_t)block - (int64_t)limit;
    return (int64_t)block + first;
}

void indexed_draw(indexed_trial *t) {
    const indexed_recipe *r = &t->recipe;
    uint64_t *order = calloc(r->dst_limit + r->count, sizeof *order);
    int64_t *dst = calloc(r->count, sizeof *dst), *src = calloc(r->count, sizeof *src);
    EXPECT(order && dst && src);
    for (uint64_t block = 0; block < r->dst_limit; block++)
        order[block] = block;
    random_shuffle(order, r->dst_limit);
    const bool may_repeat = is_read_on_device(r->dst_values) && r->src_values != NO_VALUES;
    for (size_t i = 0; i < r->count; i++) {
        const bool repeat = may_repeat && i > 0 && one_in(10);
        const uint64_t from = r->src_limit ? random_between(0, r->src_limit - 1) : 0;
        dst[i] = repeat ? dst[i - 1] : value_for(r, r->dst_values, order[i], r->dst_limit);
        src[i] = repeat ? src[i - 1] : value_for(r, r->src_values, from, r->src_limit);
    }
    if (t->dst_values.data)
        indexed_set(t, &t->dst_values, dst);
    if (t->src_values.data)
        indexed_set(t, &t->src_values, src);
    if (r->device_count) {
        const int64_t count =
            one_in(4) ? hostile_value(&(indexed_recipe){.value_size = t->indices.device_count_size},
                                      r->count)
                      : (int64_t)random_between(0, r->count);
        put_integer(&t->device_count, t->device_count.size, 0, count);
        buffer_store(&t->device_count);
    }
    free(order);
    free(dst);
    free(src);
}

pc_status indexed_copy(const indexed_trial *t, const pc_options *options) {
    return pc_memcpy_indexed(t->dsts, t->srcs, t->recipe.layers, &t->block, &t->indices, options,
                             &last_error);
}

pc_status indexed_add(const indexed_trial *t, pc_plan *plan) {
    return pc_plan_add_blocks(plan, t->dsts, t->srcs, t->recipe.layers, &t->block, &t->indices,
                              &last_error);
}

/* Counted from 0, and from the front; negative for padding and for what is out of range below. */
static __int128 block_named(const indexed_trial *t, const buffer *values, size_t i,
                            uint64_t limit) {
    if (!values->data)
        return i;
    const uint32_t flags = t->indices.flags;
    const __int128 value = (__int128)get_integer(values, t->recipe.value_size, i) -
                           (flags & PC_INDEX_FROM_ONE ? 1 : 0);
    return value < 0 && (flags & PC_INDEX_WRAP_NEGATIVE) ? value + limit : value;
}

/* Returns how many pairs were out of range. */
static uint64_t model_layer(const indexed_trial *t, size_t layer, int64_t count) {
    const pc_indexed_params *p = &t->indices;
    const shape block = {.form = FORM_ND, .nd = t->block};
    const buffer *source = allocation_of(source_set(t), layer);
    uint8_t *before = malloc(source->size);
    EXPECT(before);
    memcpy(before, source->expected, source->size);
    uint8_t *dst = allocation_of(&t->dst, layer)->expected + layer_start(&t->dst, layer);
    const uint8_t *src = before + layer_start(source_set(t), layer);
    uint64_t rejected = 0;
    for (int64_t i = 0; i < count && i < (int64_t)p->count; i++) {
        const __int128 to = block_named(t, &t->dst_values, (size_t)i, p->dst.limit);
        const __int128 from = block_named(t, &t->src_values, (size_t)i, p->src.limit);
        if ((to < 0 || from < 0) && (p->flags & PC_INDEX_SKIP_NEGATIVE))
            continue;
        if (to < 0 || from < 0 || to >= p->dst.limit || from >= p->src.limit) {
            rejected++;
            continue;
        }
        shape moved = block;
        moved.nd.dst_offset += (uint64_t)((int64_t)to * p->dst.stride);
        moved.nd.src_offset += (uint64_t)((int64_t)from * p->src.stride);
        model_copy(dst, src, &moved);
    }
    free(before);
    return rejected;
}

void expect_indexed(const indexed_trial *t, bool copied, const char *file, int line) {
    const int64_t count =
        t->recipe.device_count ? get_integer(&t->device_count, t->device_count.size, 0) : INT64_MAX;
    uint64_t rejected = 0;
    for (size_t layer = 0; copied && layer < t->recipe.layers; layer++)
        rejected = model_layer(t, layer, count);
    if (t->counter.data)
        put_integer(&t->counter, 8, 0,
                    (int64_t)((uint64_t)get_integer(&t->counter, 8, 0) + rejected));
    for (size_t n = 0; n < TRIAL_BUFFERS; n++) {
        if (nth_buffer(t, n)->data)
            expect_buffer(nth_buffer(t, n), file, line);
    }
}

void expect_indexed_refused(const indexed_trial *t, pc_status status, const char *part, int line) {
    note("the refusal expected at line %d", line);
    pc_plan *plan = plan_new(0);
    EXPECT_STATUS(status, indexed_add(t, plan));
    EXPECT_MESSAGE(part);
    plan_run(plan, NULL);
    pc_plan_destroy(plan);
    EXPECT_STATUS(status, indexed_copy(t, NULL));
    EXPECT_MESSAGE(part);
    EXPECT_INDEXED_UNTOUCHED(t);
}

/* Indices in host memory were read once, so only those on the device may change for a later run. */
static void draw_device_parts(indexed_trial *t) {
    const indexed_recipe *r = &t->recipe;
    if ((is_read_on_device(r->dst_values) || r->dst_values == NO_VALUES) &&
        (is_read_on_device(r->src_values) || r->src_values == NO_VALUES))
        indexed_draw(t);
}

static CUgraph capture_indexed(const indexed_trial *t, CUstream stream, pc_options options) {
    options.flags |= PC_FLAG_ASYNC;
    options.stream = (pc_stream)stream;
    capture_begin(stream);
    EXPECT_OK(indexed_copy(t, &options));
    return capture_end(stream);
}

void check_indexed(indexed_recipe recipe, CUstream stream) {
    enum { AT_ONCE, PLANNED, CAPTURED, AS_NODE };
    static const char *const ways[] = {"at once", "planned", "captured", "as a node"};
    indexed_trial *t = indexed_trial_new(recipe);
    pc_options options = random_options(stream);
    if ((options.flags & PC_FLAG_ASYNC) && one_in(3))
        options.flags |= PC_FLAG_DEFERRED;
    /* Only a kernel or the host can follow device indices in a graph; the copy engine cannot. */
    const bool read_on_device = is_read_on_device(recipe.dst_values) ||
                                is_read_on_device(recipe.src_values) || recipe.device_count;
    const bool has_kernels = kernels_expected() && !(options.flags & PC_FLAG_NO_KERNELS);
    const bool on_host = recipe.from != DEVICE && recipe.to != DEVICE;
    /* Blocks that may overlap go through scratch memory on the device. */
    const bool uses_device = !on_host || recipe.in_place;
    const bool recordable = !read_on_device || has_kernels || !uses_device;
    const uint64_t way = random_between(AT_ONCE, recordable ? AS_NODE : PLANNED);
    note("%s: %zu pairs in %zu layers, %s to %s, values in kinds %d to %d of %u bytes, index flags "
         "%u, device count %d, flags %u, max_blocks %u: %s",
         ways[way], recipe.count, recipe.layers, kind_name(recipe.from), kind_name(recipe.to),
         recipe.src_values, recipe.dst_values, recipe.value_size, recipe.flags, recipe.device_count,
         options.flags, options.max_blocks, shape_text(&recipe.block));
    if (recipe.in_place)
        t->block.flags |= PC_ALLOW_OVERLAP;

    pc_plan *plan = plan_new(0);
    CUgraph graph = way == CAPTURED ? capture_indexed(t, stream, options) : graph_new();
    if (way == PLANNED || way == AS_NODE)
        EXPECT_OK(indexed_add(t, plan));
    if (way == AS_NODE) {
        graph_add(graph, plan, &options);
        pc_plan_clear(plan);
    }
    EXPECT_INDEXED_UNTOUCHED(t);
    CUgraphExec exec = graph_instantiate(graph);
    for (int run = 0; run < 2; run++) {
        if (way == AT_ONCE) {
            indexed_draw(t);
            EXPECT_OK(indexed_copy(t, &options));
            wait_if_async(&options);
        } else {
            draw_device_parts(t);
            if (way == PLANNED)
                plan_run(plan, &options);
            else
                graph_launch(exec, stream);
        }
        EXPECT_INDEXED_COPIED(t);
    }
    CU(cuGraphExecDestroy, exec);
    CU(cuGraphDestroy, graph);
    pc_plan_destroy(plan);
    indexed_trial_free(t);
}
