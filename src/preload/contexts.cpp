#include "preload/contexts.hpp"

#include "preload/library.hpp"
#include "preload/lookup.hpp"
#include "preload/reentry.hpp"
#include "preload/settings.hpp"
#include "preload/tally.hpp"

#include <iterator>

#include <pthread.h>

namespace pitchcopy::preload {
namespace {

// One is held from before a primary context starts until it is prepared. Otherwise a second thread
// could retain it meanwhile, and launch a kernel. Devices that share a lock only take turns.
struct DeviceLock {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
};
constinit DeviceLock device_locks[16];

[[gnu::constructor]] void free_device_locks_after_fork() {
    pthread_atfork(nullptr, nullptr, [] {
        for (DeviceLock &lock : device_locks)
            lock = {};
    });
}

// Null if contexts are to be left as they are.
const PreloadEntries *library_for_new_context() {
    note_cuda_use();
    const PreloadEntries *entries = library();
    return settings().watch ? nullptr : entries;
}

} // namespace

void prepare_new_context(CUcontext context) {
    const ReentryGuard guard;
    if (const PreloadEntries *entries = guard.is_nested() ? nullptr : library_for_new_context())
        entries->prepare(context, with_limits({}));
}

CUresult retain_primary_context(bool /*per_thread*/, CUresult (*next)(CUcontext *, CUdevice),
                                CUcontext *context, CUdevice device) {
    const ReentryGuard guard;
    // These two may take the dynamic loader's lock, so they come before ours: a thread that waits
    // for ours may be running a constructor, and so hold the loader's.
    const PreloadEntries *entries = guard.is_nested() ? nullptr : library_for_new_context();
    const auto get_state = reinterpret_cast<decltype(&cuDevicePrimaryCtxGetState)>(
        driver_function("cuDevicePrimaryCtxGetState"));
    if (entries == nullptr || get_state == nullptr)
        return next(context, device);

    DeviceLock &lock = device_locks[static_cast<unsigned>(device) % std::size(device_locks)];
    pthread_mutex_lock(&lock.mutex);
    unsigned flags = 0;
    int active = 1;
    const bool starts = get_state(device, &flags, &active) == CUDA_SUCCESS && active == 0;
    const CUresult result = next(context, device);
    if (starts && result == CUDA_SUCCESS)
        entries->prepare(*context, with_limits({}));
    pthread_mutex_unlock(&lock.mutex);
    return result;
}

} // namespace pitchcopy::preload
