// Keeps the arrays of queued copies alive. Every function needs the GIL.
#pragma once

#include "python.hpp"

#include "driver.hpp"

namespace pitchcopy::python {

void keep_until(Event event, pc_stream stream, Reference arrays);
void release_finished();
void release_all();

} // namespace pitchcopy::python
