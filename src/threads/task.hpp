// What a worker thread is given to run. A plain value that owns nothing.
#pragma once

namespace pitchcopy::threads {

// In one group, the caller included; and one more than there are workers at most.
constexpr unsigned max_threads = 64;

using Work = void (*)(void *argument) noexcept;
// A worker's seat is from 1 up, and the same in every group. The lowest idle ones are used first.
using SeatedWork = void (*)(void *argument, unsigned seat) noexcept;

// One of the two functions is null.
struct Task {
    Work work;
    SeatedWork seated_work;
    void *argument;
};

} // namespace pitchcopy::threads
