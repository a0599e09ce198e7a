// The shape of a HIP array, from its handle. Any thread may call it.
#pragma once

#include <cstdint>
#include <optional>

namespace pitchcopy::hip {

struct ArrayShape {
    uint64_t texel_bytes;
    uint64_t width, height, depth; // 0 for a dimension that it lacks
    uint64_t identity;             // 0 if the runtime shows none
};

// Nothing if `handle` is no array.
std::optional<ArrayShape> shape_of_array(uint64_t handle);

} // namespace pitchcopy::hip
