// Reads plain PyTorch tensors through DLPack's C exchange API, without running Python code.
// Whatever is unusual or wrong is declined, and left for _torch.py to read or to refuse.
#pragma once

#include "array.hpp"
#include "dlpack.hpp"

namespace pitchcopy::python {

// `hooks` is a `Hooks` of _torch.py. The first call counts, and its objects are kept for good.
// `sample` is any tensor.
void use_tensors(PyObject *hooks, PyObject *sample);

bool is_plain_tensor(PyObject *object);

// Tells autograd that these tensors, a sequence, were written in place.
void bump_versions(PyObject *tensors);

// Lives for one call, and asks PyTorch only once for what cannot change during it.
class TensorReader {
public:
    bool read(PyObject *tensor, Array &array);

private:
    bool read_element(PyObject *tensor, const Tensor &described, Element &element);
    bool autograd_would_record(PyObject *tensor);
    bool find_stream(int32_t device);

    std::optional<bool> forward_mode_, grad_enabled_;
    uint32_t latest_type_ = 0; // DLPack's
    Element latest_element_;
    int32_t device_ = -1;
    pc_stream stream_ = 0;
};

} // namespace pitchcopy::python
