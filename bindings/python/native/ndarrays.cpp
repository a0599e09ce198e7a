#include "ndarrays.hpp"

#include "elements.hpp"

#include <algorithm>

namespace pitchcopy::python {
namespace {

struct {
    PyObject *type, *dtype;
} numpy;
struct {
    PyObject *type, *current_stream;
    PyObject *dtype, *shape, *strides, *data, *ptr;
} cupy;

bool read_cupy(PyObject *object, Array &array, std::optional<pc_stream> &current) {
    if (!find_element(attribute(object, cupy.dtype).get(), array.element))
        return false;
    const Reference shape = attribute(object, cupy.shape);
    const Reference strides = attribute(object, cupy.strides);
    const Py_ssize_t rank = length(shape.get());
    if (rank > most_axes)
        return false;
    array.rank = static_cast<int>(rank);
    for (int axis = 0; axis < array.rank; ++axis) {
        array.extent[axis] = as_signed(item(shape.get(), axis));
        array.stride[axis] = as_signed(item(strides.get(), axis));
    }
    const Reference data = attribute(object, cupy.data);
    array.address = as_unsigned(attribute(data.get(), cupy.ptr).get(), "address");
    if (!current)
        current = as_unsigned(attribute(call(cupy.current_stream).get(), cupy.ptr).get(), "stream");
    array.place_by_driver(current, true);
    return true;
}

bool read_numpy(PyObject *object, Array &array) {
    if (!find_element(attribute(object, numpy.dtype).get(), array.element))
        return false;
    Py_buffer buffer;
    // No format is asked for: NumPy would write it afresh each time, and has none for some dtypes.
    if (PyObject_GetBuffer(object, &buffer, PyBUF_STRIDES) != 0) {
        PyErr_Clear();
        return false;
    }
    array.address = reinterpret_cast<uintptr_t>(buffer.buf);
    array.writable = buffer.readonly == 0;
    array.rank = buffer.ndim;
    static_assert(PyBUF_MAX_NDIM <= most_axes);
    std::copy_n(buffer.shape, array.rank, array.extent);
    std::copy_n(buffer.strides, array.rank, array.stride);
    PyBuffer_Release(&buffer);
    array.place_on_host();
    return true;
}

} // namespace

void use_ndarrays(PyObject *type) {
    if (numpy.type != nullptr)
        return;
    numpy.dtype = interned("dtype");
    numpy.type = Py_NewRef(type);
}

void use_cupy_arrays(PyObject *type, PyObject *current_stream) {
    if (cupy.type != nullptr)
        return;
    cupy.dtype = interned("dtype");
    cupy.shape = interned("shape");
    cupy.strides = interned("strides");
    cupy.data = interned("data");
    cupy.ptr = interned("ptr");
    cupy.current_stream = Py_NewRef(current_stream);
    cupy.type = Py_NewRef(type);
}

bool is_plain_ndarray(PyObject *object) {
    return type_of(object) == numpy.type || type_of(object) == cupy.type;
}

bool read_ndarray(PyObject *object, Array &array, std::optional<pc_stream> &cupy_stream) {
    if (type_of(object) == cupy.type)
        return read_cupy(object, array, cupy_stream);
    return type_of(object) == numpy.type && read_numpy(object, array);
}

} // namespace pitchcopy::python
