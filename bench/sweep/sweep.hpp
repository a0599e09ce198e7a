// The sweep: every route on many shapes, to check and tune the choice between them.
#pragma once

#include "sweep/random_shape.hpp"

namespace pitchcopy::bench {

struct SweepSettings {
    uint64_t seed = 1, count = 600;
    ShapeRanges ranges;
    bool named_shapes = false, named_views = false; // in place of random shapes
    std::vector<std::string> directions, workloads;
    std::vector<std::string> thresholds; // "name=value", already applied
    std::string csv_path;
    uint32_t budget_ms = 4, seconds = 0;
    int32_t device = 0;
    bool blocking = false, back_to_back = false, quiet = false;
};

// Returns whether every copy ran and was right. A missed speed target is only reported.
bool run_sweep(const SweepSettings &settings);

} // namespace pitchcopy::bench
