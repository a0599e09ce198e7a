// The named workloads.
#pragma once

#include "harness/workload.hpp"

namespace pitchcopy::bench {

// Reduced workloads keep their names and character, and are small enough for the mock.
enum class Scale { full, reduced };

std::vector<Workload> named_shapes(Scale scale);
std::vector<Workload> named_views(Scale scale);
std::vector<Workload> named_batches(Scale scale);

} // namespace pitchcopy::bench
