#pragma once

#include "python.hpp"

#include "side.hpp"

namespace pitchcopy::python {

// A `View` of _views.py, which explains the fields. Its objects are borrowed.
struct View : Side {
    explicit View(PyObject *tuple);

    uint64_t extent(Py_ssize_t axis) const;
    // In bytes.
    int64_t stride(Py_ssize_t axis) const;

    PyObject *element, *shape, *strides;
    int64_t stride_unit;
    bool writable;
};

// The copy of `src` to `dst`, over their axes from `first_axis` on.
pc_memcpynd_params params_for(const View &dst, const View &src, Py_ssize_t first_axis = 0);

} // namespace pitchcopy::python
