// The sweep's results: CSV lines, and a summary against its targets.
#pragma once

#include "sweep/routes.hpp"

namespace pitchcopy::bench {

struct SweepRow {
    const Workload *workload;
    Direction direction;
    bool cold;
    double limit_us;
    Race race;
};

std::vector<std::string> sweep_columns();
std::vector<std::string> sweep_fields(const SweepRow &row);

// The shape, and every time measured for it, on one line.
std::string describe(const SweepRow &row);
std::string sweep_summary(const std::vector<SweepRow> &rows, bool paced);

} // namespace pitchcopy::bench
