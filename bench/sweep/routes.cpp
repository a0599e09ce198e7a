#include "sweep/routes.hpp"

#include "gpu/thresholds.hpp"
#include "harness/contenders.hpp"

namespace pitchcopy::bench {
namespace {

using gpu::Forced;
using gpu::Route;
using kernels::Body;

// In the order of way_names.
const std::array<Forced, way_names.size()> forcings = {{{Route::engine, {}},
                                                        {Route::kernel, Body::vectorized},
                                                        {Route::kernel, Body::realigned},
                                                        {Route::kernel, Body::tile},
                                                        {Route::staged, {}},
                                                        {Route::host, {}}}};

// Past these predictions, the driver's copy is timed once, or not at all.
constexpr double slow_us = 10'000, hopeless_us = 150'000;

// Forces a way for as long as it lives.
struct Forcing {
    explicit Forcing(const Forced &way) { gpu::forced() = way; }
    ~Forcing() { gpu::forced() = {}; }
};

Prepared forced_copy(const Job &job, const Forced &way) {
    const Forcing while_explaining(way);
    Prepared copy = single_copy(job);
    copy.run = [way, run = copy.run] {
        const Forcing while_running(way);
        run();
    };
    return copy;
}

Job with_flags(Job job, uint32_t flags) {
    job.flags = flags;
    return job;
}

// An explanation starts with the route, and for a kernel goes on with "(its name)".
std::string way_in(const std::string &explanation) {
    const std::string kernel = "kernel (";
    const size_t start = explanation.starts_with(kernel) ? kernel.size() : 0;
    return explanation.substr(start, explanation.find_first_of(" :,;)\n", start) - start);
}

// Unless its innermost axis is dense on both sides, each element is a row to the driver.
double predicted_view_us(const View &view) {
    constexpr double row_us = 0.01;
    const Axis &inner = view.axes.front();
    const bool dense = inner.src_stride == inner.dst_stride &&
                       inner.dst_stride == static_cast<int64_t>(view.element_size);
    return dense ? 0 : static_cast<double>(view.elements()) * row_us;
}

// From the driver's cost for each row on an H100; its time for the bytes is left out.
double predicted_driver_us(const Job &job, bool by_3d_call) {
    if (job.workload->shapes.empty())
        return predicted_view_us(job.workload->views.front());
    const Shape &shape = job.workload->shapes.front();
    double row_ns = job.direction == d2d ? 0.6 : 2;
    if (job.direction.has_pageable_side())
        row_ns = by_3d_call && shape.depth > 1 ? 250 : 6;
    return static_cast<double>(shape.height * shape.depth) * row_ns / 1000;
}

void add_unless_hopeless(std::vector<Contender> &contenders, Contender contender, const Job &job) {
    const bool by_3d_call = contender.name == "driver" || contender.name == "engine";
    const double predicted_us = predicted_driver_us(job, by_3d_call);
    contender.known_slow = predicted_us > slow_us;
    if (predicted_us < hopeless_us)
        contenders.push_back(std::move(contender));
}

// The chosen way is timed once, as "chosen", so that noise cannot make it lose to itself.
std::vector<Contender> contenders_for(const Job &job, const std::string &chosen) {
    std::vector<Contender> contenders = {{"chosen", [flags = job.flags](const Job &same) {
                                              return single_copy(with_flags(same, flags));
                                          }}};
    for (size_t i = 0; i < way_names.size(); ++i) {
        const Contender way = {way_names[i], [i, flags = job.flags](const Job &same) {
                                   return forced_copy(with_flags(same, flags), forcings[i]);
                               }};
        try {
            if (way.name == chosen || way_in(way.prepare(job).route) != way.name)
                continue;
        } catch (const std::runtime_error &) {
            continue; // past that route's limits
        }
        if (way.name == "engine")
            add_unless_hopeless(contenders, way, job);
        else
            contenders.push_back(way);
    }
    if (!job.workload->shapes.empty())
        for (const Contender &driver_call : driver_contenders(job.workload->shapes.front()))
            add_unless_hopeless(contenders, driver_call, job);
    return contenders;
}

} // namespace

std::optional<double> Race::time(const std::string &name) const {
    const auto found = times_us.find(name);
    return found == times_us.end() ? std::nullopt : std::optional(found->second);
}

std::string Race::best() const {
    std::string best = chosen;
    for (const char *way : way_names)
        if (time(way) && (!time(best) || time(way) < time(best)))
            best = way;
    return best;
}

Race race_routes(Rig &rig, Direction direction, uint32_t flags, const Timing &timing) {
    Race race;
    const Job job = with_flags(rig.job(direction), flags);
    try {
        race.reason = single_copy(job).route;
    } catch (const std::runtime_error &failure) {
        race.failures.push_back(std::string("explain: ") + failure.what());
        return race;
    }
    race.chosen = way_in(race.reason);
    const std::vector<Result> results =
        measure(rig, direction, contenders_for(job, race.chosen), timing);
    for (const Result &result : results) {
        if (!result.time())
            race.failures.push_back(result.contender + ": " + result.problem);
        else if (!result.contender.starts_with("driver"))
            race.times_us[result.contender] = result.median_us;
    }
    if (const auto time = best_driver_time(results))
        race.times_us["driver"] = *time;
    if (const auto time = race.time("chosen"))
        race.times_us[race.chosen] = *time;
    return race;
}

} // namespace pitchcopy::bench
