// Keeps the arrays of queued copies alive. It owns them and their events until the stream has
// passed.
#pragma once

#include "python.hpp"

#include "driver.hpp"

namespace pitchcopy::python {

void keep_until(Event event, pc_stream stream, Reference arrays);
// Drops the arrays of the copies that are done, without waiting.
void release_finished();
// Waits for every copy, and drops all arrays.
void release_all();

} // namespace pitchcopy::python
