#pragma once

#include "python.hpp"

#include <pitchcopy.h>

namespace pitchcopy::python {

// Runs `body(pc_error *)` without the GIL, and raises its failure as pitchcopy.Error.
template <class Body>
void call_library(Body body) {
    pc_error error;
    if (without_gil([&] { return body(&error); }) == PC_OK)
        return;
    const Reference type = imported("pitchcopy._errors", "Error");
    const auto index = [](uint64_t value) {
        return value == PC_NO_INDEX ? Py_NewRef(Py_None) : PyLong_FromUnsignedLongLong(value);
    };
    const Reference exception = owned(
        PyObject_CallFunction(type.get(), "siiNN", error.message, error.status, error.driver_code,
                              index(error.index), index(error.other_index)));
    PyErr_SetObject(type.get(), exception.get());
    throw Raised{};
}

} // namespace pitchcopy::python
