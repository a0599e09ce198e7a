/* Exact-fit memory of every kind, each with a host copy of what it ought to hold. */
#ifndef TESTS_SUPPORT_BUFFER_H
#define TESTS_SUPPORT_BUFFER_H

#include "driver.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum memory_kind { DEVICE, PINNED, PAGEABLE, MANAGED, POOL, MEMORY_KINDS } memory_kind;
const char *kind_name(memory_kind kind);

typedef struct buffer {
    uint8_t *data;
    uint8_t *expected;
    size_t size;
    memory_kind kind;
    CUcontext context;
} buffer;

/* Random bytes, in the current context. Pageable buffers need no driver. */
buffer buffer_new(memory_kind kind, size_t size);
buffer buffer_in(CUcontext context, memory_kind kind, size_t size);
/* The same over memory that the caller owns; release it with buffer_forget. */
buffer buffer_over(void *data, memory_kind kind, size_t size);
void buffer_free(buffer *b);
void buffer_forget(buffer *b);

/* These wait for no stream, so they show what a copy has really finished. */
void buffer_store(const buffer *b); /* writes `expected` into the memory */
void buffer_scramble(const buffer *b);
void buffer_read(const buffer *b, void *bytes);
#define EXPECT_BUFFER(b) expect_buffer(b, __FILE__, __LINE__)
void expect_buffer(const buffer *b, const char *file, int line);

/* New bytes for a buffer, to arrive in stream order as earlier work would. Pageable memory cannot
 * be written so, and keeps its bytes. */
typedef struct refill {
    const buffer *target;
    buffer fresh;
} refill;
refill refill_new(const buffer *target);
void refill_queue(const refill *r, CUstream stream);
void refill_free(refill *r);

void device_write(void *address, const void *bytes, size_t size);
void device_read(void *bytes, const void *address, size_t size);

#ifdef __cplusplus
}
#endif

#endif
