#include "backends/host/loop_set.hpp"

#include <atomic>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace pitchcopy::host {
namespace {

#ifdef __x86_64__

constexpr const LoopSet *worst_first[] = {&baseline_loops, &avx2_loops, &avx512_loops};

bool has_all(unsigned bits, unsigned wanted) {
    return (bits & wanted) == wanted;
}

// __builtin_cpu_supports would bring in a constructor, which runs when the library is loaded.
[[gnu::cold]] unsigned count_supported() {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) == 0 || !has_all(ecx, bit_OSXSAVE | bit_AVX) ||
        __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) == 0)
        return 1;
    constexpr unsigned ymm_state = 0x06, zmm_state = 0xe0;
    unsigned saved_by_system = 0;
    asm volatile("xgetbv" : "=a"(saved_by_system), "=d"(edx) : "c"(0));
    if (!has_all(saved_by_system, ymm_state) || !has_all(ebx, bit_AVX2))
        return 1;
    // VBMI also rules out the first AVX-512 processors, which slow their clocks for it.
    const bool avx512 = has_all(saved_by_system, zmm_state) && has_all(ecx, bit_AVX512VBMI) &&
                        has_all(ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512VL);
    return avx512 ? 3 : 2;
}

#else

constexpr const LoopSet *worst_first[] = {&baseline_loops};

unsigned count_supported() {
    return 1;
}

#endif

// In a virtual machine, asking the processor takes microseconds.
constinit std::atomic<unsigned> supported{0};

} // namespace

[[gnu::hot]] const LoopSet *supported_loops(unsigned rank) noexcept {
    unsigned count = supported.load(std::memory_order_relaxed);
    if (count == 0) {
        count = count_supported();
        supported.store(count, std::memory_order_relaxed);
    }
    return rank < count ? worst_first[count - 1 - rank] : nullptr;
}

} // namespace pitchcopy::host
