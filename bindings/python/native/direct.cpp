#include "direct.hpp"

#include "dlpack.hpp"

#include <algorithm>

namespace pitchcopy::python {
namespace {

// Set once, and kept for the life of the process.
struct {
    PyObject *type;
    const ExchangeApi *api;
    PyObject *requires_grad, *is_neg, *is_conj, *untyped_storage, *data_ptr, *nbytes;
} torch;
struct {
    PyObject *type, *current_stream;
    PyObject *shape, *strides, *data, *ptr;
} cupy;
struct {
    PyObject *type;
    PyObject *dtype, *kind, *isnative, *itemsize;
} numpy;

// Nearly every array has the very dtype object that the one before it had.
struct {
    PyObject *dtype;
    uint8_t type_code;
    uint64_t element_size;
} latest;

PyObject *interned(const char *text) {
    return checked(PyUnicode_InternFromString(text));
}

void intern_dtype_names() {
    numpy.dtype = interned("dtype");
    numpy.kind = interned("kind");
    numpy.isnative = interned("isnative");
    numpy.itemsize = interned("itemsize");
}

Reference attribute(PyObject *object, PyObject *name) {
    return owned(PyObject_GetAttr(object, name));
}

Reference call(PyObject *object, PyObject *method) {
    return owned(PyObject_CallMethodObjArgs(object, method, nullptr));
}

bool declined() {
    PyErr_Clear();
    return false;
}

std::optional<uint8_t> type_code_of(Py_UCS4 kind) {
    switch (kind) {
    case 'b':
        return type_bool;
    case 'i':
        return type_int;
    case 'u':
        return type_uint;
    case 'f':
        return type_float;
    case 'c':
        return type_complex;
    default:
        return std::nullopt;
    }
}

} // namespace

void read_tensors_directly(PyObject *type, PyObject *exchange_api) {
    constexpr const char *name = "dlpack_exchange_api";
    if (torch.type != nullptr || PyCapsule_IsValid(exchange_api, name) == 0)
        return;
    torch.api = static_cast<const ExchangeApi *>(PyCapsule_GetPointer(exchange_api, name));
    if (torch.api->major != 1 || torch.api->borrow_tensor == nullptr)
        return;
    torch.requires_grad = interned("requires_grad");
    torch.is_neg = interned("is_neg");
    torch.is_conj = interned("is_conj");
    torch.untyped_storage = interned("untyped_storage");
    torch.data_ptr = interned("data_ptr");
    torch.nbytes = interned("nbytes");
    torch.type = Py_NewRef(type);
}

void read_ndarrays_directly(PyObject *type) {
    if (numpy.type != nullptr)
        return;
    intern_dtype_names();
    numpy.type = Py_NewRef(type);
}

void read_cupy_arrays_directly(PyObject *type, PyObject *current_stream) {
    if (cupy.type != nullptr)
        return;
    intern_dtype_names();
    cupy.shape = interned("shape");
    cupy.strides = interned("strides");
    cupy.data = interned("data");
    cupy.ptr = interned("ptr");
    cupy.current_stream = Py_NewRef(current_stream);
    cupy.type = Py_NewRef(type);
}

bool DirectArray::read(PyObject *array, std::optional<pc_stream> &cupy_stream) {
    const auto *type = reinterpret_cast<PyObject *>(Py_TYPE(array));
    if (type == torch.type)
        return read_tensor(array);
    if (type == cupy.type)
        return read_dtype(array) && read_cupy(array, cupy_stream);
    return type == numpy.type && read_dtype(array) && read_ndarray(array);
}

bool DirectArray::is_lazy(PyObject *tensor) const {
    if (type_code_ == type_complex)
        return is_true(call(tensor, torch.is_conj).get()) ||
               is_true(call(tensor, torch.is_neg).get());
    // Lazy negation comes from the imaginary parts of a conjugate, which never lie side by side.
    for (int32_t axis = 0; axis < rank_; ++axis) {
        if (extents_[axis] > 1 && strides_[axis] == static_cast<int64_t>(element_size))
            return false;
    }
    return type_code_ == type_float && is_true(call(tensor, torch.is_neg).get());
}

bool DirectArray::read_tensor(PyObject *tensor) {
    Tensor described{};
    if (torch.api->borrow_tensor(tensor, &described) != 0)
        return declined();
    if (described.rank > int32_t{PC_MAX_RANK} || described.lanes != 1 || described.bits % 8 != 0 ||
        (described.rank != 0 && described.strides == nullptr))
        return false;
    type_code_ = described.type_code;
    element_size = described.bits / 8;
    pointer = reinterpret_cast<uintptr_t>(described.data) + described.byte_offset;
    rank_ = described.rank;
    for (int32_t axis = 0; axis < rank_; ++axis) {
        extents_[axis] = described.shape[axis];
        if (__builtin_mul_overflow(described.strides[axis], element_size, &strides_[axis]))
            return false;
    }
    if (attribute(tensor, torch.requires_grad).get() != Py_False || is_lazy(tensor))
        return false;

    if (described.device_type == device_cuda) {
        void *current = nullptr;
        if (torch.api->current_stream(device_cuda, described.device, &current) != 0)
            return declined();
        memory = PC_MEMORY_DEVICE;
        device = described.device;
        stream = reinterpret_cast<pc_stream>(current);
        pooled = true;
        return true;
    }
    if (described.device_type != device_cpu)
        return false;
    // A storage can shrink under its tensor, and no allocation bounds host memory.
    const Reference storage = call(tensor, torch.untyped_storage);
    const uint64_t start = as_unsigned(call(storage.get(), torch.data_ptr).get(), "address");
    size = as_unsigned(call(storage.get(), torch.nbytes).get(), "size");
    offset = pointer - start;
    pointer = start;
    return offset <= size;
}

bool DirectArray::read_dtype(PyObject *array) {
    Reference dtype = attribute(array, numpy.dtype);
    if (dtype.get() == latest.dtype) {
        type_code_ = latest.type_code;
        element_size = latest.element_size;
        return true;
    }
    const std::optional<uint8_t> code =
        type_code_of(PyUnicode_ReadChar(attribute(dtype.get(), numpy.kind).get(), 0));
    if (!code || attribute(dtype.get(), numpy.isnative).get() != Py_True)
        return declined();
    type_code_ = *code;
    element_size = as_unsigned(attribute(dtype.get(), numpy.itemsize).get(), "element size");
    const Reference previous(latest.dtype);
    latest = {dtype.release(), type_code_, element_size};
    return true;
}

bool DirectArray::read_cupy(PyObject *array, std::optional<pc_stream> &current) {
    const Reference shape = attribute(array, cupy.shape), strides = attribute(array, cupy.strides);
    const Py_ssize_t rank = length(shape.get());
    if (rank > Py_ssize_t{PC_MAX_RANK})
        return false;
    rank_ = static_cast<int32_t>(rank);
    for (int32_t axis = 0; axis < rank_; ++axis) {
        extents_[axis] = as_signed(item(shape.get(), axis));
        strides_[axis] = as_signed(item(strides.get(), axis));
    }
    pointer = as_unsigned(attribute(attribute(array, cupy.data).get(), cupy.ptr).get(), "address");
    locate();
    if (!current) {
        const Reference object = owned(PyObject_CallNoArgs(cupy.current_stream));
        current = as_unsigned(attribute(object.get(), cupy.ptr).get(), "stream");
    }
    set_stream(*current);
    pooled = true;
    return true;
}

bool DirectArray::read_ndarray(PyObject *array) {
    Py_buffer buffer;
    // NumPy would write a format afresh for each request.
    if (PyObject_GetBuffer(array, &buffer, PyBUF_STRIDES) != 0)
        return declined();
    const bool plain = buffer.ndim <= int{PC_MAX_RANK};
    if (plain) {
        pointer = reinterpret_cast<uintptr_t>(buffer.buf);
        writable_ = buffer.readonly == 0;
        rank_ = buffer.ndim;
        std::copy_n(buffer.shape, rank_, extents_);
        std::copy_n(buffer.strides, rank_, strides_);
    }
    PyBuffer_Release(&buffer);
    return plain;
}

bool DirectArray::takes(const DirectArray &src) const {
    return writable_ && type_code_ == src.type_code_ && element_size == src.element_size &&
           std::equal(extents_, extents_ + rank_, src.extents_, src.extents_ + src.rank_);
}

pc_memcpynd_params DirectArray::params_from(const DirectArray &src) const {
    pc_memcpynd_params params = params_between(*this, src);
    for (int32_t axis = 0; axis < rank_; ++axis)
        add_axis(params, extents_[axis], strides_[axis], src.strides_[axis]);
    return params;
}

} // namespace pitchcopy::python
