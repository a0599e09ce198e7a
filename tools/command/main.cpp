// The pitchcopy command's arguments.
#include "explain.hpp"
#include "harness/arguments.hpp"
#include "harness/program.hpp"
#include "info.hpp"
#include "suites/benchmark.hpp"

namespace pitchcopy::tool {
namespace {

using bench::add_count;

// Returns --width, which the region's other options need.
CLI::Option *add_region_options(CLI::App &app, Region &region) {
    const char *group = "The copy";
    CLI::Option *width = add_count(app, "--width", region.width, "Elements in a row")->group(group);
    const auto add = [&](const std::string &name, auto &count, const char *help) {
        add_count(app, name, count, help)->group(group)->needs(width);
    };
    add("--height", region.height, "Rows; by default 1");
    add("--depth", region.depth, "Slices, for a 3D copy");
    add("--element-size", region.element_size, "Bytes in an element; by default 1");
    const auto add_side = [&](const std::string &prefix, RegionSide &side) {
        add(prefix + "pitch", side.pitch, "Bytes from row to row; by default no padding");
        add(prefix + "height", side.height, "Rows in a whole slice; by default no padding");
        add(prefix + "x", side.x, "Origin, in elements");
        add(prefix + "y", side.y, "Origin, in rows");
        add(prefix + "z", side.z, "Origin, in slices");
        add(prefix + "size", side.size, "Bytes in the buffer; by default enough");
    };
    add_side("--src-", region.src);
    add_side("--dst-", region.dst);
    return width;
}

CLI::App *add_explain(CLI::App &app, Region &region, ExplainSettings &settings) {
    CLI::App *command =
        app.add_subcommand("explain", "Show a copy's layout and route, or why it is refused");
    add_region_options(*command, region)->required();
    command->add_option("--direction", settings.direction, "By default d2d, or h2h with no GPU")
        ->check(bench::is_direction());
    add_count(*command, "--device", settings.device, "The device")->capture_default_str();
    command->add_flag("--no-kernels", settings.no_kernels, "As with PC_FLAG_NO_KERNELS");
    return command;
}

CLI::App *add_bench(CLI::App &app, Region &region, bench::BenchmarkSettings &settings) {
    CLI::App *command = app.add_subcommand(
        "bench", "Time and verify copies beside the driver's: the suites, or the copy described");
    CLI::Option *width = add_region_options(*command, region);
    command->add_option("--suite", settings.suites, "Only these suites; by default all but memory")
        ->delimiter(',')
        ->check(CLI::IsMember(bench::suite_names()))
        ->excludes(width);
    command->add_option("--shape", settings.workloads, "Only the shapes, views or batches so named")
        ->delimiter(',')
        ->excludes(width);
    bench::add_run_options(*command, settings);
    return command;
}

int run(int argc, char **argv) {
    CLI::App app("Checked, fast 2D, 3D and strided copies between host and GPU memory",
                 "pitchcopy");
    app.require_subcommand(1);
    Region region;
    ExplainSettings explain_settings;
    bench::BenchmarkSettings bench_settings;
    const CLI::App *info =
        app.add_subcommand("info", "Show the driver found, missing symbols, back ends and devices");
    const CLI::App *explain = add_explain(app, region, explain_settings);
    const CLI::App *benchmark = add_bench(app, region, bench_settings);
    if (const std::optional<int> status = bench::parse(app, argc, argv))
        return *status;

    if (*info) {
        print_info();
        return EXIT_SUCCESS;
    }
    if (*explain) {
        print_explanation(region, explain_settings);
        return EXIT_SUCCESS;
    }
    if (benchmark->count("--width"))
        bench_settings.own_shape = shape_of(region);
    return bench::run_benchmark(bench_settings) ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace
} // namespace pitchcopy::tool

int main(int argc, char **argv) {
    using namespace pitchcopy;
    return bench::reporting_failure("pitchcopy", [&] { return tool::run(argc, argv); });
}
