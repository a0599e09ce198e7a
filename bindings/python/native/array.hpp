// One array as a copy sees it, whichever framework or protocol described it. An Array does not keep
// its memory alive: the Reader that filled it does.
#pragma once

#include "python.hpp"

#include "driver.hpp"

#include <pitchcopy.h>

#include <optional>
#include <string>

namespace pitchcopy::python {

constexpr int most_axes = PC_MAX_STRIDED_RANK;

// How messages name an argument: "dst", or "dsts[3]".
struct Name {
    std::string text() const;

    const char *argument;
    Py_ssize_t index = -1;
};

// An `Element` of _elements.py.
struct Element {
    void set(PyObject *tuple);
    Element &operator=(const Element &other);
    PyObject *name() const { return item(object.get(), 0); }
    // A tuple of (offset, size): the bytes of a record that belong to its fields.
    PyObject *field_runs() const { return item(object.get(), 2); }

    Reference object;
    uint64_t size = 0;
    bool has_gaps = false;
};

// Where an array lies, and what orders the work on it.
struct Placement {
    pc_memory memory = PC_MEMORY_HOST; // what the library is told
    Kind kind = Kind::unknown;
    int32_t device = 0;
    // Where its framework queues work on it. The legacy default stream is always 0.
    std::optional<pc_stream> stream;
    // `stream` is PyTorch's or CuPy's current stream, behind which alone they reuse the memory.
    bool pooled = false;
    // The caller can read it on the CPU, with no framework that would wait for a stream first.
    bool seen_by_cpu = true;
};

struct Array {
    // Fills this from a `View` of _description.py. The strides and the address are not yet checked.
    void read_view(PyObject *view);

    // Each of these three sets `placement`, once the address and the axes are known.
    void place_on_host();
    void place_on_device(int32_t device, std::optional<pc_stream> stream, bool pooled);
    // For a GPU array whose producer names no device. It may be a view of host memory.
    void place_by_driver(std::optional<pc_stream> stream, bool pooled);

    // Refuses an array that leaves its buffer, the `bytes` from `start`.
    void bound(uint64_t start, uint64_t bytes);
    // False, with nothing changed, if it is empty or does not lie within them.
    bool try_bound(uint64_t start, uint64_t bytes);

    bool is_empty() const;
    // Becomes its own [0]. The rank must be 1 or more.
    void drop_first_axis();
    Reference shape() const;

    Element element;
    uint64_t address = 0; // of element [0, 0, ...]
    // If the producer states its buffer's size: the bytes touched are the `size` from `below` bytes
    // under the address. Otherwise the library checks the driver's allocation.
    uint64_t below = 0, size = PC_SIZE_UNKNOWN;
    bool writable = true;
    Placement placement;
    int rank = 0;
    // Only `rank` entries are set, since clearing all would slow a list of small arrays.
    int64_t extent[most_axes], stride[most_axes];
};

// Refuses a pair that cannot be copied, comparing their shapes from `first_axis` on.
void check_pair(const Array &dst, const Name &dst_name, const Array &src, const Name &src_name,
                int first_axis = 0);

} // namespace pitchcopy::python
