// The memory that the library keeps in one context between calls. It is made at first need, and
// never destroyed; pc_trim empties it. Any thread may use it.
#pragma once

#include "backends/cuda/memory/buffer_pool.hpp"
#include "backends/cuda/staging/ring.hpp"

namespace pitchcopy::cuda {

struct ContextResources {
    Rings rings;
    BufferPool device_buffers{PC_KIND_DEVICE}; // kernels' tables, and graphs' scratch memory
    BufferPool pinned_buffers{PC_KIND_PINNED}; // graphs' staging buffers

    void trim(CUcontext context);
};

ContextResources &resources_of(Context &context);

} // namespace pitchcopy::cuda
