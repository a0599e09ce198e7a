// Where memory lies, and who may touch it: a device, or the host.
#pragma once

#include "calls/driver_api.hpp"
#include "calls/settings.hpp"

#include <array>

namespace mock {

// A device's ordinal, or this. The mock's host is one NUMA node.
using Location = int;
constexpr Location the_host = max_devices;

// The values of CUmemLocationType, since Toolkits before 12.2 lack the host's.
constexpr int device_type = 1, host_type = 2, host_numa_type = 3;

Location checked_location(const CUmemLocation &location);

// The values of CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, and of CUmemAccess_flags.
enum Access : unsigned { no_access = 0, read_only = 1, read_write = 3 };

// What each location may do with memory that belongs to no context.
using Grants = std::array<Access, max_devices + 1>;
// `home` is where that memory lies. Changes nothing if it refuses.
void grant(Grants &grants, Location home, const CUmemAccessDesc *list, size_t count);

} // namespace mock
