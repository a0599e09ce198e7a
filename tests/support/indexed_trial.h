/* One indexed copy between buffers of its own, checked against a plain loop. */
#ifndef TESTS_SUPPORT_INDEXED_TRIAL_H
#define TESTS_SUPPORT_INDEXED_TRIAL_H

#include "buffer.h"
#include "shape.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_LAYERS = 80 };

/* The memory of one side: an allocation for each layer, or one that interleaves them. */
typedef struct layer_set {
    buffer allocations[MOST_LAYERS];
    bool interleaved;
    size_t layer_step; /* bytes from one layer's pointer to the next, if interleaved */
} layer_set;

/* Where a list of indices lies; or that it is NULL, and stands for 0, 1, 2, ... */
#define NO_VALUES MEMORY_KINDS

typedef struct indexed_recipe {
    shape block;
    size_t layers, count;
    uint64_t dst_limit, src_limit;
    memory_kind to, from;
    memory_kind dst_values, src_values;
    uint32_t value_size, flags; /* PC_INDEX_ */
    bool device_count, counter;
    bool odd_layout; /* random gaps, interleaved layers, and blocks that descend */
    bool in_place;   /* the sources are the destinations; the block's sides must be alike */
} indexed_recipe;

typedef struct indexed_trial {
    indexed_recipe recipe;
    layer_set dst, src;
    void *dsts[MOST_LAYERS];
    const void *srcs[MOST_LAYERS];
    pc_memcpynd_params block;
    pc_indexed_params indices;
    buffer dst_values, src_values, device_count, counter;
} indexed_trial;

/* `count` flat blocks of `bytes` among 8, by 64-bit indices on both sides, with a counter. */
indexed_recipe plain_indexed_recipe(uint64_t bytes, size_t count, memory_kind memory,
                                    memory_kind values);
/* Any layout, flags and width. Its indices lie in `values`, though one side's may not. */
indexed_recipe random_indexed_recipe(memory_kind from, memory_kind to, memory_kind values);

/* Its indices are drawn already. */
indexed_trial *indexed_trial_new(indexed_recipe recipe);
void indexed_trial_free(indexed_trial *t);

/* New indices that the call accepts. On the device some are out of range, or repeat a whole pair.
 */
void indexed_draw(indexed_trial *t);
/* Replaces a side's `count` values; `values` is &t->dst_values or &t->src_values. */
void indexed_set(const indexed_trial *t, const buffer *values, const int64_t *given);

pc_status indexed_copy(const indexed_trial *t, const pc_options *options);
pc_status indexed_add(const indexed_trial *t, pc_plan *plan);

/* Every buffer, and the counter, holds what a plain loop over the present indices gives. */
#define EXPECT_INDEXED_COPIED(t) expect_indexed(t, true, __FILE__, __LINE__)
#define EXPECT_INDEXED_UNTOUCHED(t) expect_indexed(t, false, __FILE__, __LINE__)
void expect_indexed(const indexed_trial *t, bool copied, const char *file, int line);

/* The call is refused, by a plan and then by itself, and nothing is written. */
#define EXPECT_INDEXED_REFUSED(t, status, part) expect_indexed_refused(t, status, part, __LINE__)
void expect_indexed_refused(const indexed_trial *t, pc_status status, const char *part, int line);

/* The same, with one field changed. */
#define EXPECT_INDEXED_REFUSED_WITH(t, field, value, status, part)                                 \
    do {                                                                                           \
        indexed_trial changed = *(t);                                                              \
        changed.field = value;                                                                     \
        EXPECT_INDEXED_REFUSED(&changed, status, part);                                            \
    } while (0)

/* Copies in one of the ways there are, chosen at random: at once, by a plan, captured, or as a
 * graph's node. Device indices are drawn anew before each run. */
void check_indexed(indexed_recipe recipe, CUstream stream);

#ifdef __cplusplus
}
#endif

#endif
