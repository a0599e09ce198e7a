#pragma once

#include <pitchcopy/backend.h>

namespace pitchcopy::hip {

// All zeros for memory that HIP does not know. The runtime must be live.
pc_place place_of(uint64_t address);

void locate(uint64_t address, pc_memory declared, pc_location *location);

inline uint64_t texel_bytes(const pc_place &array) {
    return array.words[0];
}

} // namespace pitchcopy::hip
