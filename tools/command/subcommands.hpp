// Declares each subcommand's function. It adds its options to `arguments`, parses them, does its
// work on the main thread and returns the exit status. What it throws is printed, with status 1.
#pragma once

#include "harness/arguments.hpp"

namespace pitchcopy::tool {

using bench::Arguments;

#define SUBCOMMAND(name, summary)                                                                  \
    inline constexpr const char *name##_summary = (summary);                                       \
    int name##_subcommand(Arguments &arguments);
#include "subcommands.inc"
#undef SUBCOMMAND

} // namespace pitchcopy::tool
