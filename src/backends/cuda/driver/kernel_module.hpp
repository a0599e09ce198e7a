// The embedded kernels, as loaded into one context.
#pragma once

#include "backends/cuda/driver/loader.hpp"
#include "gpu/kernels/descriptors.hpp"

#include <atomic>
#include <mutex>

namespace pitchcopy::cuda {

class KernelModule {
public:
    // Loads the kernels the first time, which waits for those running in the entered context.
    // Gives null, or why there are none.
    const char *load() { return settled_.load(std::memory_order_acquire) ? absence_ : settle(); }

    CUfunction function(kernels::Kernel kernel) const noexcept {
        return functions_[static_cast<size_t>(kernel)];
    }

private:
    const char *settle();
    const char *try_to_load();

    std::mutex lock_;
    std::atomic<bool> settled_{false};
    const char *absence_ = nullptr;
    std::array<CUfunction, static_cast<size_t>(kernels::Kernel::count)> functions_{};
};

} // namespace pitchcopy::cuda
