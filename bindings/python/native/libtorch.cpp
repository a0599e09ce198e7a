#include "libtorch.hpp"

#include <cstring>
#include <dlfcn.h>
#include <exception>

namespace pitchcopy::python::libtorch {
namespace {

constexpr size_t line_bytes = 64;

// An at::Tensor, which is one pointer to a TensorImpl.
using Handle = const char *const *;

// From PyTorch's stable C interface, torch/csrc/inductor/aoti_torch/c/shim.h. 0 is success.
template <class Value>
using Getter = int32_t (*)(Handle, Value *);

struct {
    Getter<int32_t> dtype, device_index;
    Getter<int64_t> dim, storage_offset, storage_size;
    Getter<int64_t *> sizes, strides;
    Getter<void *> data_ptr;
    // That interface lacks these two, so they are found by their C++ names.
    bool (*requires_grad)(const char *impl);
    void (*bump_version)(Handle);
} exported;

// The fields of the same names in `Internals`.
struct {
    uint64_t keys_offset, storage_offset, version_offset;
    uint64_t ordinary_keys, versioned_keys;
} layout;

// It is the Python object's first field, as _torch_internals.py has verified.
Handle tensor_in(PyObject *object) {
    return reinterpret_cast<Handle>(object + 1);
}

uint64_t word_of(PyObject *tensor, uint64_t offset) {
    uint64_t word = 0;
    std::memcpy(&word, *tensor_in(tensor) + offset, sizeof word);
    return word;
}

} // namespace

bool load(PyObject *internals) {
    if (internals == Py_None)
        return false;
    const char *path = checked(PyBytes_AsString(item(internals, 0)));
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr)
        return false;
    const auto field = [&](int index) {
        return PyLong_AsUnsignedLongLongMask(item(internals, index));
    };
    layout = {field(1), field(2), field(3), field(4), field(5)};
    const auto find = [library]<class Pointer>(Pointer &function, const char *name) {
        function = reinterpret_cast<Pointer>(dlsym(library, name));
        return function != nullptr;
    };
    return find(exported.dtype, "aoti_torch_get_dtype") &&
           find(exported.device_index, "aoti_torch_get_device_index") &&
           find(exported.dim, "aoti_torch_get_dim") &&
           find(exported.storage_offset, "aoti_torch_get_storage_offset") &&
           find(exported.storage_size, "aoti_torch_get_storage_size") &&
           find(exported.sizes, "aoti_torch_get_sizes") &&
           find(exported.strides, "aoti_torch_get_strides") &&
           find(exported.data_ptr, "aoti_torch_get_data_ptr") &&
           find(exported.requires_grad, "_ZNK3c1010TensorImpl13requires_gradEv") &&
           find(exported.bump_version, "_ZN5torch8autograd4impl12bump_versionERKN2at6TensorE");
}

bool read(PyObject *tensor, Fields &fields) {
    if ((word_of(tensor, layout.keys_offset) & ~layout.ordinary_keys) != 0)
        return false;
    const Handle handle = tensor_in(tensor);
    // Asked for the data of a storage that was freed, PyTorch would log an error.
    return exported.storage_size(handle, &fields.storage_bytes) == 0 && fields.storage_bytes != 0 &&
           exported.data_ptr(handle, &fields.data) == 0 &&
           exported.storage_offset(handle, &fields.storage_offset) == 0 &&
           exported.dtype(handle, &fields.scalar_type) == 0 &&
           exported.device_index(handle, &fields.device) == 0 &&
           exported.dim(handle, &fields.rank) == 0 && exported.sizes(handle, &fields.sizes) == 0 &&
           exported.strides(handle, &fields.strides) == 0;
}

bool requires_grad(PyObject *tensor) {
    return exported.requires_grad(*tensor_in(tensor));
}

void bump_version(PyObject *tensor) {
    if ((word_of(tensor, layout.keys_offset) & layout.versioned_keys) == 0)
        return;
    try {
        exported.bump_version(tensor_in(tensor));
    } catch (const std::exception &error) {
        fail(PyExc_RuntimeError, "%s", error.what());
    }
}

void prefetch_fields(PyObject *tensor) {
    constexpr size_t impl_bytes = 192;
    const auto impl = reinterpret_cast<uintptr_t>(*tensor_in(tensor));
    for (size_t offset = 0; offset <= impl_bytes; offset += line_bytes)
        __builtin_prefetch(reinterpret_cast<void *>(impl + offset));
}

void prefetch_storage(PyObject *tensor) {
    const uint64_t storage = word_of(tensor, layout.storage_offset);
    __builtin_prefetch(reinterpret_cast<void *>(storage));
    __builtin_prefetch(reinterpret_cast<void *>(storage + line_bytes));
}

void prefetch_version(PyObject *tensor) {
    __builtin_prefetch(reinterpret_cast<void *>(word_of(tensor, layout.version_offset)), 1);
}

} // namespace pitchcopy::python::libtorch
