// The pitchcopy command: hands the command line to the subcommand that it names.
#include "harness/program.hpp"
#include "harness/text.hpp"
#include "subcommands.hpp"

namespace pitchcopy::tool {
namespace {

struct Subcommand {
    const char *name, *summary;
    int (*function)(Arguments &);
};

constexpr Subcommand subcommands[] = {
#define SUBCOMMAND(name, summary) {#name, summary, name##_subcommand},
#include "subcommands.inc"
#undef SUBCOMMAND
};

int dispatch(Arguments::Words words) {
    std::string help = "Checked, fast 2D, 3D and strided copies between host and GPU memory\v"
                       "Subcommands, each with its own --help:";
    std::string names;
    for (const Subcommand &subcommand : subcommands) {
        help += bench::formatted("\n  %-9s%s", subcommand.name, subcommand.summary);
        names += std::string(names.empty() ? "" : ", ") + subcommand.name;
    }
    Arguments outer("pitchcopy", help, std::move(words));
    Arguments::Words rest;
    outer.command(rest, "SUBCOMMAND [ARGUMENT...]");
    outer.parse();

    for (const Subcommand &subcommand : subcommands) {
        if (rest.front() == subcommand.name) {
            Arguments inner("pitchcopy " + rest.front(), subcommand.summary,
                            {rest.begin() + 1, rest.end()});
            return subcommand.function(inner);
        }
    }
    outer.refuse("no subcommand is named " + rest.front() + "; there are " + names);
}

} // namespace
} // namespace pitchcopy::tool

int main(int argc, char **argv) {
    using namespace pitchcopy;
    return bench::reporting_failure("pitchcopy", [&] {
        return tool::dispatch({argv + 1, argv + argc});
    });
}
