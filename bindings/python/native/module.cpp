// The functions of pitchcopy._native. Their signatures are in _native.pyi.
#include "python.hpp"

#include "copy.hpp"
#include "direct.hpp"
#include "dlpack.hpp"
#include "plan.hpp"
#include "queued.hpp"

#include <new>

namespace pitchcopy::python {
namespace {

using Arguments = PyObject *const *;

Reference none() {
    return Reference(Py_NewRef(Py_None));
}

Reference use_tensors(Arguments arguments) {
    read_tensors_directly(arguments[0], arguments[1]);
    return none();
}

Reference use_ndarrays(Arguments arguments) {
    read_ndarrays_directly(arguments[0]);
    return none();
}

Reference use_cupy_arrays(Arguments arguments) {
    read_cupy_arrays_directly(arguments[0], arguments[1]);
    return none();
}

Reference trim(Arguments) {
    release_all();
    without_gil([] { return pc_trim(), true; });
    return none();
}

Reference buffer_address(Arguments arguments) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(arguments[0], &buffer, PyBUF_RECORDS_RO) != 0)
        throw Raised{};
    void *address = buffer.buf;
    PyBuffer_Release(&buffer);
    return owned(PyLong_FromVoidPtr(address));
}

Reference dlpack_fields(Arguments arguments) {
    return read_dlpack(arguments[0]);
}

Order order_of(PyObject *views, PyObject *options) {
    Order order{Options(item(options, 0), item(options, 1), item(options, 2), item(options, 3),
                        item(options, 4))};
    for (Py_ssize_t i = 0; i < length(views); ++i)
        order.add(View(item(views, i)));
    return order;
}

Reference plan_create(Arguments arguments) {
    return create_plan(is_true(arguments[0]));
}

Reference plan_clear(Arguments arguments) {
    clear_plan(arguments[0]);
    return none();
}

Reference plan_add(Arguments arguments) {
    add_to_plan(arguments[0], View(arguments[1]), View(arguments[2]));
    return none();
}

Reference plan_add_indexed(Arguments arguments) {
    add_indexed_to_plan(arguments[0], View(arguments[1]), View(arguments[2]), arguments[3],
                        arguments[4]);
    return none();
}

Reference plan_run(Arguments arguments) {
    run_plan(arguments[0], order_of(arguments[1], arguments[2]), arguments[3]);
    return none();
}

Reference plan_explain(Arguments arguments) {
    return explain_plan(arguments[0], order_of(arguments[1], arguments[2]));
}

template <class Body>
PyObject *guarded(Body body) {
    try {
        return body().release();
    } catch (const Raised &) {
        return nullptr;
    } catch (const std::bad_alloc &) {
        return PyErr_NoMemory();
    }
}

template <Reference (*function)(Arguments), Py_ssize_t arity>
PyObject *entry(PyObject *, Arguments arguments, Py_ssize_t count) {
    return guarded([&] {
        if (count != arity)
            fail(PyExc_TypeError, "expected %zd arguments, not %zd", arity, count);
        return function(arguments);
    });
}

PyObject *copy_entry(PyObject *, Arguments arguments, Py_ssize_t count, PyObject *keywords) {
    return guarded([&] {
        copy(arguments, count, keywords);
        return none();
    });
}

template <class Function>
PyCFunction untyped(Function function) {
    return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

template <Reference (*function)(Arguments), Py_ssize_t arity>
PyMethodDef method(const char *name, const char *doc = nullptr) {
    return {name, untyped(entry<function, arity>), METH_FASTCALL, doc};
}

} // namespace
} // namespace pitchcopy::python

PyMODINIT_FUNC PyInit__native() { // NOLINT(bugprone-reserved-identifier): CPython picks the name
    using namespace pitchcopy::python;
    static PyMethodDef methods[] = {
        {"copy", untyped(copy_entry), METH_FASTCALL | METH_KEYWORDS, copy_doc},
        method<use_tensors, 2>("use_tensors"),
        method<use_ndarrays, 1>("use_ndarrays"),
        method<use_cupy_arrays, 2>("use_cupy_arrays"),
        method<trim, 0>("trim", "trim()\n--\n\nLets go of arrays kept for queued copies, and of "
                                "staging buffers and threads. May wait."),
        method<buffer_address, 1>("buffer_address"),
        method<dlpack_fields, 1>("dlpack_fields"),
        method<plan_create, 1>("plan_create"),
        method<plan_clear, 1>("plan_clear"),
        method<plan_add, 3>("plan_add"),
        method<plan_add_indexed, 5>("plan_add_indexed"),
        method<plan_run, 4>("plan_run"),
        method<plan_explain, 3>("plan_explain"),
        {},
    };
    static PyModuleDef definition = {
        PyModuleDef_HEAD_INIT, "pitchcopy._native", nullptr, -1, methods, {}, {}, {}, {}};
    return PyModule_Create(&definition);
}
