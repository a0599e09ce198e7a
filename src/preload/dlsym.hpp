// The dlsym functions that stand behind the preload's own. Any thread may call these, at any time:
// a sanitizer looks symbols up before any constructor has run.
#pragma once

namespace pitchcopy::preload {

using Dlsym = void *(void *handle, const char *name);

// glibc's, for the preload's own lookups.
Dlsym *system_dlsym();
// The one that the program would have called: another interposer's, or else glibc's.
Dlsym *next_dlsym();

} // namespace pitchcopy::preload
