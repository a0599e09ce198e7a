// Which dlsym answers a call: ours for the driver's names, and the next one for all others. Like
// dlsym.cpp, this runs before a sanitizer has started, and calls nothing that one intercepts.
#include "preload/lookup.hpp"

namespace pitchcopy::preload {
namespace {

bool is_named_like_the_drivers(const char *name) {
    return name != nullptr && name[0] == 'c' && name[1] == 'u' && name[2] >= 'A' && name[2] <= 'Z';
}

} // namespace

// Called by dlsym_entry.S, which jumps to the function returned.
extern "C" Dlsym *pc_preload_choose_dlsym(void *handle, const char *name, const void *caller) {
    return is_named_like_the_drivers(name) ? dlsym_for_driver_name(handle, name, caller)
                                           : next_dlsym();
}

} // namespace pitchcopy::preload
