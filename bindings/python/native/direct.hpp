// Reads plain PyTorch tensors and NumPy arrays without running Python code. Whatever is unusual or
// wrong is declined, and left for _views.py to read or to refuse.
#pragma once

#include "python.hpp"

#include "side.hpp"

namespace pitchcopy::python {

// `exchange_api` is the type's DLPack capsule, or None.
void read_tensors_directly(PyObject *type, PyObject *exchange_api);
void read_ndarrays_directly(PyObject *type);

class DirectArray : public Side {
public:
    bool read(PyObject *array);
    bool takes(const DirectArray &src) const;
    pc_memcpynd_params params_from(const DirectArray &src) const;

private:
    bool read_tensor(PyObject *tensor);
    bool read_ndarray(PyObject *array);
    bool is_lazy(PyObject *tensor) const;

    uint8_t type_code_ = 0; // DLPack's
    bool writable_ = true;
    int32_t rank_ = 0;
    int64_t extents_[PC_MAX_RANK] = {}, strides_[PC_MAX_RANK] = {};
};

} // namespace pitchcopy::python
