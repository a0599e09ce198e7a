// The thread that does the host's part of deferred copies (PC_FLAG_DEFERRED), in stream order.
//
// The thread and the stream talk through two counters in pinned memory: the stream writes one
// (cuStreamWriteValue32), which the thread polls, and waits for the other (cuStreamWaitValue32).
// There is no host function, since the driver runs those one at a time for the whole process. The
// thread never calls the driver, so it cannot be stuck behind a caller that waits for the stream.
//
// Each staging ring owns one. Whoever has leased the ring may call it; `abandon_all` needs no
// lease. The thread starts on demand and exits when it has been idle for a while.
#pragma once

#include "backends/cuda/driver/loader.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace pitchcopy::cuda {

// One deferred copy's range of the two counters. Steps count from 1, and each side passes them in
// order. Step 1 of the stream's is its arrival at the copy, which starts `work`.
class DeferredJob {
public:
    using Work = std::function<void(DeferredJob &)>;
    static constexpr uint32_t arrival = 1;

    // For the caller, which queues the stream's side.
    void queue_stream_step(uint32_t step, CUstream stream) const;
    void queue_wait_for_host(uint32_t step, CUstream stream) const;
    // The host passes this step by itself, once `work` has returned.
    uint32_t last_step() const noexcept { return steps_; }

    // For `work`. The wait throws if the job is abandoned, which ends the work.
    void pass_host_step(uint32_t step) const noexcept;
    bool stream_has_passed(uint32_t step) const noexcept;
    void wait_for_stream(uint32_t step) const;

private:
    friend class DeferredThread;
    struct Counters;

    Counters *counters_ = nullptr;
    CUdeviceptr counters_on_device_ = 0;
    uint32_t base_ = 0, steps_ = 0;
    Work work_;
    std::atomic<bool> abandoned_{false};
};

class DeferredThread {
public:
    struct Release {
        void operator()(DeferredThread *thread) const noexcept;
    };
    using Hold = std::unique_ptr<DeferredThread, Release>;

    // Gets all that `submit` needs, and keeps the thread from exiting. Null if the thread cannot
    // start, or the stream cannot write and wait for memory. The context is current.
    Hold hold(CUstream stream) noexcept;

    // Runs `work` once the stream has arrived, after the jobs before it. It takes `steps` steps.
    std::shared_ptr<DeferredJob> submit(uint32_t steps, DeferredJob::Work work);

    // For when the stream will never get further. On return no job touches memory any more.
    void abandon_all() noexcept;

    // Waits for the jobs, and ends the thread.
    void stop() noexcept;
    // After `stop`, in the live context.
    void unpin_counters();

private:
    bool pin_counters() noexcept;
    static void *main(void *self) noexcept;
    std::shared_ptr<DeferredJob> next_job();

    // Our own page, which is registered and never unmapped. The driver's pinned memory would
    // vanish under the polling thread if the context were destroyed.
    DeferredJob::Counters *counters_ = nullptr;
    CUdeviceptr counters_on_device_ = 0; // 0 unless it is registered
    uint32_t next_base_ = 0;

    std::mutex lock_;
    std::condition_variable changed_;
    std::deque<std::shared_ptr<DeferredJob>> jobs_; // the first is the one under way
    bool running_ = false, held_ = false, stopping_ = false;
};

} // namespace pitchcopy::cuda
