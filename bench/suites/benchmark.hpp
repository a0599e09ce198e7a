// The benchmark behind `pitchcopy bench`.
#pragma once

#include "harness/workload.hpp"

#include <optional>

namespace pitchcopy::bench {

// An empty filter admits everything, but for suites that must be asked for.
struct BenchmarkSettings {
    std::vector<std::string> suites, directions, workloads, contenders;
    std::optional<Shape> own_shape; // measured in place of the suites
    std::string csv_path;
    std::string other_library; // another build, to time beside the linked one
    uint32_t budget_ms = 30;
    int32_t device = 0;
    bool back_to_back = false, quiet = false;
};

std::vector<std::string> suite_names();

// Returns whether every copy ran and was right. A missed speed target is only reported.
bool run_benchmark(const BenchmarkSettings &settings);

} // namespace pitchcopy::bench
