// The installed `pitchcopy`. Loading the C++ runtime and the library would delay every program that
// `pitchcopy run` starts by milliseconds, so this does `run` without them, and hands any other
// command line to the full command.
#include "command/launch.hpp"
#include "command/subcommands.hpp"
#include "harness/program.hpp"

namespace pitchcopy::tool {
namespace {

int run_or_hand_over(Arguments::Words words) {
    if (!words.empty() && words.front() == "run") {
        Arguments arguments("pitchcopy run", run_summary, {words.begin() + 1, words.end()});
        return run_subcommand(arguments);
    }
    words.insert(words.begin(), project_file("pitchcopy/pitchcopy", "pitchcopy"));
    return exec_command(std::move(words));
}

} // namespace
} // namespace pitchcopy::tool

int main(int argc, char **argv) {
    using namespace pitchcopy;
    return bench::reporting_failure("pitchcopy", [&] {
        return tool::run_or_hand_over({argv + 1, argv + argc});
    });
}
