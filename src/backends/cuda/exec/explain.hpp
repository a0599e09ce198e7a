// The table's `explain`: a line for each route that a run would take.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy::cuda {

void explain(const pc_job &job, char *buffer, size_t capacity);

} // namespace pitchcopy::cuda
