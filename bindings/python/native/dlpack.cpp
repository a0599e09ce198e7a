#include "dlpack.hpp"

namespace pitchcopy::python {
namespace {

struct VersionedTensor {
    uint32_t major, minor;
    void *manager, *deleter;
    uint64_t flags;
    Tensor tensor;
};

constexpr uint64_t flag_read_only = 1, flag_copied = 2;

Reference tuple_of(const int64_t *values, int32_t count) {
    Reference tuple = owned(PyTuple_New(count));
    for (int32_t i = 0; i < count; ++i)
        PyTuple_SetItem(tuple.get(), i, checked(PyLong_FromLongLong(values[i])));
    return tuple;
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

} // namespace pitchcopy::python
