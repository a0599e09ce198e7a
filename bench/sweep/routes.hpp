// Timing one copy by the chosen route, by every other that applies, and by the driver.
#pragma once

#include "harness/measure.hpp"

namespace pitchcopy::bench {

// Routes, with the kernel's methods in place of the kernel.
inline constexpr std::array way_names = {"engine", "vectorized", "realigned", "tile", "staged", "host"};

struct Race {
    std::string chosen, reason;
    // By way, and "chosen" and "driver". One that does not apply, or is hopeless, is absent.
    std::map<std::string, double> times_us;
    std::vector<std::string> failures;

    std::optional<double> time(const std::string &name) const;
    // The fastest way.
    std::string best() const;
};

Race race_routes(Rig &rig, Direction direction, const Timing &timing);

} // namespace pitchcopy::bench
