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

// Starts loading the descriptions of a tuple's tensors. After a pause, waiting for each in turn is
// most of the time that reading them takes.
void prefetch_tensors(PyObject *tuple);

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
    void place_on_host(PyObject *tensor, Array &array);

    std::optional<bool> forward_mode_, grad_enabled_;
    uint32_t latest_type_ = 0; // DLPack's
    Element latest_element_;
    int32_t device_ = -1;
    pc_stream stream_ = 0;
    // The storage of the latest pinned tensor. Layers are often views of one.
    uint64_t pinned_start_ = 0, pinned_bytes_ = 0;
    Placement pinned_placement_;
};

} // namespace pitchcopy::python
