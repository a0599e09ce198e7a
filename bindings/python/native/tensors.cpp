#include "tensors.hpp"

#include "dlpack.hpp"
#include "elements.hpp"
#include "libtorch.hpp"

#include <algorithm>
#include <array>

namespace pitchcopy::python {
namespace {

struct {
    PyObject *bump_versions, *is_grad_enabled, *forward_ad_globals, *current_level;
    PyObject *tensor_type, *parameter_type; // null if this PyTorch cannot be read here
    const ExchangeApi *api;
} torch;

// Null if the tensor's dtype is refused.
const Element *element_of(PyObject *tensor, int32_t scalar_type) {
    // Never destroyed, since the interpreter is gone by the time that static destructors run.
    static auto &known = *new std::array<Element, 128>;
    if (static_cast<size_t>(scalar_type) >= known.size())
        return nullptr;
    Element &element = known[scalar_type];
    if (element.object)
        return &element;
    // That may run Python code, after which the caller's fields are stale. The next tensor gains.
    find_element(owned(PyObject_GetAttrString(tensor, "dtype")).get(), element);
    return nullptr;
}

} // namespace

void use_tensors(PyObject *hooks) {
    if (torch.bump_versions != nullptr)
        return;
    torch.bump_versions = Py_NewRef(item(hooks, 3));
    PyObject *capsule = item(hooks, 2);
    constexpr const char *name = "dlpack_exchange_api";
    if (PyCapsule_IsValid(capsule, name) == 0)
        return;
    torch.api = static_cast<const ExchangeApi *>(PyCapsule_GetPointer(capsule, name));
    if (torch.api->major != 1 || !libtorch::load(item(hooks, 6)))
        return;
    torch.is_grad_enabled = Py_NewRef(item(hooks, 4));
    torch.forward_ad_globals = Py_NewRef(item(hooks, 5));
    torch.current_level = interned("_current_level");
    torch.parameter_type = Py_NewRef(item(hooks, 1));
    torch.tensor_type = Py_NewRef(item(hooks, 0));
}

bool is_plain_tensor(PyObject *object) {
    return type_of(object) == torch.tensor_type || type_of(object) == torch.parameter_type;
}

void prefetch_tensors(PyObject *tuple) {
    // Further ahead, the first would be evicted before they are read.
    constexpr Py_ssize_t most_tensors = 2048;
    const Py_ssize_t count = std::min(length(tuple), most_tensors);
    for (const auto prefetch : {libtorch::prefetch_fields, libtorch::prefetch_storage}) {
        for (Py_ssize_t i = 0; i < count; ++i) {
            if (PyObject *object = item(tuple, i); is_plain_tensor(object))
                prefetch(object);
        }
    }
}

void bump_versions(std::span<PyObject *const> tensors) {
    if (torch.tensor_type != nullptr) {
        std::ranges::for_each(tensors, libtorch::prefetch_version);
        std::ranges::for_each(tensors, libtorch::bump_version);
    } else {
        call(torch.bump_versions, tuple_of(tensors).get());
    }
}

bool TensorReader::autograd_would_record(PyObject *tensor) {
    // Inside forward_ad.dual_level(), any tensor may carry a tangent.
    if (!forward_mode_) {
        PyObject *level = PyDict_GetItem(torch.forward_ad_globals, torch.current_level);
        forward_mode_ = level == nullptr || as_signed(level) >= 0;
    }
    if (*forward_mode_)
        return true;
    if (grad_enabled_ == false || !libtorch::requires_grad(tensor))
        return false;
    grad_enabled_ = is_true(call(torch.is_grad_enabled).get());
    return *grad_enabled_;
}

bool TensorReader::read(PyObject *tensor, Array &array) {
    libtorch::Fields fields{};
    if (autograd_would_record(tensor) || !libtorch::read(tensor, fields) || fields.rank > most_axes)
        return false;
    const Element *element = element_of(tensor, fields.scalar_type);
    if (element == nullptr)
        return false;
    array.element = *element;
    array.address = reinterpret_cast<uintptr_t>(fields.data);
    array.rank = static_cast<int>(fields.rank);
    for (int axis = 0; axis < array.rank; ++axis) {
        array.extent[axis] = fields.sizes[axis];
        if (__builtin_mul_overflow(fields.strides[axis], element->size, &array.stride[axis]))
            return false;
    }
    // A storage can shrink under its tensor. An empty tensor has no address to tell its storage by.
    const uint64_t storage = array.address - fields.storage_offset * element->size;
    if (!array.is_empty() && (storage == 0 || !array.try_bound(storage, fields.storage_bytes)))
        return false;
    if (fields.device >= 0)
        return place_on_device(fields.device, array);
    place_on_host(storage, array);
    return true;
}

bool TensorReader::place_on_device(int32_t device, Array &array) {
    if (on_device_ && on_device_->device == device) {
        array.placement = *on_device_;
        return true;
    }
    void *current = nullptr;
    if (torch.api->current_stream(device_cuda, device, &current) != 0) {
        PyErr_Clear();
        return false;
    }
    array.place_on_device(device, reinterpret_cast<pc_stream>(current), true);
    on_device_ = array.placement;
    return true;
}

void TensorReader::place_on_host(uint64_t storage, Array &array) {
    // Only a pinned answer is reused: a storage may be pinned in part.
    if (storage == host_storage_ && on_host_.kind == Kind::pinned) {
        array.placement = on_host_;
        return;
    }
    array.place_on_host();
    host_storage_ = storage;
    on_host_ = array.placement;
}

} // namespace pitchcopy::python
