#include "direct.hpp"

#include "dlpack.hpp"

#include <algorithm>
#include <cstring>

namespace pitchcopy::python {
namespace {

// Set once, and kept for the life of the process.
struct {
    PyObject *type;
    const ExchangeApi *api;
    PyObject *requires_grad, *is_neg, *is_conj, *untyped_storage, *data_ptr, *nbytes;
} torch;
PyObject *ndarray_type;

Reference call(PyObject *object, PyObject *method) {
    return owned(PyObject_CallMethodObjArgs(object, method, nullptr));
}

bool declined() {
    PyErr_Clear();
    return false;
}

std::optional<uint8_t> type_code_of(const char *format) {
    if (std::strcmp(format, "Zf") == 0 || std::strcmp(format, "Zd") == 0)
        return type_complex;
    const auto among = [&](const char *letters) {
        return format[0] != '\0' && format[1] == '\0' && std::strchr(letters, format[0]) != nullptr;
    };
    if (among("efd"))
        return type_float;
    if (among("BHILQ"))
        return type_uint;
    if (among("bhilq"))
        return type_int;
    return among("?") ? std::optional(type_bool) : std::nullopt;
}

} // namespace

void read_tensors_directly(PyObject *type, PyObject *exchange_api) {
    constexpr const char *name = "dlpack_exchange_api";
    if (torch.type != nullptr || PyCapsule_IsValid(exchange_api, name) == 0)
        return;
    torch.api = static_cast<const ExchangeApi *>(PyCapsule_GetPointer(exchange_api, name));
    if (torch.api->major != 1 || torch.api->borrow_tensor == nullptr)
        return;
    const auto interned = [](const char *text) {
        return checked(PyUnicode_InternFromString(text));
    };
    torch.requires_grad = interned("requires_grad");
    torch.is_neg = interned("is_neg");
    torch.is_conj = interned("is_conj");
    torch.untyped_storage = interned("untyped_storage");
    torch.data_ptr = interned("data_ptr");
    torch.nbytes = interned("nbytes");
    torch.type = Py_NewRef(type);
}

void read_ndarrays_directly(PyObject *type) {
    if (ndarray_type == nullptr)
        ndarray_type = Py_NewRef(type);
}

bool DirectArray::read(PyObject *array) {
    const auto *type = reinterpret_cast<PyObject *>(Py_TYPE(array));
    return type == torch.type ? read_tensor(array) : type == ndarray_type && read_ndarray(array);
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
    if (owned(PyObject_GetAttr(tensor, torch.requires_grad)).get() != Py_False || is_lazy(tensor))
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

bool DirectArray::read_ndarray(PyObject *array) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(array, &buffer, PyBUF_RECORDS_RO) != 0)
        return declined();
    const std::optional<uint8_t> code = type_code_of(buffer.format);
    const bool plain = code && buffer.ndim <= int{PC_MAX_RANK};
    if (plain) {
        type_code_ = *code;
        element_size = buffer.itemsize;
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
