#include "suites/benchmark.hpp"

#include "harness/library.hpp"
#include "harness/tally.hpp"
#include "harness/text.hpp"
#include "suites/footprint.hpp"
#include "suites/summary.hpp"

#include <cstdio>
#include <utility>

namespace pitchcopy::bench {
namespace {

const char *name_of(Outcome outcome) {
    if (outcome == Outcome::ok)
        return "ok";
    return outcome == Outcome::skipped ? "skipped" : "failed";
}

std::vector<Suite> chosen_suites(const BenchmarkSettings &settings) {
    if (settings.own_shape)
        return {own_shape_suite(*settings.own_shape)};
    std::vector<Suite> suites = all_suites();
    std::erase_if(suites, [&](const Suite &suite) {
        return settings.suites.empty() ? suite.watches_memory
                                       : !admits(settings.suites, suite.name);
    });
    return suites;
}

// The suite's contenders that the settings admit. The other build does whatever "pitchcopy" and
// "refill" do, right after them.
std::vector<Contender> chosen_contenders(const BenchmarkSettings &settings, const Suite &suite,
                                         const Workload &workload, Direction direction,
                                         const std::optional<LibraryBuild> &other) {
    std::vector<Contender> contenders;
    for (const Contender &contender : suite.contenders(workload, direction)) {
        contenders.push_back(contender);
        if (other && (contender.name == "pitchcopy" || contender.name == "refill"))
            contenders.push_back({contender.name == "refill" ? "other_refill" : "other",
                                  [build = &*other, prepare = contender.prepare](Job job) {
                                      job.build = build;
                                      return prepare(job);
                                  }});
    }
    std::erase_if(contenders,
                  [&](const Contender &each) { return !admits(settings.contenders, each.name); });
    return contenders;
}

std::optional<LibraryBuild> other_build(const BenchmarkSettings &settings) {
    if (settings.other_library.empty())
        return std::nullopt;
    return load_build(settings.other_library);
}

// Refuses filters that name no workload or contender, or together leave nothing.
size_t count_cases(const BenchmarkSettings &settings, const std::optional<LibraryBuild> &other) {
    size_t count = 0;
    std::vector<std::string> unknown = settings.workloads;
    std::vector<std::string> absent = settings.contenders;
    std::string known;
    for (const Suite &suite : chosen_suites(settings)) {
        known += formatted("\n  %s:", suite.name);
        for (const Workload &workload : suite.workloads(Scale::reduced)) {
            known += " " + workload.name;
            std::erase(unknown, workload.name);
            if (!admits(settings.workloads, workload.name))
                continue;
            for (const Direction &direction : directions_named(settings.directions)) {
                const std::vector<Contender> contenders =
                    chosen_contenders(settings, suite, workload, direction, other);
                count += !contenders.empty();
                for (const Contender &contender : contenders)
                    std::erase(absent, contender.name);
            }
        }
    }
    if (!unknown.empty())
        throw std::runtime_error("no shape is named " + unknown.front() + "; there are" + known);
    if (!absent.empty())
        throw std::runtime_error("none of those cases has a contender named " + absent.front());
    if (count == 0)
        throw std::runtime_error("those suites measure nothing in those directions");
    return count;
}

class Benchmark {
public:
    explicit Benchmark(const BenchmarkSettings &settings)
        : settings_(settings), other_(other_build(settings)), cases_(count_cases(settings, other_)),
          gpu_(settings.device), rig_(gpu_), csv_(settings.csv_path) {
        if (other_)
            call(other_->pc_prepare, settings.device);
    }

    bool run() {
        csv_.write({"suite", "shape", "direction", "contender", "copies", "bytes", "status",
                    "median_us", "min_us", "cpu_us", "samples", "extra_host_mib",
                    "extra_device_mib", "route", "problem", "device", "pace"});
        const std::string title = gpu_.description() + "; " + pace();
        if (!settings_.quiet)
            std::fprintf(stderr, "%s; times in us\n", title.c_str());
        try {
            for (const Suite &suite : chosen_suites(settings_))
                run_suite(suite);
        } catch (const std::exception &failure) {
            tally_.stop(failure.what());
        }
        if (other_)
            other_->pc_trim();
        const std::string text = "\n" + title + "\n" + own_results_ +
                                 summary(rows_, !settings_.back_to_back) + tally_.text();
        std::fputs(text.c_str(), settings_.csv_path == "-" ? stderr : stdout);
        return tally_.passed();
    }

private:
    const char *pace() const { return settings_.back_to_back ? "back to back" : "paced"; }

    void run_suite(const Suite &suite) {
        std::vector<Workload> workloads =
            suite.workloads(gpu_.is_mock() ? Scale::reduced : Scale::full);
        std::erase_if(workloads, [&](const Workload &each) {
            return !admits(settings_.workloads, each.name);
        });
        rig_.reserve(workloads);
        for (const Workload &workload : workloads) {
            bool loaded = false;
            for (const Direction &direction : directions_named(settings_.directions)) {
                const std::vector<Contender> contenders =
                    chosen_contenders(settings_, suite, workload, direction, other_);
                if (contenders.empty())
                    continue;
                if (!std::exchange(loaded, true))
                    rig_.load(workload);
                run_case(suite, workload, direction, contenders);
                gpu_.throw_if_lost();
            }
        }
    }

    void run_case(const Suite &suite, const Workload &workload, Direction direction,
                  const std::vector<Contender> &contenders) {
        const std::vector<Result> results =
            measure(rig_, direction, contenders,
                    {static_cast<double>(settings_.budget_ms), {}, !settings_.back_to_back});
        std::string line = formatted("[%3zu/%zu] %s %-12s %-15s", ++done_, cases_, suite.name,
                                     direction.name, workload.name.c_str());
        for (const Result &result : results) {
            Row row{suite.name, workload.name, direction, result};
            if (suite.watches_memory && result.contender == "pitchcopy" && result.time())
                row.extra_memory = extra_memory(rig_.job(direction));
            record(row, workload);
            line += " " + result.contender + " " +
                    (result.time() ? formatted("%.1f", result.median_us) : name_of(result.outcome));
        }
        const std::string &route = results.front().route;
        line += "  " + route.substr(0, route.find_first_of(":,;\n"));
        // With one shape of the user's, these lines are the result and not only progress.
        if (settings_.own_shape)
            own_results_ += line.substr(line.find(direction.name)) + "\n";
        else if (!settings_.quiet)
            std::fprintf(stderr, "%s\n", line.c_str());
    }

    void record(const Row &row, const Workload &workload) {
        const Result &result = row.result;
        const auto time = [&](double us) { return result.time() ? formatted("%.2f", us) : ""; };
        const auto extra = [&](double Footprint::*where) {
            return row.extra_memory ? formatted("%.1f", *row.extra_memory.*where) : "";
        };
        csv_.write({row.suite, row.workload, row.direction.name, result.contender,
                    std::to_string(workload.views.size()), std::to_string(workload.bytes),
                    name_of(result.outcome), time(result.median_us), time(result.min_us),
                    time(result.cpu_us), std::to_string(result.samples),
                    extra(&Footprint::host_mib), extra(&Footprint::device_mib), result.route,
                    result.problem, gpu_.description(), pace()});
        if (result.outcome == Outcome::failed)
            tally_.fail(formatted("%s %s %s, %s: %s", row.suite.c_str(), row.direction.name,
                                  row.workload.c_str(), result.contender.c_str(),
                                  result.problem.c_str()));
        else
            ++(result.time() ? tally_.verified : tally_.skipped);
        rows_.push_back(row);
    }

    const BenchmarkSettings &settings_;
    std::optional<LibraryBuild> other_;
    size_t cases_, done_ = 0;
    Gpu gpu_;
    Rig rig_;
    CsvFile csv_;
    std::vector<Row> rows_;
    Tally tally_;
    std::string own_results_;
};

} // namespace

std::vector<std::string> suite_names() {
    std::vector<std::string> names;
    for (const Suite &suite : all_suites())
        names.emplace_back(suite.name);
    return names;
}

bool run_benchmark(const BenchmarkSettings &settings) {
    return Benchmark(settings).run();
}

} // namespace pitchcopy::bench
