#include "suites/summary.hpp"

#include "harness/contenders.hpp"
#include "harness/target.hpp"
#include "harness/text.hpp"

namespace pitchcopy::bench {
namespace {

using Names = std::vector<std::string>;

// One suite's rows in one direction.
struct Section {
    const std::vector<Row> &rows;
    const char *suite;
    Direction direction;

    std::optional<double> time(const std::string &workload, const std::string &contender,
                               double Result::*which = &Result::median_us) const {
        for (const Row &row : rows)
            if (row.suite == suite && row.direction == direction && row.workload == workload &&
                row.result.contender == contender && row.result.outcome == Outcome::ok)
                return row.result.*which;
        return std::nullopt;
    }

    // Of the driver's best call, or of cuMemcpy3DAsync.
    std::optional<double> driver_time(const std::string &workload, bool best) const {
        std::vector<Result> results;
        for (const Row &row : rows)
            if (row.suite == suite && row.direction == direction && row.workload == workload)
                results.push_back(row.result);
        return best ? best_driver_time(results) : time(workload, "driver");
    }

    Names workloads_of(const std::string &contender) const {
        Names names;
        for (const Row &row : rows)
            if (row.suite == suite && row.direction == direction &&
                row.result.contender == contender)
                names.push_back(row.workload);
        return names;
    }

    std::vector<Figure> ratios(const Names &workloads, const char *over, const char *under) const {
        std::vector<Figure> figures;
        for (const std::string &name : workloads)
            figures.push_back({name, ratio(time(name, over), time(name, under))});
        return figures;
    }

    std::string judge(const Names &workloads, const char *over, const char *under, Bound bound,
                      double limit) const {
        return verdict({formatted("%s %s: %s / %s", suite, direction.name, over, under), bound,
                        limit, ratios(workloads, over, under)});
    }

    std::string near_dense(const Names &workloads, double limit) const {
        return judge(workloads, "pitchcopy", "dense", Bound::at_most, limit);
    }
};

Names shape_names() {
    Names names;
    for (const Workload &workload : named_shapes(Scale::full))
        names.push_back(workload.name);
    return names;
}

std::optional<double> mean_speedup(const Section &shapes, bool over_best_call) {
    std::vector<Figure> figures;
    for (const std::string &name : shape_names())
        figures.push_back({name, ratio(shapes.driver_time(name, over_best_call),
                                       shapes.time(name, "pitchcopy"))});
    return geometric_mean(figures);
}

// Paced runs are judged against the best call, and the others against cuMemcpy3DAsync.
std::string mean_speedups(const std::vector<Row> &rows, bool paced) {
    struct Limits {
        Direction direction;
        double paced, back_to_back;
    };
    const Limits table[] = {{d2d, 2.3, 3.1},         {h2d_pinned, 1.55, 1.55},
                            {d2h_pinned, 1.7, 1.65}, {h2d_pageable, 9, 10},
                            {d2h_pageable, 9, 8},    {h2h, 12, 9}};
    const auto baseline = [](bool best) { return best ? "best driver call" : "cuMemcpy3DAsync"; };
    std::string text;
    for (const Limits &limits : table) {
        const Section shapes{rows, "shapes", limits.direction};
        std::string line = verdict({formatted("%s: geometric mean of %s / pitchcopy",
                                              limits.direction.name, baseline(paced)),
                                    Bound::at_least,
                                    paced ? limits.paced : limits.back_to_back,
                                    {{"", mean_speedup(shapes, paced)}}});
        if (const auto second = mean_speedup(shapes, !paced); second && !line.empty())
            line.insert(line.size() - 1, formatted(" (%s: %.4g)", baseline(!paced), *second));
        text += line;
    }
    return text;
}

std::string each_shape(const std::vector<Row> &rows, bool paced) {
    std::string text;
    for (const Direction &direction : all_directions) {
        const Section shapes{rows, "shapes", direction};
        Target target = never_slower_than_driver(direction, paced);
        for (const std::string &name : shape_names())
            target.figures.push_back(
                {name, against_driver(direction, paced, shapes.time(name, "pitchcopy"),
                                      shapes.driver_time(name, paced))});
        text += verdict(target);
    }
    return text;
}

// Within 5% of the other build, but for device and pinned shapes, which the driver's calls judge.
std::string beside_other_build(const std::vector<Row> &rows) {
    std::string text =
        Section{rows, "shapes", d2d}.judge({"tile_64x64"}, "pitchcopy", "other", Bound::at_most, 1);
    for (const char *suite : {"shapes", "views", "batches", "graph", "strided"}) {
        for (const Direction &direction : all_directions) {
            const Section section{rows, suite, direction};
            const bool judged =
                std::string_view(suite) != "shapes" || direction.has_pageable_side();
            for (const auto &[ours, theirs] :
                 {std::pair("pitchcopy", "other"), std::pair("refill", "other_refill")}) {
                const Names workloads = section.workloads_of(theirs);
                if (judged)
                    text += section.judge(workloads, ours, theirs, Bound::at_most, 1.05);
                if (const auto mean = geometric_mean(section.ratios(workloads, ours, theirs)))
                    text += formatted("        %s %s: geometric mean of %s / %s: %.3f\n", suite,
                                      direction.name, ours, theirs, *mean);
            }
        }
    }
    return text;
}

std::string wide_shapes(const std::vector<Row> &rows) {
    const Names wide = {"subvolume", "interior", "matrix_block", "rgba_4k", "dense_256m"};
    std::string text = Section{rows, "shapes", d2d}.near_dense(wide, 1.10);
    text += Section{rows, "shapes", d2d}.near_dense({"odd_rows"}, 1.30);
    for (const Direction &direction : {h2d_pageable, d2h_pageable})
        text += Section{rows, "shapes", direction}.near_dense(wide, 1.3);
    return text;
}

std::string views_and_batches(const std::vector<Row> &rows) {
    const Section views{rows, "views", d2d}, batches{rows, "batches", d2d};
    std::string text = views.near_dense({"transpose_f32"}, 1.25);
    text += views.near_dense({"hwc_to_chw"}, 2);
    text += views.near_dense({"vertical_flip"}, 1.1);
    text += batches.near_dense({"halo26", "kv_pages"}, 1.15);
    text += batches.near_dense({"crops"}, 1.6);
    text += batches.near_dense({"tiles"}, 2);
    for (const Direction &direction : {h2d_pinned, d2h_pinned})
        text += Section{rows, "batches", direction}.near_dense({"kv_pages", "tiles"}, 1.2);
    text += batches.judge({"kv_pages", "tiles"}, "driver", "refill", Bound::at_least, 25);
    text += Section{rows, "graph", d2d}.judge({"halo26"}, "driver_graph", "pitchcopy",
                                              Bound::at_least, 6);
    return text;
}

std::string strided_floats(const std::vector<Row> &rows) {
    std::string text;
    for (const Direction &direction : {h2d_pinned, d2h_pinned, h2d_pageable, d2h_pageable}) {
        Names workloads = {"gather_floats"};
        if (direction.src == Memory::device)
            workloads.emplace_back("scatter_floats");
        text += Section{rows, "strided", direction}.judge(workloads, "pitchcopy", "by_hand",
                                                          Bound::at_most, 2);
    }
    return text;
}

std::string memory_limits(const std::vector<Row> &rows) {
    constexpr double staging_limit_mib = 4 * 32;
    Target host{"extra host memory in MiB", Bound::at_most, staging_limit_mib, {}};
    Target device{"extra device memory in MiB", Bound::at_most, staging_limit_mib, {}};
    for (const Row &row : rows) {
        if (!row.extra_memory)
            continue;
        const std::string label = row.direction.name + (" " + row.workload);
        host.figures.push_back({label, row.extra_memory->host_mib});
        device.figures.push_back({label, row.extra_memory->device_mib});
    }
    return verdict(host) + verdict(device);
}

std::string thread_costs(const std::vector<Row> &rows) {
    std::string text;
    for (const Direction &direction : all_directions) {
        const Section threads{rows, "threads", direction};
        std::string line;
        for (const std::string count : {"1", "2", "4", "auto"}) {
            std::vector<Figure> wall;
            double wall_sum = 0, cpu_sum = 0;
            for (const std::string &name : shape_names()) {
                wall.push_back({name, threads.time(name, "threads_" + count)});
                wall_sum += wall.back().value.value_or(0);
                cpu_sum += threads.time(name, "threads_" + count, &Result::cpu_us).value_or(0);
            }
            if (const auto mean = geometric_mean(wall))
                line += formatted("  %s: %.0f us, %.1f", count.c_str(), *mean, cpu_sum / wall_sum);
        }
        if (!line.empty())
            text += formatted("%-12s%s\n", direction.name, line.c_str());
    }
    return text.empty() ? text : "threads: geometric mean time, CPU time / time\n" + text;
}

} // namespace

std::string summary(const std::vector<Row> &rows, bool paced) {
    std::string text = mean_speedups(rows, paced) + each_shape(rows, paced);
    if (!paced)
        text += wide_shapes(rows) + views_and_batches(rows) + strided_floats(rows);
    return text + beside_other_build(rows) + memory_limits(rows) + thread_costs(rows);
}

} // namespace pitchcopy::bench
