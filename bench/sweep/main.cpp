// The sweep's arguments.
#include "gpu/thresholds.hpp"
#include "harness/program.hpp"
#include "harness/run_options.hpp"
#include "sweep/sweep.hpp"

#include <stdexcept>

namespace pitchcopy::bench {
namespace {

void set_threshold(const std::string &assignment) {
    const size_t equals = assignment.find('=');
    const std::string name = assignment.substr(0, equals);
    const auto value = parse_count(assignment.substr(equals + 1));
    if (equals == std::string::npos || !value)
        throw std::runtime_error("--set takes name=number, not " + assignment);
    if (!gpu::set_threshold(name.c_str(), *value))
        throw std::runtime_error("src/gpu/thresholds.hpp has no threshold named " + name);
}

int run(int argc, char **argv) {
    Arguments arguments("pitchcopy-sweep",
                        "Time every route that applies, the chosen one and the driver, on many "
                        "shapes",
                        {argv + 1, argv + argc});
    SweepSettings settings;
    arguments.count("seed", settings.seed, "For the random shapes; by default 1");
    arguments.count("count", settings.count,
                    "Random shapes, which take the directions in turn; by default 600", 1,
                    1'000'000);
    ShapeRanges &ranges = settings.ranges;
    arguments.size("min-row", ranges.min_row, "The narrowest row, in bytes or as in 4KiB");
    arguments.size("max-row", ranges.max_row, "The widest row");
    arguments.size("min-bytes", ranges.min_bytes, "The smallest total");
    arguments.size("max-bytes", ranges.max_bytes, "The largest total");
    arguments.size("max-span", ranges.max_span, "The largest buffer, gaps included");
    arguments.flag("shapes", settings.named_shapes, "The named shapes, in place of random ones");
    arguments.flag("views", settings.named_views, "The named views, in place of random shapes");
    arguments.list("only", settings.workloads, "Only these, as r17 or column, in each direction");
    arguments.list("set", settings.thresholds, "Change a routing threshold: name=value");
    arguments.count("seconds", settings.seconds, "Start no shape after this long");
    arguments.flag("blocking", settings.blocking,
                   "Time blocking copies, which may stage pinned memory, and not async ones");
    add_run_options(arguments, settings);
    arguments.parse();

    for (const std::string &assignment : settings.thresholds)
        set_threshold(assignment);
    return run_sweep(settings) ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace
} // namespace pitchcopy::bench

int main(int argc, char **argv) {
    using namespace pitchcopy::bench;
    return reporting_failure("pitchcopy-sweep", [&] { return run(argc, argv); });
}
