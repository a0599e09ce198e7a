#include "sweep/sweep.hpp"

#include "harness/catalog.hpp"
#include "harness/tally.hpp"
#include "harness/text.hpp"
#include "sweep/eviction.hpp"
#include "sweep/limit.hpp"
#include "sweep/report.hpp"

#include <chrono>
#include <cstdio>

namespace pitchcopy::bench {
namespace {

using Clock = std::chrono::steady_clock;

bool is_random(const SweepSettings &settings) {
    return !settings.named_shapes && !settings.named_views;
}

ShapeRanges reduced(const ShapeRanges &ranges) {
    const auto row = [](uint64_t bytes) { return std::min(bytes, KiB); };
    return {row(ranges.min_row), row(ranges.max_row), 64, 8 * KiB, 256 * KiB};
}

std::vector<Workload> chosen_workloads(const SweepSettings &settings, Scale scale) {
    std::vector<Workload> workloads;
    if (settings.named_shapes)
        workloads = named_shapes(scale);
    if (settings.named_views)
        for (Workload &view : named_views(scale))
            workloads.push_back(std::move(view));
    if (is_random(settings)) {
        const ShapeRanges ranges =
            scale == Scale::full ? settings.ranges : reduced(settings.ranges);
        for (uint64_t i = 0; i < settings.count; ++i)
            workloads.push_back(
                workload_of(formatted("r%lu", i), {random_shape(settings.seed, i, ranges)}));
    }
    for (const std::string &name : settings.workloads)
        if (std::none_of(workloads.begin(), workloads.end(),
                         [&](const Workload &workload) { return workload.name == name; }))
            throw std::runtime_error("no shape of this sweep is named " + name);
    std::erase_if(workloads,
                  [&](const Workload &each) { return !admits(settings.workloads, each.name); });
    return workloads;
}

class Sweep {
public:
    explicit Sweep(const SweepSettings &settings)
        : settings_(settings), gpu_(settings.device), rig_(gpu_), evictor_(gpu_),
          workloads_(chosen_workloads(settings, gpu_.is_mock() ? Scale::reduced : Scale::full)),
          csv_(settings.csv_path) {}

    bool run() {
        csv_.write(sweep_columns());
        const std::vector<Direction> directions = directions_named(settings_.directions);
        const Workload dense = workload_of(
            "dense", {gpu_.is_mock() ? dense_shape(KiB, 16) : dense_shape(16 * KiB, 16 * KiB)});
        rig_.reserve({&dense, 1});
        rig_.reserve(workloads_);
        const Limits limits(rig_, dense, directions, !settings_.back_to_back);

        // A random shape gets one direction, unless it was asked for by name.
        const bool in_turn = is_random(settings_) && settings_.workloads.empty();
        try {
            for (; done_ < workloads_.size() && !is_out_of_time(); ++done_) {
                rig_.load(workloads_[done_]);
                for (size_t i = 0; i < directions.size(); ++i) {
                    if (in_turn && i != done_ % directions.size())
                        continue;
                    run_case(limits, directions[i], false);
                    if (directions[i] == d2d)
                        run_case(limits, d2d, true);
                }
            }
        } catch (const std::exception &failure) {
            tally_.stop(failure.what());
        }
        const std::string text =
            sweep_summary(rows_, !settings_.back_to_back) + conditions(limits) + tally_.text();
        std::fputs(text.c_str(), settings_.csv_path == "-" ? stderr : stdout);
        return tally_.passed();
    }

private:
    double elapsed_seconds() const {
        return std::chrono::duration<double>(Clock::now() - start_).count();
    }
    bool is_out_of_time() const {
        return settings_.seconds && elapsed_seconds() > settings_.seconds;
    }

    void run_case(const Limits &limits, Direction direction, bool cold) {
        const Workload &workload = workloads_[done_];
        Timing timing = {static_cast<double>(settings_.budget_ms), {}, !settings_.back_to_back};
        if (cold)
            timing.before_each = [this] { evictor_.evict(); };
        const SweepRow &row = rows_.emplace_back(
            SweepRow{&workload, direction, cold, limits.limit_us(workload.views.front(), direction),
                     race_routes(rig_, direction, settings_.blocking ? 0 : PC_FLAG_ASYNC, timing)});
        csv_.write(sweep_fields(row));
        if (!settings_.quiet)
            std::fprintf(stderr, "%s\n", describe(row).c_str());
        // The chosen way's time is there under two names.
        tally_.verified += row.race.times_us.size() - row.race.times_us.count("chosen");
        for (const std::string &failure : row.race.failures)
            tally_.fail(describe(row) + "; " + failure);
        gpu_.throw_if_lost();
    }

    std::string conditions(const Limits &limits) const {
        std::string text = gpu_.description() + "\n" + limits.description() + "\n";
        if (!evictor_.leaves_clean_lines())
            text += "cold times follow a copy, and include writing its lines back\n";
        text +=
            formatted("%zu of %zu shapes in %.0f s", done_, workloads_.size(), elapsed_seconds());
        text += settings_.back_to_back ? ", back to back" : ", paced";
        text += settings_.blocking ? ", blocking" : ", async";
        if (is_random(settings_))
            text += formatted(", seed %lu", settings_.seed);
        for (const std::string &threshold : settings_.thresholds)
            text += ", " + threshold;
        return text + "; times in us, * chosen\n";
    }

    const SweepSettings &settings_;
    const Clock::time_point start_ = Clock::now();
    Gpu gpu_;
    Rig rig_;
    Evictor evictor_;
    const std::vector<Workload> workloads_;
    CsvFile csv_;
    size_t done_ = 0;
    std::vector<SweepRow> rows_;
    Tally tally_;
};

} // namespace

bool run_sweep(const SweepSettings &settings) {
    check_ranges(settings.ranges);
    return Sweep(settings).run();
}

} // namespace pitchcopy::bench
