// The library's own device or pinned allocations, which die with their context. One thread at a
// time may use one.
#pragma once

#include <pitchcopy/backend.h>

namespace pitchcopy::cuda {

// It has no destructor, since freeing needs a live context and may wait.
struct Allocation {
    pc_place place{};

    explicit operator bool() const noexcept { return place.begin != 0; }

    // In the current context.
    void allocate(pc_kind kind, uint64_t bytes);
    void free();
    // Both are false if the driver cannot say. Asking about the address is safe even when the
    // context's handle has been freed.
    bool alive() const noexcept;
    bool is_gone() const noexcept;
};

} // namespace pitchcopy::cuda
