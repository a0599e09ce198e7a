// Timing one copy by the chosen route, by every other that applies, and by the driver.
#pragma once

#include "harness/measure.hpp"

namespace pitchcopy::bench {

// Routes, with each kernel's name in place of the route "kernel".
inline constexpr std::array way_names = {"engine", "vectorized", "realigned",
                                         "tile",   "staged",     "host"};

struct Race {
    std::string chosen, reason;
    // By way, and "chosen" and "driver", the driver's best call. One that does not apply, or is
    // hopeless, is absent.
    std::map<std::string, double> times_us;
    std::vector<std::string> failures;

    std::optional<double> time(const std::string &name) const;
    // The fastest way.
    std::string best() const;
};

// `flags` are those of the library's calls.
Race race_routes(Rig &rig, Direction direction, uint32_t flags, const Timing &timing);

} // namespace pitchcopy::bench
