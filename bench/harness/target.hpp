// Speed targets, and whether a run met them.
#pragma once

#include "harness/direction.hpp"

#include <optional>

namespace pitchcopy::bench {

struct Figure {
    std::string label;
    std::optional<double> value; // absent if it failed or was left out
};

enum class Bound { at_least, at_most };

// Every figure must be within the limit.
struct Target {
    std::string text;
    Bound bound;
    double limit;
    std::vector<Figure> figures;
};

// One line, starting "met", "MISSED", or "partial" if figures are absent and none misses. Empty if
// all are absent.
std::string verdict(const Target &target);

// The figures that are present, worst first.
std::vector<Figure> worst_first(const Target &target);

// Absent unless all figures are present.
std::optional<double> geometric_mean(const std::vector<Figure> &figures);
std::optional<double> ratio(std::optional<double> numerator, std::optional<double> denominator);

// Paced, no copy may be more than 10% + 5 us slower than the driver's best call. Back to back, the
// allowance is 5% + 1 us, or with pageable memory 10% + 2 us. The target comes with no figures, and
// `against_driver` makes them.
Target never_slower_than_driver(Direction direction, bool paced);
std::optional<double> against_driver(Direction direction, bool paced, std::optional<double> our_us,
                                     std::optional<double> driver_us);

} // namespace pitchcopy::bench
