#include "preload/lookup.hpp"

#include "preload/functions.hpp"
#include "preload/reentry.hpp"

#include <cstring>

#include <cuda.h>
#include <dlfcn.h>

namespace pitchcopy::preload {
namespace {

// Once seen, the driver is kept loaded, since the wrappers hold addresses in it.
void *driver_handle() {
    static constinit std::atomic<void *> kept{nullptr};
    void *handle = kept.load();
    if (handle == nullptr) {
        handle = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
        if (handle != nullptr)
            kept.store(handle);
    }
    return handle;
}

WrappedFunction *function_exported_as(const char *symbol) {
    for (WrappedFunction &function : wrapped_functions()) {
        if (std::strcmp(function.symbol, symbol) == 0)
            return &function;
    }
    return nullptr;
}

bool is_form_of(const WrappedFunction &function, const char *name) {
    const size_t length = std::strcspn(function.symbol, "_");
    return std::strncmp(function.symbol, name, length) == 0 && name[length] == '\0';
}

// The library has already chosen a route for each copy that it hands to the driver.
bool is_in_libpitchcopy(const void *address) {
    constexpr char stem[] = "libpitchcopy.so";
    Dl_info object{};
    if (dladdr(address, &object) == 0 || object.dli_fname == nullptr)
        return false;
    const char *slash = std::strrchr(object.dli_fname, '/');
    return std::strncmp(slash != nullptr ? slash + 1 : object.dli_fname, stem, sizeof stem - 1) ==
           0;
}

// A wrapper has one successor for good. Any other address is handed out as it is.
void *wrapper_around(WrappedFunction &function, Way way, void *address) {
    void *successor = nullptr;
    function.successor(way).compare_exchange_strong(successor, address);
    return successor == nullptr || successor == address ? function.wrapper(way) : address;
}

// With no driver, the preload's exports must not be found in its place. This search starts after
// them, and so fails with the usual dlerror.
void *dlsym_past_the_preload(void * /*handle*/, const char *name) {
    return system_dlsym()(RTLD_NEXT, name);
}

// Only the driver's own function is wrapped: another library may export the same name.
void *dlsym_in_library(void *handle, const char *name) {
    const ReentryGuard guard;
    WrappedFunction &function = *function_exported_as(name);
    void *address = next_dlsym()(handle, name);
    if (address == nullptr)
        return nullptr;
    if (address == function.wrapper(Way::linked) && find_linked_successor(function) == nullptr)
        return dlsym_past_the_preload(handle, name);
    void *driver = driver_handle();
    const bool is_drivers = driver != nullptr && next_dlsym()(driver, name) == address;
    dlerror(); // the program's lookup has succeeded, whatever became of ours
    return is_drivers ? wrapper_around(function, Way::dlsym, address) : address;
}

} // namespace

Dlsym *dlsym_for_driver_name(void *handle, const char *name, const void *caller) {
    WrappedFunction *function = function_exported_as(name);
    if (function == nullptr || ReentryGuard::inside())
        return next_dlsym();
    if (handle == RTLD_DEFAULT || handle == RTLD_NEXT)
        return find_linked_successor(*function) != nullptr ? next_dlsym() : dlsym_past_the_preload;
    return is_in_libpitchcopy(caller) ? next_dlsym() : dlsym_in_library;
}

void *driver_function(const char *symbol) {
    void *driver = driver_handle();
    return driver != nullptr ? system_dlsym()(driver, symbol) : nullptr;
}

// RTLD_NEXT misses a driver that came in with a library opened as RTLD_LOCAL.
void *find_linked_successor(WrappedFunction &function) {
    void *successor = function.successor(Way::linked).load();
    if (successor != nullptr)
        return successor;
    driver_handle();
    successor = system_dlsym()(RTLD_NEXT, function.symbol);
    if (successor == nullptr)
        successor = driver_function(function.symbol);
    if (successor != nullptr)
        function.successor(Way::linked).store(successor);
    return successor;
}

// A later CUDA may give a name another signature, and what cuGetProcAddress returns need not be an
// exported address. So a function is recognised by asking again for the form that we know.
void *wrap_proc_address(const Resolver &resolver, const char *name, int version, void *address) {
    for (WrappedFunction &function : wrapped_functions()) {
        if (!is_form_of(function, name))
            continue;
        const uint64_t flags = function.per_thread ? CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
                                                   : CU_GET_PROC_ADDRESS_LEGACY_STREAM;
        if (version >= function.version &&
            resolver.resolve(resolver.get_proc_address, name, function.version, flags) == address)
            return wrapper_around(function, Way::proc_address, address);
    }
    return address;
}

} // namespace pitchcopy::preload
