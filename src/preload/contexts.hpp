// What the wrappers of the driver's context calls do: load pitchcopy's kernels and pin its staging
// ring in each new context, before the program learns of it.
//
// Loading a module waits for every kernel that runs in the context. Inside a copy, that would stall
// the program, or deadlock one whose kernel waits for that copy. A new context runs nothing yet.
// Any thread may call these.
#pragma once

#include <cuda.h>

namespace pitchcopy::preload {

// For a context that the calling thread has just created.
void prepare_new_context(CUcontext context);

CUresult retain_primary_context(bool per_thread, CUresult (*next)(CUcontext *, CUdevice),
                                CUcontext *context, CUdevice device);

template <class... Rest>
CUresult create_context(bool /*per_thread*/, CUresult (*next)(CUcontext *, Rest...),
                        CUcontext *context, Rest... rest) {
    const CUresult result = next(context, rest...);
    if (result == CUDA_SUCCESS)
        prepare_new_context(*context);
    return result;
}

} // namespace pitchcopy::preload
