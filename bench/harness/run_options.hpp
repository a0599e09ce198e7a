// The command-line options that the benchmark and the sweep share. For the main thread only.
#pragma once

#include "harness/arguments.hpp"
#include "harness/direction.hpp"

namespace pitchcopy::bench {

// `settings` is the benchmark's or the sweep's, and must outlive the parsing.
template <class Settings>
void add_run_options(Arguments &arguments, Settings &settings) {
    arguments.list("direction", settings.directions, "Only these directions", direction_names());
    arguments.text("csv", "FILE", settings.csv_path,
                   "Write every result to this file; - is stdout");
    arguments.count("budget-ms", settings.budget_ms,
                    "Time spent timing each contender; by default " +
                        std::to_string(settings.budget_ms),
                    0, 10000);
    arguments.flag("back-to-back", settings.back_to_back,
                   "Leave out the 2 ms that pass before each call");
    arguments.count("device", settings.device, "The CUDA device; by default 0");
    arguments.flag("quiet", settings.quiet, "Print failures and the summary, but no progress");
}

} // namespace pitchcopy::bench
