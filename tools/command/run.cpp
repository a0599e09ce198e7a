// `pitchcopy run`: starts a command with the preload library, which takes its slow CUDA copies.
#include "launch.hpp"
#include "preload/variables.hpp"
#include "subcommands.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include <unistd.h>

namespace pitchcopy::tool {
namespace {

// Absolute, since the command's children may start elsewhere. Checked now, so that a long run does
// not end with nowhere to write.
std::string checked_report_file(const std::string &given, const Arguments &arguments) {
    if (given.empty() || given.back() == '/')
        arguments.refuse("--report-file needs a file's name, not '" + given + "'");
    const std::filesystem::path path = std::filesystem::absolute(given);
    if (access((path.parent_path() / ".").c_str(), W_OK) != 0)
        arguments.refuse("--report-file: cannot write in " + path.parent_path().string() + ": " +
                         std::strerror(errno));
    return path;
}

} // namespace

int run_subcommand(Arguments &arguments) {
    bool report = false, watch = false, no_kernels = false;
    std::string report_file;
    uint32_t threads = 0, blocks = 0;
    Arguments::Words command;
    arguments.flag("report", report, "At exit, list the copies seen and what became of them");
    arguments.text("report-file", "FILE", report_file,
                   "Write each process's report to FILE.PID, not to standard error");
    arguments.flag("watch", watch, "Take no copy, and report which would be taken");
    arguments.count("threads", threads,
                    "At most this many host threads for a copy; 0 lets it pick");
    arguments.count("blocks", blocks, "At most this many thread blocks in a kernel; 0 is no cap");
    arguments.flag("no-kernels", no_kernels, "Launch no kernel: use the copy engines alone");
    arguments.command(command);
    arguments.parse();

    // An option that is not given leaves its variable as it was.
    const auto pass_on = [&](const char *option, const char *variable, uint32_t value) {
        if (arguments.given(option))
            set_variable(variable, std::to_string(value));
    };
    pass_on("report", preload::report_variable, report);
    pass_on("watch", preload::watch_variable, watch);
    pass_on("threads", preload::threads_variable, threads);
    pass_on("blocks", preload::blocks_variable, blocks);
    pass_on("no-kernels", preload::no_kernels_variable, no_kernels);
    if (arguments.given("report-file"))
        set_variable(preload::report_file_variable, checked_report_file(report_file, arguments));
    set_variable(preload::command_pid_variable, std::to_string(getpid()));

    add_to_preload({project_file("libpitchcopy-preload.so", "src/libpitchcopy-preload.so")},
                   PreloadPosition::first);
    return exec_command(command);
}

} // namespace pitchcopy::tool
