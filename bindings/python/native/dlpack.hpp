// Reads and makes DLPack capsules.
#pragma once

#include "python.hpp"

namespace pitchcopy::python {

// The table that a producer offers as __dlpack_c_exchange_api__, in DLPack's major version 1.
struct ExchangeApi {
    uint32_t major, minor;
    void *previous, *allocate, *to_managed_tensor, *from_managed_tensor, *borrow_tensor;
    int (*current_stream)(int32_t device_type, int32_t device, void **stream);
};

constexpr int32_t device_cuda = 2;

// The fields of a DLPack capsule, as _native.pyi lists them. The capsule is not consumed, so it
// keeps the memory alive and frees it as its producer arranged.
Reference read_dlpack(PyObject *capsule);

// A capsule for a consumer, from a `DLPackExport` of _native.pyi. It holds `owner` until the
// consumer, on any thread, is done with the memory.
Reference make_dlpack(PyObject *owner, PyObject *fields, bool versioned);

} // namespace pitchcopy::python
