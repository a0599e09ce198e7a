// Emptying the GPU's L2 cache between copies.
#pragma once

#include "harness/gpu.hpp"

namespace pitchcopy::bench {

// Reads a buffer several times the cache's size. That leaves clean lines, whereas after a copy or
// a fill, writing its lines back would be charged to the copy being timed.
class Evictor {
public:
    explicit Evictor(const Gpu &gpu);
    Evictor(const Evictor &) = delete;
    Evictor &operator=(const Evictor &) = delete;
    ~Evictor();

    // False if the driver declined the kernel, so that a copy has to do.
    bool leaves_clean_lines() const { return reader_ != nullptr; }
    void evict() const;

private:
    const Gpu &gpu_;
    uint64_t bytes_;
    Buffer zeros_;
    CUmodule module_ = nullptr;
    CUfunction reader_ = nullptr;
};

} // namespace pitchcopy::bench
