/* What the process holds and spends. */
#ifndef TESTS_SUPPORT_USAGE_H
#define TESTS_SUPPORT_USAGE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct memory_usage {
    int64_t heap;     /* bytes that malloc has handed out */
    int64_t resident; /* bytes, now */
    int64_t device;   /* bytes, in the current context's device */
    int64_t pinned;   /* bytes; only the mock tells */
    int64_t handles;  /* streams, events, graphs and user objects; only the mock tells */
} memory_usage;

memory_usage memory_now(void);
/* Fails the test if memory has grown since `before` by more than bounded caches would. */
void expect_memory_flat(memory_usage before);

int64_t thread_count(void);
/* Of all threads together. */
int64_t cpu_microseconds(void);

/* A sanitizer keeps freed memory and runs threads of its own. */
bool under_sanitizer(void);

#ifdef __cplusplus
}
#endif

#endif
