// CPython's stable interface, with C++ ownership and errors. Throughout this extension a Reference
// owns its object, a plain PyObject pointer is borrowed, and every function needs the GIL unless
// its header says otherwise.
#pragma once

#define Py_LIMITED_API 0x030b0000 // spelled as Meson spells it
#include <Python.h>

#include <cstdint>
#include <memory>
#include <span>

namespace pitchcopy::python {

// Thrown once a Python exception is set.
struct Raised {};

template <class... Arguments>
[[noreturn]] void fail(PyObject *type, const char *format, Arguments... arguments) {
    PyErr_Format(type, format, arguments...);
    throw Raised{};
}

template <class T>
T *checked(T *result) {
    if (result == nullptr)
        throw Raised{};
    return result;
}

struct DropReference {
    void operator()(PyObject *object) const noexcept { Py_DECREF(object); }
};
using Reference = std::unique_ptr<PyObject, DropReference>;

inline Reference owned(PyObject *result) {
    return Reference(checked(result));
}

inline Reference retained(PyObject *object) {
    return Reference(Py_NewRef(object));
}

inline Reference imported(const char *module, const char *name) {
    return owned(PyObject_GetAttrString(owned(PyImport_ImportModule(module)).get(), name));
}

// Imports on first use, and remembers the answer in `kept`. A static's initialiser would not do:
// importing can release the GIL while the initialiser's lock is held.
inline PyObject *imported_once(PyObject *&kept, const char *module, const char *name) {
    if (kept == nullptr)
        kept = imported(module, name).release();
    return kept;
}

inline PyObject *interned(const char *text) {
    return checked(PyUnicode_InternFromString(text));
}

inline Reference attribute(PyObject *object, PyObject *name) {
    return owned(PyObject_GetAttr(object, name));
}

template <class... Objects>
Reference call(PyObject *function, Objects... arguments) {
    return owned(PyObject_CallFunctionObjArgs(function, arguments..., nullptr));
}

inline PyObject *type_of(PyObject *object) {
    return reinterpret_cast<PyObject *>(Py_TYPE(object));
}

inline PyObject *item(PyObject *tuple, Py_ssize_t index) {
    return checked(PyTuple_GetItem(tuple, index));
}

inline Py_ssize_t length(PyObject *tuple) {
    const Py_ssize_t count = PyTuple_Size(tuple);
    if (count < 0)
        throw Raised{};
    return count;
}

inline int64_t as_signed(PyObject *number) {
    const int64_t value = PyLong_AsLongLong(number);
    if (value == -1 && PyErr_Occurred() != nullptr)
        throw Raised{};
    return value;
}

inline uint64_t as_unsigned(PyObject *number, const char *name, int64_t most = INT64_MAX) {
    const long long value = as_signed(number);
    if (value < 0 || value > most)
        fail(PyExc_ValueError, "%s %lld is not in 0 to %lld", name, value, most + 0LL);
    return static_cast<uint64_t>(value);
}

inline Reference tuple_of(const int64_t *values, int count) {
    Reference tuple = owned(PyTuple_New(count));
    for (int i = 0; i < count; ++i)
        PyTuple_SetItem(tuple.get(), i, checked(PyLong_FromLongLong(values[i])));
    return tuple;
}

inline Reference tuple_of(std::span<PyObject *const> objects) {
    Reference tuple = owned(PyTuple_New(std::ssize(objects)));
    for (Py_ssize_t i = 0; i < std::ssize(objects); ++i)
        PyTuple_SetItem(tuple.get(), i, Py_NewRef(objects[i]));
    return tuple;
}

inline bool as_bool(int answer) {
    if (answer < 0)
        throw Raised{};
    return answer != 0;
}

inline bool is_true(PyObject *object) {
    return as_bool(PyObject_IsTrue(object));
}

inline bool are_equal(PyObject *one, PyObject *other) {
    return as_bool(PyObject_RichCompareBool(one, other, Py_EQ));
}

// `body` must not throw, nor touch a Python object. The GIL is not retaken by a destructor, since
// at shutdown that call ends a daemon thread by unwinding it.
template <class Body>
auto without_gil(Body body) {
    PyThreadState *state = PyEval_SaveThread();
    const auto result = body();
    PyEval_RestoreThread(state);
    return result;
}

} // namespace pitchcopy::python
