// Which block an index names. Compiled for the host and for the kernels alike, so that both apply
// the same rules. Pure arithmetic.
#pragma once

#include <pitchcopy.h>

namespace pitchcopy {

inline constexpr int64_t padding_index = -1; // the pair is skipped
inline constexpr int64_t bad_index = -2;     // out of range

// The block that a value names, or one of the two above. `limit` is below 2^63.
constexpr int64_t block_of(int64_t value, uint64_t limit, uint32_t flags) {
    const int64_t first = (flags & PC_INDEX_FROM_ONE) != 0 ? 1 : 0;
    if (value >= first)
        return static_cast<uint64_t>(value - first) < limit ? value - first : bad_index;
    if ((flags & PC_INDEX_SKIP_NEGATIVE) != 0)
        return padding_index;
    const int64_t wrapped = value + static_cast<int64_t>(limit);
    return (flags & PC_INDEX_WRAP_NEGATIVE) != 0 && wrapped >= 0 ? wrapped : bad_index;
}

} // namespace pitchcopy
