// The lock that lets one thread at a time run a back end's pc_backend_init; the registry owns it.
// Unlike a mutex, it is free in a child that was forked while another thread held it, with no fork
// handler to install first.
#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>

#include <unistd.h>

namespace pitchcopy {

class InitLock {
public:
    void lock() noexcept {
        const uint64_t self = this_thread();
        for (uint64_t seen = holder_.load();; seen = holder_.load()) {
            if (process_of(seen) != process_of(self) && holder_.compare_exchange_strong(seen, self))
                return;
            const timespec pause{0, 50'000};
            nanosleep(&pause, nullptr);
        }
    }

    void unlock() noexcept { holder_.store(0); }

    bool held_by_this_thread() const noexcept { return holder_.load() == this_thread(); }

private:
    static uint64_t this_thread() noexcept {
        return static_cast<uint64_t>(getpid()) << 32 | static_cast<uint32_t>(gettid());
    }

    static uint64_t process_of(uint64_t thread) noexcept { return thread >> 32; }

    std::atomic<uint64_t> holder_{0};
};

} // namespace pitchcopy
