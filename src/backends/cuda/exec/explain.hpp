// The table's `explain`: a line for each step of the schedule that a run would follow. It gets
// the kernels, tables and ring as a run would, and copies nothing. Any thread may call it.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy::cuda {

void explain(const pc_job &job, char *buffer, size_t capacity);

} // namespace pitchcopy::cuda
