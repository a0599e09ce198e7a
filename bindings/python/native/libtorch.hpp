// A PyTorch tensor's fields, through functions that libtorch exports. PyTorch's Python bindings and
// its DLPack export give the same answers, but take several times as long. Nothing here runs
// Python code or releases the GIL.
#pragma once

#include "python.hpp"

namespace pitchcopy::python::libtorch {

// `internals` is an `Internals` of _torch_internals.py, or None. The other functions may be called
// only if this gave true, and only with instances of torch.Tensor.
bool load(PyObject *internals);

// The pointers last until Python code next runs.
struct Fields {
    int32_t scalar_type;
    int32_t device; // negative for the host
    int64_t rank;
    int64_t *sizes, *strides;
    int64_t storage_offset; // in elements, as the strides are
    int64_t storage_bytes;
    void *data; // the first element
};

// False, unless the tensor is dense, on the host or a CUDA device, and no more than its bytes: not
// lazily negated, for instance, nor wrapped by torch.func.
bool read(PyObject *tensor, Fields &fields);
bool requires_grad(PyObject *tensor);
// Tells autograd that the tensor was written in place.
void bump_version(PyObject *tensor);

// Each starts to load a part of a tensor that these functions will need. The last two read the
// part that the first loads.
void prefetch_fields(PyObject *tensor);
void prefetch_storage(PyObject *tensor);
void prefetch_version(PyObject *tensor);

} // namespace pitchcopy::python::libtorch
