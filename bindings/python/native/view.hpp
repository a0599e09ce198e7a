#pragma once

#include "python.hpp"

#include <pitchcopy.h>

#include <optional>

namespace pitchcopy::python {

// A `View` of _views.py, which explains the fields. Its objects are borrowed.
struct View {
    explicit View(PyObject *tuple);

    void *base() const { return reinterpret_cast<void *>(pointer); }
    uint64_t address() const { return pointer + offset; }
    uint64_t extent(Py_ssize_t axis) const;
    // In bytes.
    int64_t stride(Py_ssize_t axis) const;

    PyObject *element, *shape, *strides;
    int64_t stride_unit;
    uint64_t element_size;
    uint64_t pointer, offset, size;
    bool writable;

    pc_memory memory = PC_MEMORY_HOST;
    int32_t device = 0;
    std::optional<pc_stream> stream;
    bool pooled = false;
};

// The copy of `src` to `dst`, over their axes from `first_axis` on.
pc_memcpynd_params params_for(const View &dst, const View &src, Py_ssize_t first_axis = 0);

} // namespace pitchcopy::python
