// The contexts behind the runtime's devices. It uses whichever is current, and otherwise the
// primary context of the thread's device, which it retains for good. Any thread may call.
#pragma once

#include "headers.hpp"

namespace mock::runtime {

// Initialises the driver, the first time.
void need_driver();
// Makes sure that a context is current, and returns its device.
int need_context();
CUcontext current_context();

int checked_device(int device);
// Starts it, if it is not active.
CUcontext primary_context(int device);

} // namespace mock::runtime
