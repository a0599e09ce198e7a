#include "view.hpp"

namespace pitchcopy::python {
namespace {

void check_pair(const View &dst, const View &src, Py_ssize_t first_axis) {
    if (!are_equal(dst.element, src.element))
        fail(PyExc_TypeError, "dst holds %S and src holds %S, and a copy does not convert",
             item(dst.element, 0), item(src.element, 0));
    const Py_ssize_t rank = length(dst.shape);
    bool match = rank == length(src.shape);
    for (Py_ssize_t axis = first_axis; match && axis < rank; ++axis)
        match = dst.extent(axis) == src.extent(axis);
    if (!match)
        fail(PyExc_ValueError, "dst has shape %R and src has shape %R", dst.shape, src.shape);
    if (!dst.writable)
        fail(PyExc_ValueError, "dst is read-only");
}

} // namespace

View::View(PyObject *tuple) : element(item(tuple, 1)), writable(is_true(item(tuple, 4))) {
    element_size = as_unsigned(item(element, 1), "element size");

    PyObject *layout = item(tuple, 2);
    shape = item(layout, 0);
    strides = item(layout, 1);
    stride_unit = as_signed(item(layout, 2));
    if (length(shape) != length(strides))
        fail(PyExc_ValueError, "shape %R and strides %R differ in length", shape, strides);

    PyObject *bytes = item(tuple, 3);
    pointer = as_unsigned(item(bytes, 0), "address");
    offset = as_unsigned(item(bytes, 1), "offset");
    size = item(bytes, 2) == Py_None ? PC_SIZE_UNKNOWN : as_unsigned(item(bytes, 2), "size");

    PyObject *gpu = item(tuple, 5);
    if (gpu == Py_None)
        return;
    memory = PC_MEMORY_DEVICE;
    if (item(gpu, 0) != Py_None)
        device = static_cast<int32_t>(as_unsigned(item(gpu, 0), "device", INT32_MAX));
    else
        locate();
    if (item(gpu, 1) != Py_None)
        set_stream(as_unsigned(item(gpu, 1), "stream"));
    pooled = is_true(item(gpu, 2));
}

uint64_t View::extent(Py_ssize_t axis) const {
    return as_unsigned(item(shape, axis), "extent");
}

int64_t View::stride(Py_ssize_t axis) const {
    int64_t bytes = 0;
    if (__builtin_mul_overflow(as_signed(item(strides, axis)), stride_unit, &bytes))
        fail(PyExc_OverflowError, "strides %R overflow 63 bits", strides);
    return bytes;
}

pc_memcpynd_params params_for(const View &dst, const View &src, Py_ssize_t first_axis) {
    check_pair(dst, src, first_axis);
    pc_memcpynd_params params = params_between(dst, src);
    for (Py_ssize_t axis = first_axis; axis < length(dst.shape); ++axis)
        add_axis(params, dst.extent(axis), dst.stride(axis), src.stride(axis));
    return params;
}

} // namespace pitchcopy::python
