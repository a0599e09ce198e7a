// Turns a fuzzer's bytes into choices. Zeros, and an input that has run out, make the plain choice.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdio>
#include <cstdlib>

// libFuzzer keeps the input that led here.
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (std::fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition),   \
                    std::abort()))

namespace fuzz {

class Input {
public:
    Input(const uint8_t *data, size_t size) : provider_(data, size) {}

    bool more() { return provider_.remaining_bytes() > 0; }
    uint64_t up_to(uint64_t most) { return provider_.ConsumeIntegralInRange<uint64_t>(0, most); }
    bool one_in(uint64_t chances) { return up_to(chances - 1) == chances - 1; }

    // Near a power of two or its negation, where arithmetic breaks; or anything at all.
    uint64_t edgy() {
        if (one_in(8))
            return up_to(UINT64_MAX);
        const uint64_t power = one_in(2) ? uint64_t{1} << up_to(63) : 0;
        const uint64_t near = power + up_to(4) - 2;
        return one_in(4) ? 0 - near : near;
    }

private:
    FuzzedDataProvider provider_;
};

} // namespace fuzz
