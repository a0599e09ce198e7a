/* Many random copies that may share a plan, checked against the model. */
#ifndef TESTS_SUPPORT_BATCH_H
#define TESTS_SUPPORT_BATCH_H

#include "buffer.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KIND(kind) (1u << (kind))
#define ALL_KINDS (KIND(MEMORY_KINDS) - 1)

typedef struct batch_recipe {
    size_t shapes;
    uint64_t most_bytes; /* of one copy */
    size_t most_indexed; /* 0: none is indexed; else half the shapes are, up to so many times */
    unsigned from, to;   /* sets of KIND() */
} batch_recipe;

typedef struct batch batch;

/* The copies share one exact-fit buffer for each side and kind. Sources overlap at will. */
batch *batch_new(batch_recipe recipe);
void batch_free(batch *b);
void batch_add(const batch *b, pc_plan *plan);
pc_plan *batch_plan(const batch *b);
/* Gives the sources new bytes. */
void batch_scramble(const batch *b);

/* Every destination holds the model's result, and every source is as it was. */
void expect_batch_copied(const batch *b);
/* No destination has changed since the last check. */
void expect_batch_untouched(const batch *b);

#ifdef __cplusplus
}
#endif

#endif
