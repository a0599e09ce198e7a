// Decides on which stream a copy runs, whether the call waits, and whether its arrays are kept.
#pragma once

#include "python.hpp"

#include "side.hpp"

#include <functional>
#include <vector>

namespace pitchcopy::python {

struct Options {
    // `stream` is a handle or None.
    Options(PyObject *stream, PyObject *wait, PyObject *max_blocks, PyObject *max_host_threads,
            PyObject *no_kernels);

    pc_options library{};
    bool names_stream, blocking;
};

// What a copy or a plan does to pinned memory, with which an asynchronous call is not done.
struct PinnedUse {
    void add(const Side &dst, const Side &src);

    bool read = false, written = false;
};

using Run = std::function<pc_status(const pc_options *, pc_error *)>;

class Order {
public:
    explicit Order(const Options &options) : options_(options) {}

    // The first array that has a stream decides, unless the options name one.
    void add(const Side &side);
    pc_options library_options() const;
    // The keepers keep all the memory alive.
    void run(const Run &body, PinnedUse pinned, PyObject *keeper, PyObject *other_keeper = Py_None);

private:
    struct Stream {
        pc_stream handle;
        int32_t device;
    };

    Options options_;
    std::optional<Stream> first_;
    std::vector<Stream> others_;
    int32_t device_ = 0;
    bool has_gpu_array_ = false;
    bool all_pooled_ = true;
};

} // namespace pitchcopy::python
