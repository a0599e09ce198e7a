// The mock driver's dealings with the runtimes above it.
#pragma once

namespace mock {

// NVIDIA's runtime asks for the driver's private tables, and then fails with a code that explains
// nothing. This says, once, which file holds that runtime and what to do. Call it without the lock.
void explain_export_tables();

} // namespace mock
