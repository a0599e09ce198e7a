// Bytes that two processes share. A handle names the exporter's file through /proc, so both must
// run as one user, in one PID namespace. Call these with the mock's lock held.
#pragma once

#include "calls/driver_api.hpp"
#include "memory/pages.hpp"

#include <span>

namespace mock {

// Memory and events have handles of the same size.
using IpcBytes = std::span<char, CU_IPC_HANDLE_SIZE>;
enum class IpcKind : uint32_t { memory = 0x6d656d70, event = 0x746e7665 };

void export_storage(Storage &storage, IpcKind kind, IpcBytes handle);
// Refuses a handle from this same process, or one whose exporter has let go of it.
std::shared_ptr<Storage> import_storage(IpcKind kind, IpcBytes handle);

} // namespace mock
