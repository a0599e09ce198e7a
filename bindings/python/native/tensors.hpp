// Reads plain PyTorch tensors without running Python code. Whatever is unusual or wrong is
// declined, and left for _torch.py to read or to refuse.
#pragma once

#include "array.hpp"

#include <span>

namespace pitchcopy::python {

// `hooks` is a `Hooks` of _torch.py. The first call counts, and its objects are kept for good.
void use_tensors(PyObject *hooks);

bool is_plain_tensor(PyObject *object);

// Starts loading the descriptions of a tuple's tensors. After a pause, waiting for each in turn is
// most of the time that reading them takes.
void prefetch_tensors(PyObject *tuple);

// Tells autograd that these tensors were written in place.
void bump_versions(std::span<PyObject *const> tensors);

// Lives for one call, and asks PyTorch only once for what cannot change during it.
class TensorReader {
public:
    bool read(PyObject *tensor, Array &array);

private:
    bool autograd_would_record(PyObject *tensor);
    bool place_on_device(int32_t device, Array &array);
    void place_on_host(uint64_t storage, Array &array);

    std::optional<bool> forward_mode_, grad_enabled_;
    // Where the latest tensor of each kind lay. Pinned layers are often views of one storage.
    std::optional<Placement> on_device_;
    Placement on_host_;
    uint64_t host_storage_ = 0;
};

} // namespace pitchcopy::python
