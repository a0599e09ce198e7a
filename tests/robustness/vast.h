/* Buffers too large for a host copy of what they ought to hold. Their bytes follow from their
 * offsets, so that many threads can write and check them, a piece at a time. */
#ifndef TESTS_ROBUSTNESS_VAST_H
#define TESTS_ROBUSTNESS_VAST_H

#include "support/support.h"

typedef struct vast {
    uint8_t *data;
    size_t size;
    memory_kind kind;
} vast;

/* Byte x of destination row y comes from x * src_step + y * src_pitch, counted from where that puts
 * the lowest at the source's start. */
typedef struct rows {
    uint64_t width, height, dst_pitch;
    int64_t src_step, src_pitch;
} rows;
shape rows_shape(rows r);

/* Skips the program if the memory cannot be had. */
vast vast_new(memory_kind kind, size_t size);
void vast_make_source(const vast *v);
void vast_make_blank(const vast *v);
/* The rows hold a source's bytes, and all the rest is blank. */
void expect_vast_copied(const vast *dst, rows r);

#endif
