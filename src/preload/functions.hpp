// The driver's functions that the preload wraps, and what each wrapper calls in its turn.
//
// A program can come by a function in three ways, and each way has its own wrapper with its own
// successor. With one wrapper for all three, another interposer that the linked wrapper calls would
// be handed that same wrapper when it looked the driver up, and the two would call each other
// without end. Any thread may call anything here.
#pragma once

#include <atomic>
#include <cstddef>

namespace pitchcopy::preload {

enum class Way { linked, dlsym, proc_address };
inline constexpr size_t way_count = 3;

struct WrappedFunction {
    const char *symbol; // as the driver exports it; cuGetProcAddress takes it without suffixes
    int version;        // a CUDA version at which cuGetProcAddress gives this form
    bool per_thread;    // whether the null stream means the per-thread default stream
    void *(*wrapper)(Way way);
    std::atomic<void *> successors[way_count]{};

    std::atomic<void *> &successor(Way way) { return successors[static_cast<size_t>(way)]; }
};

struct WrappedFunctions {
    WrappedFunction *first, *last;

    WrappedFunction *begin() const { return first; }
    WrappedFunction *end() const { return last; }
};

WrappedFunctions wrapped_functions();

} // namespace pitchcopy::preload
