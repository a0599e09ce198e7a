#include "preload/library.hpp"

#include "preload/dlsym.hpp"
#include "preload/settings.hpp"

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstring>

#include <dlfcn.h>

namespace pitchcopy::preload {
namespace {

constexpr char library_name[] = "libpitchcopy.so.1";

constinit std::atomic<const PreloadEntries *> opened_entries{nullptr};
constinit std::atomic<bool> given_up{false};

const PreloadEntries *give_up(const char *reason) {
    if (!given_up.exchange(true))
        std::fprintf(stderr, "pitchcopy: every copy is left to the driver: %s\n", reason);
    return nullptr;
}

// The loader noted the preload's folder at start-up, so the program may since have changed its
// working directory.
void *open_beside_the_preload() {
    char path[PATH_MAX + sizeof library_name + 1];
    Dl_info object{};
    void *self = nullptr;
    if (dladdr1(library_name, &object, &self, RTLD_DL_LINKMAP) == 0 ||
        dlinfo(self, RTLD_DI_ORIGIN, path) != 0)
        return nullptr;
    const size_t folder_length = std::strlen(path);
    std::snprintf(path + folder_length, sizeof path - folder_length, "/%s", library_name);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

// No lock, since dlopen takes the loader's. Threads that race come to the same result.
const PreloadEntries *open_library() {
    if (settings().fault[0] != '\0')
        return give_up(settings().fault);
    // A program that calls pitchcopy itself shares its threads and rings with the preload.
    void *handle = dlopen(library_name, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
    if (handle == nullptr)
        handle = open_beside_the_preload();
    if (handle == nullptr) {
        const char *reason = dlerror();
        return give_up(reason != nullptr ? reason : "the preload library's folder is unknown");
    }
    const auto entry = reinterpret_cast<decltype(&pc_private_preload)>(
        system_dlsym()(handle, "pc_private_preload"));
    const PreloadEntries *entries = entry != nullptr ? entry(offer_version) : nullptr;
    if (entries == nullptr) {
        dlerror();
        return give_up("the program's libpitchcopy.so.1 is of another release than the preload");
    }
    entries->open_driver();
    opened_entries.store(entries);
    return entries;
}

} // namespace

const PreloadEntries *library() {
    const PreloadEntries *entries = opened_entries.load();
    return entries != nullptr || given_up.load() ? entries : open_library();
}

} // namespace pitchcopy::preload
