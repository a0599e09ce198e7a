// What the workers need of the operating system: starting, spinning, sleeping and waking. Nothing
// is kept between calls, and any thread may call.
#pragma once

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <chrono>
#include <cstdint>

namespace pitchcopy::threads {

using Clock = std::chrono::steady_clock;

constexpr size_t cache_line_bytes = 64;

namespace threshold {
// Longer than the gap between back-to-back copies, and about the time that a sleeper takes to come.
constexpr std::chrono::microseconds spin{100};
// A spinner may share its CPU with the thread that it waits for.
constexpr std::chrono::microseconds spin_between_yields{25};
// Starting a thread costs about 50 us, which is nothing once in this long.
constexpr std::chrono::seconds idle_life{2};
} // namespace threshold

// A joinable thread, on the process's CPUs and deaf to asynchronous signals. False if there is
// none.
bool start_thread(void *(*body)(void *), void *argument) noexcept;

// Not a cancellation point.
void join_thread(pthread_t thread) noexcept;

// Sleeps while `word` holds `value`, for `limit` at most. It may return early.
void sleep_on(std::atomic<uint32_t> &word, uint32_t value, std::chrono::nanoseconds limit) noexcept;
void wake_sleeper(std::atomic<uint32_t> &word) noexcept;

// One turn of a spin wait.
void relax() noexcept;

// False if the deadline came first.
template <class Condition>
bool spin_until(Clock::time_point deadline, Condition condition) noexcept {
    for (auto yielded = Clock::now();;) {
        for (int turn = 0; turn < 16; ++turn) {
            if (condition())
                return true;
            relax();
        }
        const auto now = Clock::now();
        if (now >= deadline)
            return false;
        if (now - yielded >= threshold::spin_between_yields) {
            sched_yield();
            yielded = now;
        }
    }
}

} // namespace pitchcopy::threads
