// Numbers the devices of all back ends as one list, and maps a number to a back end and its own
// ordinal. It keeps no state; any thread may call it.
#pragma once

#include "dispatch/backend.hpp"

namespace pitchcopy {

struct Device {
    const Backend &backend;
    int32_t ordinal; // the back end's own
};

// At least 1: having none is a failure.
int32_t count_devices();

// Starts no driver beyond the one that has the device.
Device find_device(int32_t device);

} // namespace pitchcopy
