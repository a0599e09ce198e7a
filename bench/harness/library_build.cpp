#include "harness/library_build.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

namespace pitchcopy::bench {

LibraryBuild load_build(const std::string &path) {
    // Given a bare name, dlopen would search, and find the linked library.
    void *handle = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        throw std::runtime_error(std::string("cannot load ") + dlerror());
    const auto find = [&](const char *name) {
        void *function = dlsym(handle, name);
        if (!function)
            throw std::runtime_error(path + " is no pitchcopy library: it lacks " + name);
        return function;
    };
    LibraryBuild build;
#define PC_BENCH_FIND(name) build.name = reinterpret_cast<decltype(&::name)>(find(#name));
    PC_BENCH_LIBRARY_FUNCTIONS(PC_BENCH_FIND)
#undef PC_BENCH_FIND
    if (build.pc_prepare == linked_build.pc_prepare)
        throw std::runtime_error(path + " is the library that this program is already using");
    return build;
}

} // namespace pitchcopy::bench
