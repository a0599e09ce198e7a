#include "backends/cuda/staging/deferred_thread.hpp"

#include "backends/cuda/memory/pointer.hpp"
#include "threads/thread.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <thread>

namespace pitchcopy::cuda {

// They only ever grow, and are compared modulo 2^32, as CU_STREAM_WAIT_VALUE_GEQ does.
struct DeferredJob::Counters {
    alignas(128) std::atomic<uint32_t> by_stream;
    alignas(128) std::atomic<uint32_t> by_host;
    alignas(128) uint32_t always_zero; // for trying whether the stream can write and wait
};

namespace {

using namespace std::chrono_literals;

struct Abandoned {};

// Longer than a chunk takes to cross PCIe, so that the thread does not sleep within a copy.
constexpr auto spin_for_stream = 400us;
// Then it sleeps between looks, for a small share of the time that it has waited so far.
constexpr int nap_share = 128;
constexpr std::chrono::nanoseconds shortest_nap = 20us, longest_nap = 1ms;

} // namespace

void DeferredJob::queue_stream_step(uint32_t step, CUstream stream) const {
    cu().cuStreamWriteValue32_v2(stream, counters_on_device_ + offsetof(Counters, by_stream),
                                 base_ + step, 0);
}

void DeferredJob::queue_wait_for_host(uint32_t step, CUstream stream) const {
    cu().cuStreamWaitValue32_v2(stream, counters_on_device_ + offsetof(Counters, by_host),
                                base_ + step, CU_STREAM_WAIT_VALUE_GEQ);
}

void DeferredJob::pass_host_step(uint32_t step) const noexcept {
    counters_->by_host.store(base_ + step, std::memory_order_release);
}

bool DeferredJob::stream_has_passed(uint32_t step) const noexcept {
    const uint32_t reached = counters_->by_stream.load(std::memory_order_acquire);
    return static_cast<int32_t>(reached - (base_ + step)) >= 0;
}

void DeferredJob::wait_for_stream(uint32_t step) const {
    const auto over = [&] { return abandoned_.load() || stream_has_passed(step); };
    const threads::Clock::time_point start = threads::Clock::now();
    threads::spin_until(start + spin_for_stream, over);
    while (!over()) {
        const std::chrono::nanoseconds waited = threads::Clock::now() - start;
        std::this_thread::sleep_for(std::clamp(waited / nap_share, shortest_nap, longest_nap));
    }
    if (abandoned_.load())
        throw Abandoned{};
}

bool DeferredThread::pin_counters() noexcept {
    const auto page = static_cast<size_t>(getpagesize());
    if (counters_ == nullptr) {
        void *mapped =
            mmap(nullptr, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped == MAP_FAILED)
            return false;
        counters_ = new (mapped) DeferredJob::Counters{};
    }
    if (counters_on_device_ == 0 && cu().cuMemHostUnregister &&
        cu().cuMemHostRegister_v2.attempt(counters_, page, CU_MEMHOSTREGISTER_DEVICEMAP) ==
            CUDA_SUCCESS) {
        PointerFacts facts;
        ask_about(reinterpret_cast<uint64_t>(counters_), facts);
        counters_on_device_ = facts.device_pointer;
        if (counters_on_device_ == 0)
            cu().cuMemHostUnregister.attempt(counters_);
    }
    return counters_on_device_ != 0;
}

void DeferredThread::unpin_counters() {
    if (counters_on_device_ != 0)
        cu().cuMemHostUnregister(counters_);
    counters_on_device_ = 0;
}

DeferredThread::Hold DeferredThread::hold(CUstream stream) noexcept {
    if (!pin_counters())
        return nullptr;
    const CUdeviceptr zero = counters_on_device_ + offsetof(DeferredJob::Counters, always_zero);
    if (cu().cuStreamWriteValue32_v2.attempt(stream, zero, 0, 0) != CUDA_SUCCESS ||
        cu().cuStreamWaitValue32_v2.attempt(stream, zero, 0, CU_STREAM_WAIT_VALUE_GEQ) !=
            CUDA_SUCCESS)
        return nullptr;
    const std::lock_guard lock(lock_);
    running_ = running_ || threads::start_thread(main, this);
    held_ = running_;
    return Hold(held_ ? this : nullptr);
}

void DeferredThread::Release::operator()(DeferredThread *thread) const noexcept {
    const std::lock_guard lock(thread->lock_);
    thread->held_ = false;
}

std::shared_ptr<DeferredJob> DeferredThread::submit(uint32_t steps, DeferredJob::Work work) {
    auto job = std::make_shared<DeferredJob>();
    job->counters_ = counters_;
    job->counters_on_device_ = counters_on_device_;
    job->base_ = next_base_;
    job->steps_ = steps;
    job->work_ = std::move(work);
    {
        const std::lock_guard lock(lock_);
        jobs_.push_back(job);
    }
    next_base_ += steps;
    changed_.notify_all();
    return job;
}

void DeferredThread::abandon_all() noexcept {
    std::unique_lock lock(lock_);
    for (const std::shared_ptr<DeferredJob> &job : jobs_)
        job->abandoned_.store(true);
    changed_.wait(lock, [this] { return jobs_.empty() || !jobs_.front()->abandoned_.load(); });
}

void DeferredThread::stop() noexcept {
    std::unique_lock lock(lock_);
    stopping_ = true;
    changed_.notify_all();
    changed_.wait(lock, [this] { return !running_; });
    stopping_ = false;
}

// Null once the thread should exit.
std::shared_ptr<DeferredJob> DeferredThread::next_job() {
    std::unique_lock lock(lock_);
    const auto wanted = [this] { return !jobs_.empty() || stopping_; };
    while (!changed_.wait_for(lock, threads::threshold::idle_life, wanted) && held_) {
    }
    if (!jobs_.empty())
        return jobs_.front();
    running_ = false;
    changed_.notify_all();
    return nullptr;
}

void *DeferredThread::main(void *self) noexcept {
    auto &thread = *static_cast<DeferredThread *>(self);
    pthread_detach(pthread_self());
    pthread_setname_np(pthread_self(), "pitchcopy");
    // By default Linux may lengthen each sleep by 50 us.
    prctl(PR_SET_TIMERSLACK, 1000UL);
    while (const std::shared_ptr<DeferredJob> job = thread.next_job()) {
        try {
            job->wait_for_stream(DeferredJob::arrival);
            job->work_(*job);
        } catch (const Abandoned &) { // NOLINT(bugprone-empty-catch): the job just ends early
        }
        job->pass_host_step(job->last_step());
        const std::lock_guard lock(thread.lock_);
        thread.jobs_.pop_front();
        thread.changed_.notify_all();
    }
    return nullptr;
}

} // namespace pitchcopy::cuda
