// The one function that the porting header needs from the library, beyond the copies.
#pragma GCC visibility push(default)
#include <pitchcopy/compat/base.h>
#pragma GCC visibility pop

#include <atomic>

#include <dlfcn.h>

void *pc_compat_driver_symbol(const char *name) {
    // Never closed, so that the addresses handed out stay valid.
    static constinit std::atomic<void *> driver{nullptr};
    void *handle = driver.load();
    if (handle == nullptr) {
        handle = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
        if (handle == nullptr)
            return nullptr;
        driver.store(handle);
    }
    // Through a volatile, so that this is no tail call: the preload library knows pitchcopy's own
    // lookups by their return address.
    void *volatile symbol = name != nullptr ? dlsym(handle, name) : nullptr;
    return symbol;
}
