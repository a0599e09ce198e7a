// What the tests of pitchcopy.hpp share.
#pragma once

#include <pitchcopy.hpp>

#include <numeric>
#include <vector>

// Last, since CMocka defines macros with common names.
#include "support/driver.h"
#include "support/process.h"

namespace pc = pitchcopy;

inline std::vector<int> counting(std::size_t count) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

template <class Body>
pc::Error error_of(Body body) {
    try {
        body();
    } catch (const pc::Error &error) {
        return error;
    }
    return {PC_OK, "nothing was thrown"};
}

#define EXPECT_THROWS(expected, ...)                                                               \
    assert_int_equal(error_of([&] { __VA_ARGS__; }).status(), expected)
