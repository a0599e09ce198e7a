// The driver library, libcuda.so.1. It is opened at first need and never closed. `cu().cuFoo(...)`
// calls a function and throws a Failure if it fails or is missing; `cu().cuFoo.attempt(...)`
// returns the result. Any thread may call these, and none takes a lock.
#pragma once

#include "backends/cuda/driver/symbols.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

#include <array>
#include <atomic>

namespace pitchcopy::cuda {

// The one translator from the driver's results.
[[noreturn, gnu::cold]] void fail_call(const char *name, CUresult result);
[[noreturn, gnu::cold]] void fail_missing(const char *name);

template <class Function>
struct Symbol;

template <class... Parameters>
struct Symbol<CUresult(Parameters...)> {
    const char *name;
    CUresult (*function)(Parameters...);

    explicit operator bool() const noexcept { return function != nullptr; }

    // For a function that will be needed once it is too late to refuse.
    void require() const {
        if (function == nullptr)
            fail_missing(name);
    }

    CUresult attempt(Parameters... arguments) const noexcept {
        return function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_FOUND;
    }

    void check(CUresult result) const {
        if (result != CUDA_SUCCESS)
            function == nullptr ? fail_missing(name) : fail_call(name, result);
    }

    void operator()(Parameters... arguments) const { check(attempt(arguments...)); }
};

struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a name
#define PC_MEMBER(symbol, need) Symbol<decltype(::symbol)> symbol{#symbol, nullptr};
    PC_DRIVER_SYMBOLS(PC_MEMBER)
#undef PC_MEMBER

    // Why there is no driver; empty if there is one.
    std::array<char, 320> absence{};
    std::array<const char *, static_cast<size_t>(Need::count)> first_missing{};

    bool present() const noexcept {
        return absence[0] == '\0';
    }
    const char *missing(Need need) const noexcept {
        return first_missing[static_cast<size_t>(need)];
    }
    void require(Need need) const {
        if (missing(need) != nullptr)
            fail_missing(missing(need));
    }
};

inline constinit std::atomic<const Driver *> loaded_driver{nullptr};
[[gnu::cold]] const Driver &load_driver() noexcept;

// Opens the library the first time, and never initialises it. A failure is kept.
inline const Driver &cu() noexcept {
    const Driver *driver = loaded_driver.load(std::memory_order_acquire);
    return driver != nullptr ? *driver : load_driver();
}

// A child of a process whose driver was live inherits one that it must not call.
enum class Life { unseen, live, lost_to_fork };
inline constinit std::atomic<Life> driver_life{Life::unseen};
[[gnu::cold]] void watch_for_fork() noexcept;

inline void note_driver_live() noexcept {
    if (driver_life.load(std::memory_order_acquire) == Life::unseen)
        watch_for_fork();
}

inline bool lost_to_fork() noexcept {
    return driver_life.load(std::memory_order_relaxed) == Life::lost_to_fork;
}

[[noreturn, gnu::cold]] void refuse_driver();

// Fails unless a driver is there to be called, with all that any work needs.
inline void require_driver() {
    if (lost_to_fork() || !cu().present() || cu().missing(Need::any_work) != nullptr)
        refuse_driver();
}
// Also initialises it.
void start_driver();

// Adds the driver's path, its version and the symbols that it lacks, or why there is none.
void describe_driver(Text &text) noexcept;

} // namespace pitchcopy::cuda
