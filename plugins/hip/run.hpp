#pragma once

#include <pitchcopy/backend.h>

#include "runtime.hpp"

namespace pitchcopy::hip {

void run(const pc_job &job, const pc_services &library);
void explain(const pc_job &job, char *text, size_t capacity);

// 1 is CUDA's name for the legacy stream, which HIP 5 knows only as 0.
inline hipStream_t stream_of(pc_stream stream) {
    return reinterpret_cast<hipStream_t>(stream == 1 ? 0 : stream);
}

} // namespace pitchcopy::hip
