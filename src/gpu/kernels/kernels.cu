// The kernels that the library embeds.
#include "gpu/kernels/machine.cuh"

#include "gpu/kernels/entries.hpp"

using namespace pitchcopy::kernels;

// Four blocks a multiprocessor hold enough loads in flight, and allow 64 registers a thread.
#define PC_DEFINE(name, Argument, body)                                                            \
    extern "C" __global__ void __launch_bounds__(block_threads, 4)                                 \
        pitchcopy_##name(const __grid_constant__ Argument argument) {                              \
        body(argument);                                                                            \
    }
PC_KERNELS(PC_DEFINE)
