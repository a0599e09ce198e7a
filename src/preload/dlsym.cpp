// Runs before a sanitizer has started, so this file is never instrumented, and calls no function
// that a sanitizer intercepts, such as strcmp.
#include "preload/dlsym.hpp"

#include <dlfcn.h>

namespace pitchcopy::preload {
namespace {

// dlsym has two versions, which are one function. Every glibc has the older.
#if defined(__x86_64__)
constexpr const char *oldest_version = "GLIBC_2.2.5";
#else
constexpr const char *oldest_version = "GLIBC_2.17";
#endif

// Accessed by builtins, since std::atomic's functions may be shared with instrumented files.
Dlsym *found_system = nullptr;
Dlsym *found_next = nullptr;

} // namespace

Dlsym *system_dlsym() {
    Dlsym *function = __atomic_load_n(&found_system, __ATOMIC_RELAXED);
    if (function == nullptr) {
        function = reinterpret_cast<Dlsym *>(dlvsym(RTLD_NEXT, "dlsym", oldest_version));
        __atomic_store_n(&found_system, function, __ATOMIC_RELAXED);
    }
    return function;
}

Dlsym *next_dlsym() {
    Dlsym *function = __atomic_load_n(&found_next, __ATOMIC_RELAXED);
    if (function == nullptr) {
        function = reinterpret_cast<Dlsym *>(system_dlsym()(RTLD_NEXT, "dlsym"));
        __atomic_store_n(&found_next, function, __ATOMIC_RELAXED);
    }
    return function;
}

} // namespace pitchcopy::preload
