// A word of pinned memory by which a stream and the host tell each other that a step is done.
#pragma once

#include "backends/cuda/driver/loader.hpp"
#include "threads/thread.hpp"

namespace pitchcopy::cuda {

// Each use of a word has a value of its own, so the word is never cleared.
struct Signal {
    uint32_t *word = nullptr;
    CUdeviceptr on_device = 0;
    uint32_t value = 0;

    void raise() const noexcept { __atomic_store_n(word, value, __ATOMIC_RELEASE); }
    // False if the deadline came first.
    bool
    wait(threads::Clock::time_point deadline = threads::Clock::time_point::max()) const noexcept {
        return threads::spin_until(
            deadline, [this] { return __atomic_load_n(word, __ATOMIC_ACQUIRE) == value; });
    }

    // The same in stream order. False where the driver or the device cannot.
    bool queue_raise(CUstream stream) const noexcept {
        return cu().cuStreamWriteValue32_v2.attempt(stream, on_device, value, 0) == CUDA_SUCCESS;
    }
    bool queue_wait(CUstream stream) const noexcept {
        return cu().cuStreamWaitValue32_v2.attempt(stream, on_device, value,
                                                   CU_STREAM_WAIT_VALUE_EQ) == CUDA_SUCCESS;
    }
};

} // namespace pitchcopy::cuda
