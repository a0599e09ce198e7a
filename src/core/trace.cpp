#include "core/trace.hpp"

// NVTX is a header of the CUDA Toolkit. A build from cuda.h alone has no ranges.
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define PC_NVTX(call) call
#else
#define PC_NVTX(call)
#endif

namespace pitchcopy {

[[gnu::hot]] TraceRange::TraceRange([[maybe_unused]] const char *name) noexcept {
    // NVTX would otherwise initialize itself in the first push, writing its function pointers
    // while other threads read them. A local static makes those threads wait instead.
    [[maybe_unused]] static const bool initialized = [] {
        PC_NVTX(nvtxInitialize(nullptr));
        return true;
    }();
    PC_NVTX(nvtxRangePushA(name));
}

[[gnu::hot]] TraceRange::~TraceRange() {
    PC_NVTX(nvtxRangePop());
}

} // namespace pitchcopy
