#include "call.hpp"

#include <cstring>

namespace pitchcopy::python {
namespace {

[[noreturn]] void raise_with(PyObject *message, const pc_error &error) {
    const Reference type = imported("pitchcopy._errors", "Error");
    const auto index = [](uint64_t value) {
        return value == PC_NO_INDEX ? Py_NewRef(Py_None) : PyLong_FromUnsignedLongLong(value);
    };
    const Reference exception =
        owned(PyObject_CallFunction(type.get(), "OiiNN", message, error.status, error.driver_code,
                                    index(error.index), index(error.other_index)));
    PyErr_SetObject(type.get(), exception.get());
    throw Raised{};
}

} // namespace

void raise_error(const pc_error &error) {
    const auto size = static_cast<Py_ssize_t>(std::strlen(error.message));
    raise_with(owned(PyUnicode_DecodeUTF8(error.message, size, "replace")).get(), error);
}

void raise_error(pc_status status, const Reference &message) {
    pc_error error{};
    error.status = status;
    error.index = error.other_index = PC_NO_INDEX;
    raise_with(message.get(), error);
}

} // namespace pitchcopy::python
