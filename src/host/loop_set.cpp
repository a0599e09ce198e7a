#include "host/loop_set.hpp"

namespace pitchcopy::host {

const LoopSet *supported_loops(unsigned rank) noexcept {
#ifdef __x86_64__
    // A program's static constructor may get here before the compiler's own has run.
    __builtin_cpu_init();
    // VBMI also rules out the first AVX-512 processors, which slow their clocks for it.
    if (__builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl") && rank-- == 0)
        return &avx512_loops;
    if (__builtin_cpu_supports("avx2") && rank-- == 0)
        return &avx2_loops;
#endif
    return rank == 0 ? &baseline_loops : nullptr;
}

} // namespace pitchcopy::host
