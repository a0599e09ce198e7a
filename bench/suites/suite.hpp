// A suite: which workloads are measured, in which directions, against what.
#pragma once

#include "harness/catalog.hpp"
#include "harness/measure.hpp"

namespace pitchcopy::bench {

struct Footprint {
    double host_mib, device_mib;
};

// One line of the CSV file.
struct Row {
    std::string suite, workload;
    Direction direction;
    Result result;
    std::optional<Footprint> extra_memory = {};
};

struct Suite {
    const char *name;
    std::function<std::vector<Workload>(Scale)> workloads;
    // None, where the suite leaves that case out.
    std::function<std::vector<Contender>(const Workload &, Direction)> contenders;
    // Such a suite needs gigabytes more, so it runs only when named.
    bool watches_memory = false;
};

std::vector<Suite> all_suites();
Suite own_shape_suite(const Shape &shape);

} // namespace pitchcopy::bench
