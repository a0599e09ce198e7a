// Saturating arithmetic on a caller's figures: a result too large for 64 bits becomes the largest
// value instead of wrapping, so a later range check refuses it. Pure functions.
#pragma once

#include <algorithm>
#include <cstdint>

namespace pitchcopy {

// Holds any sum or difference of a few 64-bit figures.
using Wide = __int128;

inline uint64_t saturated_sum(uint64_t left, uint64_t right) {
    uint64_t sum = 0;
    return __builtin_add_overflow(left, right, &sum) ? UINT64_MAX : sum;
}

inline uint64_t saturated_product(uint64_t left, uint64_t right) {
    uint64_t product = 0;
    return __builtin_mul_overflow(left, right, &product) ? UINT64_MAX : product;
}

inline int64_t saturated_offset(Wide offset) {
    return static_cast<int64_t>(std::clamp<Wide>(offset, INT64_MIN, INT64_MAX));
}

inline bool fits_63_bits(uint64_t figure) {
    return figure <= uint64_t{INT64_MAX};
}

} // namespace pitchcopy
