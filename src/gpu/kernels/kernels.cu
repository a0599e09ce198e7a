// The kernels that the library embeds.
#include "gpu/kernels/machine.cuh"

#include "gpu/kernels/entries.hpp"

#include <type_traits>

using namespace pitchcopy::kernels;

// The permute kernels wait for a whole tile at a time, so want half as many threads again, where a
// multiprocessor holds that many.
template <class Argument>
constexpr int resident_threads =
    std::is_same_v<Argument, PermuteParams> &&__CUDA_ARCH__ >= 800 ? 1536 : 1024;

// 1,024 threads on a multiprocessor hold enough loads in flight, and allow 64 registers a thread.
#define PC_DEFINE(name, Argument, threads, body)                                                   \
    extern "C" __global__ void __launch_bounds__(threads, resident_threads<Argument> / (threads))  \
        pitchcopy_##name(const __grid_constant__ Argument argument) {                              \
        body(argument);                                                                            \
    }
PC_KERNELS(PC_DEFINE)
