// Seeded random pitched shapes.
#pragma once

#include "harness/workload.hpp"

namespace pitchcopy::bench {

// Rows and totals are log-uniform. Gaps shrink, and then the total, to fit the span.
struct ShapeRanges {
    uint64_t min_row = 1, max_row = 64 * KiB;
    uint64_t min_bytes = 4 * KiB, max_bytes = 256 * MiB;
    uint64_t max_span = 768 * MiB;
};

// Throws if no shape fits them.
void check_ranges(const ShapeRanges &ranges);

// Depends on nothing but its arguments, so that one shape of a sweep can be run again alone.
Shape random_shape(uint64_t seed, uint64_t index, const ShapeRanges &ranges);

} // namespace pitchcopy::bench
