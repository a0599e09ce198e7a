// Where one call queues its work: a stream, and the context that is current meanwhile. It lives on
// the calling thread's stack and owns nothing.
#pragma once

#include "backends/cuda/driver/context.hpp"

#include <functional>
#include <memory>

namespace pitchcopy::cuda {

struct StreamContext {
    Context &context;
    CUstream stream;
    bool capturing;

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
void hold_in_graph(const StreamContext &target, std::shared_ptr<const void> object);

// Adds a host node to the graph being captured, which runs `task` at every replay. It may not call
// the driver.
void add_host_node(const StreamContext &target, std::function<void()> task);

} // namespace pitchcopy::cuda
