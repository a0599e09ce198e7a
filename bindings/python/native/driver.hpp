// The few questions for the CUDA driver that decide how long an array must be kept. They go only
// to a driver that the process has loaded already.
#pragma once

#include <pitchcopy.h>

#include <memory>

namespace pitchcopy::python {

struct Pointer {
    bool known = false; // false for pageable memory
    bool on_host = false;
    int device = 0;
};
Pointer look_up(uint64_t address) noexcept;

bool is_capturing(pc_stream stream) noexcept;

// Null for a default stream in a thread with no current context.
void *context_of(pc_stream stream) noexcept;

struct DestroyEvent {
    void operator()(void *event) const noexcept;
};
using Event = std::unique_ptr<void, DestroyEvent>;

// Null on failure.
Event record_event(pc_stream stream, void *context) noexcept;
// Work in a context that has failed or ended counts as done.
bool is_done(const Event &event) noexcept;
bool wait_for(const Event &event) noexcept;

} // namespace pitchcopy::python
