// The kernels that the library embeds.
#include "gpu/kernels/machine.cuh"

#include "gpu/kernels/entries.hpp"

using namespace pitchcopy::kernels;

// 1,024 threads on a multiprocessor hold enough loads in flight, and allow 64 registers a thread.
#define PC_DEFINE(name, Argument, threads, body)                                                   \
    extern "C" __global__ void __launch_bounds__(threads, 1024 / (threads))                        \
        pitchcopy_##name(const __grid_constant__ Argument argument) {                              \
        body(argument);                                                                            \
    }
PC_KERNELS(PC_DEFINE)
