// Where work is queued: a stream of a context that has been entered.
#pragma once

#include "backends/cuda/driver/context.hpp"

#include <functional>

namespace pitchcopy::cuda {

struct StreamContext {
    Context &context;
    CUstream stream;
    const pc_options &options;
    bool capturing;

    bool blocking() const { return (options.flags & PC_FLAG_ASYNC) == 0; }
    // Unlike the handle, it is never reused, and tells the threads' default streams apart.
    unsigned long long stream_id() const;
};

inline bool is_default_stream(pc_stream stream) {
    return stream <= 2;
}

// Refuses the legacy stream while using it would spoil another stream's capture.
bool is_capturing(CUstream stream);

// Keeps `object` for as long as the graph being captured, or any copy or launch of it. It is
// released on a thread that may not call the driver.
void hold_in_graph(const StreamContext &lane, std::shared_ptr<const void> object);

// Runs `task` in stream order; in a capture, at every replay. It may not call the driver.
void queue_host_task(const StreamContext &lane, std::function<void()> task);

} // namespace pitchcopy::cuda
