// The benchmark's speed targets, which are set for an H100 or H200.
#pragma once

#include "suites/suite.hpp"

namespace pitchcopy::bench {

// A line for each target that the rows bear on, then the cost of host threads. Paced runs
// and those back to back have different targets.
std::string summary(const std::vector<Row> &rows, bool paced);

} // namespace pitchcopy::bench
