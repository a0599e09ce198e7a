// Reads and makes DLPack capsules.
#pragma once

#include "python.hpp"

namespace pitchcopy::python {

// The layouts of DLPack's major version 1.
struct Tensor {
    void *data;
    int32_t device_type, device;
    int32_t rank;
    uint8_t type_code, bits;
    uint16_t lanes;
    const int64_t *shape, *strides;
    uint64_t byte_offset;
};

struct ExchangeApi {
    uint32_t major, minor;
    void *previous, *allocate, *to_managed_tensor, *from_managed_tensor;
    // May be null. The tensor's shape and strides last until Python code next runs.
    int (*borrow_tensor)(void *object, Tensor *tensor);
    int (*current_stream)(int32_t device_type, int32_t device, void **stream);
};

constexpr int32_t device_cpu = 1, device_cuda = 2;
constexpr uint8_t type_complex = 5;

// The fields of a DLPack capsule, as _native.pyi lists them. The capsule is not consumed, so it
// keeps the memory alive and frees it as its producer arranged.
Reference read_dlpack(PyObject *capsule);

// A capsule for a consumer, from a `DLPackExport` of _native.pyi. It holds `owner` until the
// consumer, on any thread, is done with the memory.
Reference make_dlpack(PyObject *owner, PyObject *fields, bool versioned);

} // namespace pitchcopy::python
