// The library's own device or pinned allocations, which die with their context.
#pragma once

#include <pitchcopy/backend.h>

namespace pitchcopy::cuda {

// It has no destructor, since freeing needs a live context and may wait.
struct Allocation {
    pc_place place{};

    explicit operator bool() const noexcept { return place.begin != 0; }

    // In the entered context.
    void allocate(pc_kind kind, uint64_t bytes);
    void free();
    // Asking about the address is safe even when the context's handle has been freed.
    bool alive() const noexcept;
};

} // namespace pitchcopy::cuda
