// The library's devices and memory, for _devices.py and _memory.py. Signatures are in _native.pyi.
#pragma once

#include "python.hpp"

namespace pitchcopy::python {

Reference describe_backends();
Reference count_devices();
Reference describe_device(int32_t device);

// A capsule that frees the memory when it is dropped, the address, and the pitch.
Reference allocate(uint64_t row_bytes, uint64_t rows, bool pinned, int32_t device);

} // namespace pitchcopy::python
