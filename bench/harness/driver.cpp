#include "harness/driver.hpp"

#include "harness/text.hpp"

#include <dlfcn.h>

namespace pitchcopy::bench {

void *find_driver_symbol(const char *name) {
    static void *const library = [] {
        void *handle = dlopen("libcuda.so.1", RTLD_NOW);
        if (!handle)
            throw std::runtime_error(formatted("no CUDA driver: %s", dlerror()));
        return handle;
    }();
    return dlsym(library, name);
}

void throw_missing_symbol(const char *name) {
    throw Unavailable(formatted("the driver lacks %s", name));
}

void throw_driver_error(const char *name, CUresult result) {
    const char *text = nullptr;
    driver().cuGetErrorName.attempt(result, &text);
    throw std::runtime_error(
        formatted("%s gave %d (%s)", name, static_cast<int>(result), text ? text : "unknown"));
}

const Driver &driver() {
    static const Driver functions;
    return functions;
}

} // namespace pitchcopy::bench
