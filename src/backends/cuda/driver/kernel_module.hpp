// The embedded kernels, as loaded into one context. Its Context owns it, and any thread may call
// it. Threads that need the kernels while one is loading them wait for that one attempt.
#pragma once

#include "backends/cuda/driver/loader.hpp"
#include "gpu/kernels/descriptors.hpp"

#include <atomic>
#include <mutex>

namespace pitchcopy::cuda {

class KernelModule {
public:
    // Loads the kernels the first time, which waits for those running in the current context.
    // Gives null, or why there are none.
    const char *load() { return settled_.load(std::memory_order_acquire) ? absence_ : settle(); }

    // These two load nothing.
    bool is_loaded() const noexcept {
        return settled_.load(std::memory_order_acquire) && absence_ == nullptr;
    }
    // "loaded", or why not; null if nothing has needed them yet.
    const char *status() const noexcept;

    CUfunction function(kernels::Kernel kernel) const noexcept {
        return functions_[static_cast<size_t>(kernel)];
    }

private:
    const char *settle();
    const char *try_to_load();
    const char *note_refusal(CUresult result) noexcept;

    std::mutex lock_;
    std::atomic<bool> tried_{false};
    std::atomic<bool> settled_{false}; // loaded, or refused for good
    const char *absence_ = nullptr;
    std::array<char, 160> refusal_{};
    std::array<CUfunction, static_cast<size_t>(kernels::Kernel::count)> functions_{};
};

} // namespace pitchcopy::cuda
