// Finds the HIP runtime's shared library. Any thread may call these; they never initialise it.
#pragma once

#include <string>
#include <vector>

namespace pitchcopy::hip {

// The paths of the HIP runtimes that the process has loaded, whatever their versions.
std::vector<std::string> loaded_runtimes();
// How many those are. Quick while nothing new has been loaded.
size_t count_loaded_runtimes();

struct Library {
    void *handle = nullptr;
    std::string name;    // such as libamdhip64.so.6
    std::string failure; // if there is no handle
};

// The runtime that the program already uses, since no other knows its memory. If there is none, the
// newest supported one that is installed. It is never closed.
Library open_runtime_library();

} // namespace pitchcopy::hip
