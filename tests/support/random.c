#include "random.h"

#include "driver.h"

#include <stdlib.h>
#include <string.h>

static __thread uint64_t position;

/* SplitMix64's finaliser. */
static uint64_t mix(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9u;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebu;
    return value ^ (value >> 31);
}

void random_seed(uint64_t seed) {
    const char *extra = getenv("PITCHCOPY_TEST_SEED");
    position = mix(seed) + (extra ? strtoull(extra, NULL, 0) : 0);
}

uint64_t random_next(void) {
    return mix(position += 0x9e3779b97f4a7c15u);
}

uint64_t random_between(uint64_t low, uint64_t high) {
    return high <= low ? low : low + random_next() % (high - low + 1);
}

uint64_t random_magnitude(uint64_t low, uint64_t high) {
    if (high <= low)
        return low;
    const uint64_t from = low << random_between(0, 63 - __builtin_clzll(high / low));
    return random_between(from, from > high / 2 ? high : 2 * from - 1);
}

bool one_in(uint64_t n) {
    return random_next() % n == 0;
}

/* Sanitizers would spend most of a test's time here. */
__attribute__((no_sanitize("address", "thread", "undefined"))) void random_fill(void *bytes,
                                                                                size_t size) {
    uint64_t word = random_next() | 1;
    uint8_t *at = bytes;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        word ^= word << 13;
        word ^= word >> 7;
        word ^= word << 17;
        memcpy(at, &word, sizeof word);
    }
    word = random_next();
    memcpy(at, &word, size);
}

void random_shuffle(uint64_t *values, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const size_t other = random_between(0, i);
        const uint64_t value = values[i];
        values[i] = values[other];
        values[other] = value;
    }
}

size_t scaled(size_t for_mock, size_t for_gpu) {
    const char *scale = getenv("PITCHCOPY_TEST_SCALE");
    const double amount =
        (double)(on_mock() ? for_mock : for_gpu) * (scale ? strtod(scale, NULL) : 1);
    return amount < 1 ? 1 : (size_t)amount;
}
