// Decides on which stream a call's copies run, whether the call waits, and whether its arrays are
// kept afterwards. An Order lives for one call.
#pragma once

#include "array.hpp"

#include <functional>
#include <vector>

namespace pitchcopy::python {

struct Options {
    // Six objects, in the order of `Options` in _native.pyi.
    explicit Options(PyObject *const *values);
    explicit Options(PyObject *tuple);
    Options() = default;

    pc_options library{}; // PC_FLAG_ASYNC and PC_FLAG_DEFERRED are for the Order to add
    bool names_stream = false, blocking = false, deferred = false;
};

enum class Access : uint8_t { read, write };

// The kinds of memory among a call's or a plan's arrays.
struct MemoryUse {
    void add(const Placement &placement, Access access);

    bool on_gpu = false;   // device or managed memory
    bool unpooled = false; // a GPU array that its framework could free under a queued copy
    bool pinned = false, pageable = false;
    // The caller's next statement could race with a queued copy: it reads a pinned destination, or
    // touches managed memory through NumPy.
    bool races_with_cpu = false;
    // A GPU array in pageable memory. The library reads that without waiting for any stream.
    bool pageable_with_stream = false;
};

using Run = std::function<pc_status(const pc_options *, pc_error *)>;

class Order {
public:
    explicit Order(const Options &options, const MemoryUse &use = {})
        : options_(options), use_(use) {}

    // The first array that has a stream decides, unless the options name one.
    void add(const Placement &placement, Access access);
    // The stream that the copy will run on, as far as that is known yet.
    std::optional<pc_stream> stream() const;
    std::optional<pc_stream> named_stream() const;
    const MemoryUse &use() const { return use_; }
    pc_options library_options() const;

    // Runs `body` without the GIL. If the copy is still queued then, and its memory is not
    // otherwise safe, the object that `keepers` makes is held until the stream has passed.
    void run(const Run &body, const std::function<Reference()> &keepers);

private:
    struct Stream {
        bool is(const Stream &other) const;

        pc_stream handle;
        int32_t device;
    };

    pc_status follow_other_streams(pc_stream chosen, bool on_host, pc_error *error) const;

    Options options_;
    MemoryUse use_;
    std::optional<Stream> first_;
    // The other streams whose work must come first.
    std::vector<Stream> others_;
    int32_t device_ = 0;
};

} // namespace pitchcopy::python
