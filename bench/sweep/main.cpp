// The sweep's arguments.
#include "gpu/thresholds.hpp"
#include "harness/arguments.hpp"
#include "harness/program.hpp"
#include "sweep/sweep.hpp"

namespace pitchcopy::bench {
namespace {

void set_threshold(const std::string &assignment) {
    const size_t equals = assignment.find('=');
    const std::string name = assignment.substr(0, equals);
    const auto value = parse_count(assignment.substr(equals + 1));
    if (equals == std::string::npos || !value)
        throw std::runtime_error("--set takes name=number, not " + assignment);
    if (!cuda::set_threshold(name.c_str(), *value))
        throw std::runtime_error("src/gpu/thresholds.hpp has no threshold named " + name);
}

void add_range_options(CLI::App &app, ShapeRanges &ranges) {
    const auto add = [&](const char *name, uint64_t &bytes, const char *help) {
        app.add_option(name, bytes, help)
            ->transform(CLI::AsSizeValue(false).description(""))
            ->type_name("SIZE")
            ->capture_default_str();
    };
    add("--min-row", ranges.min_row, "The narrowest row, in bytes or as in 4KiB");
    add("--max-row", ranges.max_row, "The widest row");
    add("--min-bytes", ranges.min_bytes, "The smallest total");
    add("--max-bytes", ranges.max_bytes, "The largest total");
    add("--max-span", ranges.max_span, "The largest buffer, gaps included");
}

int run(int argc, char **argv) {
    CLI::App app("Time every route that applies, the chosen one and the driver, on many shapes",
                 "pitchcopy-sweep");
    SweepSettings settings;
    add_count(app, "--seed", settings.seed, "For the random shapes")->capture_default_str();
    add_count(app, "--count", settings.count, "Random shapes, which take the directions in turn")
        ->capture_default_str()
        ->check(CLI::Range(1, 1'000'000));
    add_range_options(app, settings.ranges);
    app.add_flag("--shapes", settings.named_shapes, "The named shapes, in place of random ones");
    app.add_flag("--views", settings.named_views, "The named views, in place of random shapes");
    app.add_option("--only", settings.workloads, "Only these, as r17 or column, in each direction")
        ->delimiter(',');
    app.add_option("--set", settings.thresholds, "Change a routing threshold: name=value")
        ->delimiter(',');
    add_count(app, "--seconds", settings.seconds, "Start no shape after this long");
    add_run_options(app, settings);
    if (const std::optional<int> status = parse(app, argc, argv))
        return *status;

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
