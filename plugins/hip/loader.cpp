#include "loader.hpp"

#include <dlfcn.h>
#include <link.h>

#include <string_view>

namespace pitchcopy::hip {
namespace {

std::string_view file_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

// How many shared objects the process has ever loaded.
unsigned long long count_loads() {
    unsigned long long loads = 0;
    dl_iterate_phdr(
        [](dl_phdr_info *object, size_t, void *result) {
            *static_cast<unsigned long long *>(result) = object->dlpi_adds;
            return 1;
        },
        &loads);
    return loads;
}

} // namespace

// By the start of the name, since Python packages carry the runtime with no version, or a hash.
std::vector<std::string> loaded_runtimes() {
    std::vector<std::string> paths;
    dl_iterate_phdr(
        [](dl_phdr_info *object, size_t, void *result) {
            if (file_name(object->dlpi_name).starts_with("libamdhip64"))
                static_cast<std::vector<std::string> *>(result)->emplace_back(object->dlpi_name);
            return 0;
        },
        &paths);
    return paths;
}

size_t count_loaded_runtimes() {
    thread_local unsigned long long loads_seen = 0;
    thread_local size_t count = 0;
    if (const unsigned long long loads = count_loads(); loads != loads_seen) {
        count = loaded_runtimes().size();
        loads_seen = loads;
    }
    return count;
}

Library open_runtime_library() {
    std::vector<std::string> candidates = loaded_runtimes();
    if (candidates.empty())
        candidates = {"libamdhip64.so.6", "libamdhip64.so.5"};
    Library library;
    for (const std::string &candidate : candidates) {
        if (void *handle = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL))
            return {handle, std::string(file_name(candidate)), {}};
        library.failure.append(library.failure.empty() ? "" : "; ").append(dlerror());
    }
    return library;
}

} // namespace pitchcopy::hip
