// Timing several ways of doing one copy, side by side.
#pragma once

#include "harness/rig.hpp"

#include <functional>
#include <optional>

namespace pitchcopy::bench {

struct Prepared {
    std::function<void()> run; // queues the copy on the job's stream
    std::string route = {};    // pitchcopy's explanation
};

struct Contender {
    std::string name;
    std::function<Prepared(const Job &)> prepare; // not timed
    Expect expect = Expect::workload;
    bool known_slow = false; // gets no warm-up, and one round
};

struct Timing {
    double budget_ms = 30; // for each contender, pauses included; a slower copy still runs
    std::function<void()> before_each = {}; // not timed
    // 2 ms pass before each timed call, as in a program that computes between its copies: worker
    // threads fall asleep, and the link idles. Otherwise calls run back to back.
    bool paced = true;
};

enum class Outcome { ok, skipped, failed };

struct Result {
    std::string contender, route;
    Outcome outcome = Outcome::ok;
    std::string problem;
    double median_us = 0, min_us = 0;
    double cpu_us = 0; // a copy's mean, over all threads, the wait for the stream included
    size_t samples = 0;

    std::optional<double> time() const {
        return outcome == Outcome::ok ? std::optional(median_us) : std::nullopt;
    }
};

// Times the rig's loaded workload, from the call until the stream is idle. Contenders take turns in
// rounds, so that drift hits all alike; the last round starts each on a poisoned destination and
// verifies it. A contender's failure is reported in its result.
std::vector<Result> measure(Rig &rig, Direction direction, const std::vector<Contender> &contenders,
                            const Timing &timing);

} // namespace pitchcopy::bench
