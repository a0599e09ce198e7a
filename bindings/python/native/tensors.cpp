#include "tensors.hpp"

#include "elements.hpp"

#include <algorithm>
#include <cstring>

namespace pitchcopy::python {
namespace {

// A property or a method of torch.Tensor. Finding it by name for each tensor would cost as much as
// calling it.
class TensorProperty {
public:
    void find(PyObject *type, const char *name) {
        descriptor_ = checked(PyObject_GetAttrString(type, name));
        get_ =
            reinterpret_cast<descrgetfunc>(PyType_GetSlot(Py_TYPE(descriptor_), Py_tp_descr_get));
        if (get_ == nullptr)
            fail(PyExc_TypeError, "torch.Tensor.%s has been replaced by a plain value", name);
    }
    Reference operator()(PyObject *tensor) const {
        return owned(get_(descriptor_, tensor, type_of(tensor)));
    }

private:
    PyObject *descriptor_ = nullptr;
    descrgetfunc get_ = nullptr;
};

class TensorMethod {
public:
    void find(PyObject *type, PyObject *sample, const char *name) {
        name_ = interned(name);
        // Bound through the type, since the sample may be of a subclass that overrides it.
        TensorProperty method;
        method.find(type, name);
        const Reference bound = method(sample);
        if (PyCFunction_Check(bound.get()) != 0 && PyCFunction_GetFlags(bound.get()) == METH_NOARGS)
            function_ = PyCFunction_GetFunction(bound.get());
    }
    Reference operator()(PyObject *object) const {
        return function_ != nullptr ? owned(function_(object, nullptr))
                                    : call_method(object, name_);
    }

private:
    PyObject *name_ = nullptr;
    PyCFunction function_ = nullptr; // null if someone has replaced the method
};

struct {
    PyObject *bump_versions, *is_grad_enabled, *forward_ad_globals, *current_level;
    PyObject *tensor_type, *parameter_type; // null without the exchange API
    const ExchangeApi *api;
    TensorProperty dtype, requires_grad;
    TensorMethod is_neg, is_conj, untyped_storage;
    PyObject *data_ptr, *nbytes;
    // From _find_lazy_keys in _torch.py. The bits are 0 if it found nothing.
    uint64_t keys_offset, lazy_keys;
} torch;

// A tensor's first field, which in every PyTorch so far points to its TensorImpl.
uintptr_t impl_of(PyObject *tensor) {
    uintptr_t impl = 0;
    std::memcpy(&impl, tensor + 1, sizeof impl);
    return impl;
}

bool is_lazy_view(PyObject *tensor, const Tensor &described) {
    if (torch.lazy_keys != 0) {
        const auto *keys = reinterpret_cast<const uint64_t *>(impl_of(tensor) + torch.keys_offset);
        return (*keys & torch.lazy_keys) != 0;
    }
    return torch.is_neg(tensor).get() != Py_False ||
           (described.type_code == type_complex && torch.is_conj(tensor).get() != Py_False);
}

bool decline_tensor() {
    PyErr_Clear();
    return false;
}

} // namespace

void use_tensors(PyObject *hooks, PyObject *sample) {
    if (torch.bump_versions != nullptr)
        return;
    PyObject *type = item(hooks, 0), *capsule = item(hooks, 2);
    torch.bump_versions = Py_NewRef(item(hooks, 3));
    constexpr const char *name = "dlpack_exchange_api";
    if (PyCapsule_IsValid(capsule, name) == 0)
        return;
    torch.api = static_cast<const ExchangeApi *>(PyCapsule_GetPointer(capsule, name));
    if (torch.api->major != 1 || torch.api->borrow_tensor == nullptr)
        return;
    torch.is_grad_enabled = Py_NewRef(item(hooks, 4));
    torch.forward_ad_globals = Py_NewRef(item(hooks, 5));
    torch.current_level = interned("_current_level");
    torch.dtype.find(type, "dtype");
    torch.requires_grad.find(type, "requires_grad");
    torch.is_neg.find(type, sample, "is_neg");
    torch.is_conj.find(type, sample, "is_conj");
    torch.untyped_storage.find(type, sample, "untyped_storage");
    torch.data_ptr = interned("data_ptr");
    torch.nbytes = interned("nbytes");
    if (PyObject *keys = item(hooks, 6); keys != Py_None) {
        torch.keys_offset = as_unsigned(item(keys, 0), "offset");
        torch.lazy_keys = PyLong_AsUnsignedLongLongMask(item(keys, 1));
    }
    torch.parameter_type = Py_NewRef(item(hooks, 1));
    torch.tensor_type = Py_NewRef(type);
}

bool is_plain_tensor(PyObject *object) {
    return type_of(object) == torch.tensor_type || type_of(object) == torch.parameter_type;
}

void prefetch_tensors(PyObject *tuple) {
    // Further ahead, the first would be evicted before they are read.
    constexpr Py_ssize_t most_tensors = 2048;
    constexpr size_t line_bytes = 64, described_bytes = 192;
    const Py_ssize_t count = std::min(length(tuple), most_tensors);
    for (Py_ssize_t i = 0; i < count; ++i) {
        PyObject *object = item(tuple, i);
        if (!is_plain_tensor(object))
            continue;
        // A prefetch may name any address, so this is harmless in any PyTorch.
        const uintptr_t described = impl_of(object);
        for (size_t offset = 0; offset <= described_bytes; offset += line_bytes)
            __builtin_prefetch(reinterpret_cast<void *>(described + offset));
    }
}

void bump_versions(PyObject *tensors) {
    call(torch.bump_versions, tensors);
}

bool TensorReader::autograd_would_record(PyObject *tensor) {
    // Inside forward_ad.dual_level(), any tensor may carry a tangent.
    if (!forward_mode_) {
        PyObject *level = PyDict_GetItem(torch.forward_ad_globals, torch.current_level);
        forward_mode_ = level == nullptr || as_signed(level) >= 0;
    }
    if (*forward_mode_)
        return true;
    if (grad_enabled_ == false || torch.requires_grad(tensor).get() == Py_False)
        return false;
    grad_enabled_ = is_true(call(torch.is_grad_enabled).get());
    return *grad_enabled_;
}

bool TensorReader::find_stream(int32_t device) {
    if (device == device_)
        return true;
    void *current = nullptr;
    if (torch.api->current_stream(device_cuda, device, &current) != 0)
        return decline_tensor();
    device_ = device;
    stream_ = reinterpret_cast<pc_stream>(current);
    return true;
}

bool TensorReader::read_element(PyObject *tensor, const Tensor &described, Element &element) {
    const uint32_t type =
        uint32_t{described.lanes} << 16 | described.bits << 8 | described.type_code;
    // DLPack gives torch.uint4 and its like as bytes, so for those only the dtype tells.
    if (type != latest_type_ || described.bits == 8) {
        if (!find_element(torch.dtype(tensor).get(), latest_element_))
            return false;
        latest_type_ = type;
    }
    element = latest_element_;
    return true;
}

bool TensorReader::read(PyObject *tensor, Array &array) {
    Tensor described{};
    if (torch.api->borrow_tensor(tensor, &described) != 0)
        return decline_tensor();
    const bool on_gpu = described.device_type == device_cuda;
    if ((!on_gpu && described.device_type != device_cpu) || described.rank > most_axes ||
        (described.rank != 0 && described.strides == nullptr))
        return false;
    array.address = reinterpret_cast<uintptr_t>(described.data) + described.byte_offset;
    array.rank = described.rank;
    const int element_size = described.bits * described.lanes / 8;
    for (int axis = 0; axis < array.rank; ++axis) {
        array.extent[axis] = described.shape[axis];
        if (__builtin_mul_overflow(described.strides[axis], element_size, &array.stride[axis]))
            return false;
    }
    if (!read_element(tensor, described, array.element) ||
        (array.address == 0 && !array.is_empty()) || autograd_would_record(tensor) ||
        is_lazy_view(tensor, described))
        return false;

    if (on_gpu) {
        if (!find_stream(described.device))
            return false;
        array.place_on_device(device_, stream_, true);
        return true;
    }
    place_on_host(tensor, array);
    return true;
}

// A storage can shrink under its tensor, and no allocation bounds host memory.
void TensorReader::place_on_host(PyObject *tensor, Array &array) {
    if (array.try_bound(pinned_start_, pinned_bytes_)) {
        array.placement = pinned_placement_;
        return;
    }
    const Reference storage = torch.untyped_storage(tensor);
    const uint64_t start = as_unsigned(call_method(storage.get(), torch.data_ptr).get(), "address");
    const uint64_t bytes = as_unsigned(call_method(storage.get(), torch.nbytes).get(), "size");
    array.bound(start, bytes);
    array.place_on_host();
    if (array.placement.kind == Kind::pinned) {
        pinned_start_ = start;
        pinned_bytes_ = bytes;
        pinned_placement_ = array.placement;
    }
}

} // namespace pitchcopy::python
