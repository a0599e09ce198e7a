#include "launch.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace pitchcopy::tool {
namespace {

// The loader splits LD_PRELOAD at both spaces and colons, and has no way to escape either.
std::vector<std::string> preloaded_libraries() {
    const char *variable = std::getenv("LD_PRELOAD");
    std::string text = variable ? variable : "";
    std::replace(text.begin(), text.end(), ' ', ':');
    std::istringstream stream(text);
    std::vector<std::string> entries;
    for (std::string entry; std::getline(stream, entry, ':');)
        if (!entry.empty())
            entries.push_back(entry);
    return entries;
}

bool is_sanitizer_runtime(const std::string &library) {
    const std::string name = std::filesystem::path(library).filename();
    return name.starts_with("libasan.") || name.starts_with("libtsan.") ||
           name.starts_with("libclang_rt.");
}

} // namespace

std::string project_file(const std::string &installed, const std::string &built) {
    namespace fs = std::filesystem;
    const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
    // The front is installed in bindir, and the full command one level below the library folder.
    for (const fs::path &place : {folder / PITCHCOPY_BINDIR_TO_LIBDIR / installed,
                                  folder.parent_path() / installed, folder.parent_path() / built})
        if (fs::exists(place))
            return place.lexically_normal();
    throw std::runtime_error("the installation of " + folder.string() + "/pitchcopy lacks " +
                             installed + " in its library folder");
}

void set_variable(const char *name, const std::string &value) {
    if (setenv(name, value.c_str(), 1) != 0)
        throw std::bad_alloc();
}

void add_to_preload(const std::vector<std::string> &libraries, PreloadPosition position) {
    std::vector<std::string> entries = preloaded_libraries();
    for (const std::string &library : libraries) {
        if (library.find_first_of(" :") != std::string::npos)
            throw std::runtime_error("cannot preload '" + library +
                                     "': LD_PRELOAD cannot hold a path with a space or a colon. "
                                     "Install pitchcopy in a folder whose path has neither");
        std::erase(entries, library);
    }
    const auto where = position == PreloadPosition::last
                           ? entries.end()
                           : std::find_if_not(entries.begin(), entries.end(), is_sanitizer_runtime);
    entries.insert(where, libraries.begin(), libraries.end());

    std::string text;
    for (const std::string &entry : entries)
        text += (text.empty() ? "" : ":") + entry;
    if (setenv("LD_PRELOAD", text.c_str(), 1) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot set LD_PRELOAD");
}

int exec_command(std::vector<std::string> command) {
    constexpr int exit_cannot_execute = 126, exit_not_found = 127;
    std::vector<char *> argv;
    argv.reserve(command.size() + 1);
    for (std::string &word : command)
        argv.push_back(word.data());
    argv.push_back(nullptr);
    std::fflush(nullptr);
    execvp(command.front().c_str(), argv.data());
    const int cause = errno;
    std::fprintf(stderr, "pitchcopy: cannot run %s: %s\n", argv.front(), std::strerror(cause));
    return cause == ENOENT ? exit_not_found : exit_cannot_execute;
}

} // namespace pitchcopy::tool
