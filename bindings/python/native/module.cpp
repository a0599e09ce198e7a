// The functions of pitchcopy._native. Their signatures are in _native.pyi.
#include "python.hpp"

#include "call.hpp"
#include "copy.hpp"
#include "devices.hpp"
#include "dlpack.hpp"
#include "indexed.hpp"
#include "ndarrays.hpp"
#include "plan.hpp"
#include "queued.hpp"

#include <new>

namespace pitchcopy::python {
namespace {

using Arguments = PyObject *const *;

Reference none() {
    return retained(Py_None);
}

Reference number(uint64_t value) {
    return owned(PyLong_FromUnsignedLongLong(value));
}

int32_t as_device(PyObject *device) {
    return static_cast<int32_t>(as_unsigned(device, "device", INT32_MAX));
}

// One function for each of the module's, which unpacks its arguments.
namespace unpack {

Reference copy_views(Arguments arguments) {
    Reader reader(Order(Options{arguments[2]}), Given::views);
    copy_pair(reader, arguments[0], arguments[1], is_true(arguments[3]));
    return none();
}

Reference copy_many(Arguments arguments) {
    Reader reader(Order(Options{arguments[2]}));
    python::copy_many(reader, arguments[0], arguments[1], is_true(arguments[3]),
                      is_true(arguments[4]));
    return none();
}

Reference copy_indexed(Arguments arguments) {
    Reader reader(Order(Options{arguments[1]}));
    const IndexedCopy copy(reader, arguments[0]);
    reader.run(
        [&](const pc_options *options, pc_error *error) { return copy.run(options, error); });
    return none();
}

Reference use_tensors(Arguments arguments) {
    python::use_tensors(arguments[0]);
    return none();
}

Reference use_ndarrays(Arguments arguments) {
    python::use_ndarrays(arguments[0]);
    return none();
}

Reference use_cupy_arrays(Arguments arguments) {
    python::use_cupy_arrays(arguments[0], arguments[1]);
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

Reference dlpack_capsule(Arguments arguments) {
    return make_dlpack(arguments[0], arguments[1], is_true(arguments[2]));
}

Reference is_capturing(Arguments arguments) {
    return retained(python::is_capturing(as_unsigned(arguments[0], "stream")) ? Py_True : Py_False);
}

Reference library_version(Arguments) {
    return number(pc_version());
}

Reference backends(Arguments) {
    return describe_backends();
}

Reference device_count(Arguments) {
    return count_devices();
}

Reference device_info(Arguments arguments) {
    return describe_device(as_device(arguments[0]));
}

Reference prepare(Arguments arguments) {
    const int32_t device = as_device(arguments[0]);
    call_library([&](pc_error *error) { return pc_prepare(device, error); });
    return none();
}

Reference synchronize(Arguments arguments) {
    const pc_stream stream = as_unsigned(arguments[0], "stream");
    const int32_t device = as_device(arguments[1]);
    call_library([&](pc_error *error) { return pc_stream_synchronize(stream, device, error); });
    release_finished();
    return none();
}

Reference allocate(Arguments arguments) {
    return python::allocate(as_unsigned(arguments[0], "row size"),
                            as_unsigned(arguments[1], "rows"), is_true(arguments[2]),
                            as_device(arguments[3]));
}

Reference plan_create(Arguments arguments) {
    return create_plan(is_true(arguments[0]), is_true(arguments[1]));
}

Reference plan_clear(Arguments arguments) {
    clear_plan(arguments[0]);
    return none();
}

Reference plan_add(Arguments arguments) {
    return number(add_to_plan(arguments[0], arguments[1], arguments[2]));
}

Reference plan_add_indexed(Arguments arguments) {
    return number(add_indexed_to_plan(arguments[0], arguments[1], arguments[2], arguments[3],
                                      arguments[4], is_true(arguments[5])));
}

Reference plan_add_blocks(Arguments arguments) {
    return number(add_blocks_to_plan(arguments[0], arguments[1]));
}

Reference plan_run(Arguments arguments) {
    run_plan(arguments[0], arguments[1], Options(arguments[2]), arguments[3]);
    return none();
}

Reference plan_explain(Arguments arguments) {
    return explain_plan(arguments[0], arguments[1], Options(arguments[2]));
}

} // namespace unpack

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
        method<unpack::trim, 0>("trim",
                                "trim()\n--\n\nLets go of arrays kept for queued copies, and of "
                                "staging buffers and threads. May wait."),
        method<unpack::copy_views, 4>("copy_views"),
        method<unpack::copy_many, 5>("copy_many"),
        method<unpack::copy_indexed, 2>("copy_indexed"),
        method<unpack::use_tensors, 1>("use_tensors"),
        method<unpack::use_ndarrays, 1>("use_ndarrays"),
        method<unpack::use_cupy_arrays, 2>("use_cupy_arrays"),
        method<unpack::buffer_address, 1>("buffer_address"),
        method<unpack::dlpack_fields, 1>("dlpack_fields"),
        method<unpack::dlpack_capsule, 3>("dlpack_capsule"),
        method<unpack::is_capturing, 1>("is_capturing"),
        method<unpack::library_version, 0>("library_version"),
        method<unpack::backends, 0>("backends"),
        method<unpack::device_count, 0>("device_count"),
        method<unpack::device_info, 1>("device_info"),
        method<unpack::prepare, 1>("prepare"),
        method<unpack::synchronize, 2>("synchronize"),
        method<unpack::allocate, 4>("allocate"),
        method<unpack::plan_create, 2>("plan_create"),
        method<unpack::plan_clear, 1>("plan_clear"),
        method<unpack::plan_add, 3>("plan_add"),
        method<unpack::plan_add_indexed, 6>("plan_add_indexed"),
        method<unpack::plan_add_blocks, 2>("plan_add_blocks"),
        method<unpack::plan_run, 4>("plan_run"),
        method<unpack::plan_explain, 3>("plan_explain"),
        {},
    };
    static PyModuleDef definition = {
        PyModuleDef_HEAD_INIT, "pitchcopy._native", nullptr, -1, methods, {}, {}, {}, {}};
    return PyModule_Create(&definition);
}
