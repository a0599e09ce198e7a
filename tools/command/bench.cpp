// `pitchcopy bench`: the benchmark's suites, or the one copy that the options describe.
#include "harness/run_options.hpp"
#include "region.hpp"
#include "subcommands.hpp"
#include "suites/benchmark.hpp"

#include <cstdlib>

namespace pitchcopy::tool {

int bench_subcommand(Arguments &arguments) {
    bench::BenchmarkSettings settings;
    arguments.list("suite", settings.suites, "Only these suites; by default all but memory",
                   bench::suite_names());
    arguments.list("shape", settings.workloads, "Only the shapes, views or batches so named");
    arguments.list("contender", settings.contenders,
                   "Only these contenders, such as pitchcopy,other");
    arguments.text("beside", "LIBRARY", settings.other_library,
                   "Time this other build of libpitchcopy.so too, as the contender 'other'");
    bench::add_run_options(arguments, settings);
    if (const std::optional<Region> region = parse_with_region(arguments)) {
        for (const std::string filter : {"suite", "shape"})
            if (arguments.given(filter))
                arguments.refuse("--" + filter + " excludes --width");
        settings.own_shape = shape_of(*region);
    }
    return bench::run_benchmark(settings) ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace pitchcopy::tool
