#include "dlpack.hpp"

#include <tuple>
#include <vector>

namespace pitchcopy::python {
namespace {

// The layouts of DLPack's major version 1.
struct Tensor {
    void *data;
    int32_t device_type, device;
    int32_t rank;
    uint8_t type_code, bits;
    uint16_t lanes;
    const int64_t *shape, *strides;
    uint64_t byte_offset;
};

struct ManagedTensor {
    Tensor tensor;
    void *manager;
    void (*deleter)(ManagedTensor *);
};

struct VersionedTensor {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(VersionedTensor *);
    uint64_t flags;
    Tensor tensor;
};

constexpr uint64_t flag_read_only = 1, flag_copied = 2;

// A consumer renames the capsule when it takes over the duty of calling the deleter.
template <class Managed>
constexpr const char *unused_name =
    std::is_same_v<Managed, VersionedTensor> ? "dltensor_versioned" : "dltensor";

template <class Managed>
struct Export {
    Managed managed{};
    std::vector<int64_t> shape, strides;
    Reference owner;
};

std::vector<int64_t> values_of(PyObject *tuple) {
    std::vector<int64_t> values(length(tuple));
    for (size_t i = 0; i < values.size(); ++i)
        values[i] = as_signed(item(tuple, static_cast<Py_ssize_t>(i)));
    return values;
}

template <class Managed>
void delete_export(Managed *managed) {
    // A consumer that outlives the interpreter leaves the memory to the end of the process.
    if (Py_IsInitialized() == 0)
        return;
    const PyGILState_STATE state = PyGILState_Ensure();
    delete static_cast<Export<Managed> *>(managed->manager);
    PyGILState_Release(state);
}

template <class Managed>
Reference export_as(PyObject *owner, PyObject *fields) {
    auto exported = std::make_unique<Export<Managed>>();
    exported->owner = retained(owner);
    exported->shape = values_of(item(fields, 3));
    exported->strides = values_of(item(fields, 4));
    const std::vector<int64_t> device = values_of(item(fields, 1));
    const std::vector<int64_t> type = values_of(item(fields, 2));
    if (device.size() != 2 || type.size() != 3 ||
        exported->shape.size() != exported->strides.size())
        fail(PyExc_ValueError, "%R does not describe a DLPack tensor", fields);
    Managed &managed = exported->managed;
    managed.tensor = {reinterpret_cast<void *>(as_unsigned(item(fields, 0), "address")),
                      static_cast<int32_t>(device[0]),
                      static_cast<int32_t>(device[1]),
                      static_cast<int32_t>(exported->shape.size()),
                      static_cast<uint8_t>(type[0]),
                      static_cast<uint8_t>(type[1]),
                      static_cast<uint16_t>(type[2]),
                      exported->shape.data(),
                      exported->strides.data(),
                      0};
    managed.manager = exported.get();
    managed.deleter = delete_export<Managed>;
    if constexpr (std::is_same_v<Managed, VersionedTensor>)
        managed.major = 1;
    Reference capsule = owned(PyCapsule_New(&managed, unused_name<Managed>, [](PyObject *self) {
        if (PyCapsule_IsValid(self, unused_name<Managed>) != 0)
            delete_export(static_cast<Managed *>(PyCapsule_GetPointer(self, unused_name<Managed>)));
    }));
    std::ignore = exported.release();
    return capsule;
}

Reference fields_of(const Tensor &tensor, bool writable) {
    const Reference shape = tuple_of(tensor.shape, tensor.rank);
    const Reference strides =
        tensor.strides != nullptr ? tuple_of(tensor.strides, tensor.rank) : nullptr;
    const unsigned long long address =
        reinterpret_cast<uintptr_t>(tensor.data) + tensor.byte_offset;
    return owned(Py_BuildValue("K(iii)OOO", address, tensor.type_code, tensor.bits, tensor.lanes,
                               shape.get(), strides ? strides.get() : Py_None,
                               writable ? Py_True : Py_False));
}

} // namespace

Reference read_dlpack(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, "dltensor") != 0)
        return fields_of(*static_cast<Tensor *>(PyCapsule_GetPointer(capsule, "dltensor")), true);
    const auto *versioned = static_cast<VersionedTensor *>(
        checked(PyCapsule_GetPointer(capsule, "dltensor_versioned")));
    if (versioned->major != 1)
        fail(PyExc_BufferError, "DLPack version %u is not supported", versioned->major);
    return fields_of(versioned->tensor, (versioned->flags & (flag_read_only | flag_copied)) == 0);
}

Reference make_dlpack(PyObject *owner, PyObject *fields, bool versioned) {
    return versioned ? export_as<VersionedTensor>(owner, fields)
                     : export_as<ManagedTensor>(owner, fields);
}

} // namespace pitchcopy::python
