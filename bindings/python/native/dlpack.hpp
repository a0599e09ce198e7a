#pragma once

#include "python.hpp"

namespace pitchcopy::python {

// The fields of a DLPack capsule, as _native.pyi lists them. The capsule is not consumed, so it
// keeps the memory alive and frees it as its producer arranged.
Reference read_dlpack(PyObject *capsule);

} // namespace pitchcopy::python
