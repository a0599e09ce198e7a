// The few CUDA driver calls that order a copy and decide how long its arrays must be kept. They go
// only to a driver that the process has loaded already. Any thread may call, with or without the
// GIL.
#pragma once

#include <pitchcopy.h>

#include <memory>

namespace pitchcopy::python {

// `unknown`: there is no driver to ask, or it has not been initialised.
enum class Kind : uint8_t { unknown, pageable, pinned, managed, device };

struct Pointer {
    Kind kind = Kind::unknown;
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

// Makes later work on `stream` wait for what is queued on `earlier` now. False on failure.
bool queue_behind(pc_stream stream, pc_stream earlier) noexcept;

} // namespace pitchcopy::python
