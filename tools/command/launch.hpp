// For subcommands that start another program with some of the project's libraries preloaded.
// These functions change the process's environment, so only the main thread may call them.
#pragma once

#include <string>
#include <vector>

namespace pitchcopy::tool {

// The absolute path of one of the project's files, found from where this executable is, so that an
// installation can be moved. `installed` is relative to the library folder, and `built` to the root
// of the build tree. Throws if the file is in neither place.
std::string project_file(const std::string &installed, const std::string &built);

void set_variable(const char *name, const std::string &value);

// Of two preloaded libraries that define a symbol, the earlier one is used.
enum class PreloadPosition { first, last };

// Adds these paths to LD_PRELOAD, in their order, and keeps its other entries. A sanitizer's
// runtime at the front stays there, as it demands. Throws if LD_PRELOAD cannot hold a path.
void add_to_preload(const std::vector<std::string> &libraries, PreloadPosition position);

// Replaces this process with the command, which is looked for on PATH. If that fails, says why and
// returns the status that a shell would: 127 if there is no such command, else 126.
[[nodiscard]] int exec_command(std::vector<std::string> command);

} // namespace pitchcopy::tool
