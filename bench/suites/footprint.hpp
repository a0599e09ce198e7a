// How much memory the library takes for a copy.
#pragma once

#include "suites/suite.hpp"

namespace pitchcopy::bench {

// Starts from a trimmed library, and samples resident and device memory while the job runs once.
// Returns the most that each grew.
Footprint extra_memory(const Job &job);

} // namespace pitchcopy::bench
