#include "harness/measure.hpp"

#include <chrono>
#include <ctime>

namespace pitchcopy::bench {
namespace {

// The link's rate drifts within milliseconds, so contenders take many short turns.
int rounds_for(const Timing &timing) {
    constexpr double longest_turn_ms = 2.5;
    return std::max(12, static_cast<int>(timing.budget_ms / longest_turn_ms));
}

constexpr double pause_us = 2000;
// A contender that has used this many budgets waits for the last round.
constexpr double spent_budgets = 2;
// A copy that takes this many whole budgets is timed in the last round alone.
constexpr double slow_budgets = 4;

double now_us() {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::micro>(now).count();
}

double cpu_now_us() {
    return 1e6 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

// Keeps the core busy, as computing would: a core that has slept is slow to start.
void compute_for(double us) {
    for (const double end = now_us() + us; now_us() < end;) {
    }
}

class Stopwatch {
public:
    Stopwatch(Rig &rig, Direction direction, const Contender &contender, const Timing &timing)
        : rig_(rig), contender_(contender), timing_(timing),
          direction_(contender.expect == Expect::dense ? fastest_form(direction) : direction) {
        result_.contender = contender.name;
        attempt([&] {
            prepared_ = contender.prepare(rig.job(direction_));
            result_.route = prepared_.route;
            if (!contender.known_slow)
                run_once();
        });
    }

    void take_early_turn() {
        const bool spent = spent_us_ >= spent_budgets * budget_us();
        if (!contender_.known_slow && latest_us_ < slow_budgets * budget_us() && !spent)
            attempt([&] { sample(); });
    }

    void take_verified_turn() {
        attempt([&] {
            rig_.poison(direction_.dst, contender_.expect);
            sample();
            rig_.verify(direction_.dst, contender_.expect);
        });
    }

    Result finish() {
        if (const size_t count = samples_.size(); result_.outcome == Outcome::ok) {
            std::sort(samples_.begin(), samples_.end());
            result_.samples = count;
            result_.min_us = samples_.front();
            result_.median_us = (samples_[(count - 1) / 2] + samples_[count / 2]) / 2;
            result_.cpu_us = std::max(cpu_total_us_, 0.0) / static_cast<double>(count);
        }
        return result_;
    }

private:
    double budget_us() const { return 1000 * timing_.budget_ms; }

    void attempt(const std::function<void()> &step) {
        if (result_.outcome != Outcome::ok)
            return;
        try {
            step();
        } catch (const std::exception &failure) {
            const bool unavailable = dynamic_cast<const Unavailable *>(&failure) != nullptr;
            result_.outcome = unavailable ? Outcome::skipped : Outcome::failed;
            result_.problem = failure.what();
            // Work that it left queued must not land in the next contender's turn.
            driver().cuStreamSynchronize.attempt(rig_.gpu().stream());
        }
    }

    double run_once(double after_us = 0) {
        if (timing_.before_each)
            timing_.before_each();
        compute_for(after_us);
        const double start = now_us();
        prepared_.run();
        rig_.gpu().wait();
        return latest_us_ = now_us() - start;
    }

    void sample() {
        const double start = now_us();
        // The turn before this one left the caches in its own state.
        if (!contender_.known_slow && latest_us_ < budget_us() / 3)
            run_once();
        const double cpu_start = cpu_now_us(),
                     deadline = now_us() + budget_us() / rounds_for(timing_);
        const double pause = timing_.paced ? pause_us : 0;
        do {
            samples_.push_back(run_once(pause));
            cpu_total_us_ -= pause;
        } while (now_us() + pause < deadline);
        cpu_total_us_ += cpu_now_us() - cpu_start;
        spent_us_ += now_us() - start;
    }

    Rig &rig_;
    const Contender &contender_;
    const Timing &timing_;
    Direction direction_;
    Prepared prepared_;
    Result result_;
    std::vector<double> samples_;
    double latest_us_ = 0, spent_us_ = 0, cpu_total_us_ = 0;
};

} // namespace

std::vector<Result> measure(Rig &rig, Direction direction, const std::vector<Contender> &contenders,
                            const Timing &timing) {
    std::vector<Stopwatch> stopwatches;
    stopwatches.reserve(contenders.size());
    for (const Contender &contender : contenders)
        stopwatches.emplace_back(rig, direction, contender, timing);
    for (int round = 1; round < rounds_for(timing); ++round)
        for (Stopwatch &stopwatch : stopwatches)
            stopwatch.take_early_turn();

    std::vector<Result> results;
    for (Stopwatch &stopwatch : stopwatches) {
        stopwatch.take_verified_turn();
        results.push_back(stopwatch.finish());
    }
    return results;
}

} // namespace pitchcopy::bench
