// Reads plain PyTorch, NumPy and CuPy arrays without running Python code. Whatever is unusual or
// wrong is declined, and left for _views.py to read or to refuse.
#pragma once

#include "python.hpp"

#include "side.hpp"

namespace pitchcopy::python {

// `exchange_api` is the type's DLPack capsule, or None.
void read_tensors_directly(PyObject *type, PyObject *exchange_api);
void read_ndarrays_directly(PyObject *type);
// `current_stream` is cupy.cuda.get_current_stream.
void read_cupy_arrays_directly(PyObject *type, PyObject *current_stream);

class DirectArray : public Side {
public:
    // CuPy is asked for its current stream only if `cupy_stream` is empty; the answer goes there.
    bool read(PyObject *array, std::optional<pc_stream> &cupy_stream);
    bool takes(const DirectArray &src) const;
    pc_memcpynd_params params_from(const DirectArray &src) const;

private:
    bool read_tensor(PyObject *tensor);
    bool read_dtype(PyObject *array);
    bool read_cupy(PyObject *array, std::optional<pc_stream> &current);
    bool read_ndarray(PyObject *array);
    bool is_lazy(PyObject *tensor) const;

    uint8_t type_code_ = 0; // DLPack's
    bool writable_ = true;
    int32_t rank_ = 0;
    int64_t extents_[PC_MAX_RANK] = {}, strides_[PC_MAX_RANK] = {};
};

} // namespace pitchcopy::python
