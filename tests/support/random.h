/* Seeded random numbers, and how much work a test does. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each thread has its own sequence. PITCHCOPY_TEST_SEED is added to `seed`. */
void random_seed(uint64_t seed);
uint64_t random_next(void);
/* Both ends included. */
uint64_t random_between(uint64_t low, uint64_t high);
/* As above, with each power of two about as likely as the next. `low` is at least 1. */
uint64_t random_magnitude(uint64_t low, uint64_t high);
bool one_in(uint64_t n);
void random_fill(void *bytes, size_t size);
void random_shuffle(uint64_t *values, size_t count);

#define RANDOM_PICK(array) ((array)[random_between(0, sizeof(array) / sizeof((array)[0]) - 1)])

/* One of the two amounts, times PITCHCOPY_TEST_SCALE (such as 0.05 or 20); at least 1. */
size_t scaled(size_t for_mock, size_t for_gpu);

#ifdef __cplusplus
}
#endif

#endif
