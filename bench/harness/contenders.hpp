// The ways of doing a job: through pitchcopy, and through the driver.
#pragma once

#include "harness/measure.hpp"

namespace pitchcopy::bench {

// pc_memcpy2d, pc_memcpy3d or pc_memcpynd, for a workload of one copy.
Prepared single_copy(const Job &job);
Prepared single_copy_with_threads(const Job &job, uint32_t max_host_threads);
// A plan filled once and run again; cleared, filled and run; and as a graph's one node.
Prepared plan_rerun(const Job &job);
Prepared plan_refill(const Job &job);
Prepared plan_graph(const Job &job);

// cuMemcpy3DAsync for each copy; cuMemcpy3DBatchAsync; and a graph with a node for each copy,
// either in a chain, as stream capture makes it, or with no dependencies.
Prepared driver_loop(const Job &job);
Prepared driver_batch(const Job &job);
Prepared driver_graph(const Job &job);
Prepared driver_graph_unordered(const Job &job);

// Each of the driver's calls that can copy this shape: "driver" is cuMemcpy3DAsync, "driver_2d" is
// cuMemcpy2DAsync, where slices adjoin, and "driver_flat" is a contiguous copy, where rows do too.
std::vector<Contender> driver_contenders(const Shape &shape);
// The time of the quickest of those. Absent if one failed.
std::optional<double> best_driver_time(const std::vector<Result> &results);

// One contiguous copy of as many bytes.
Contender dense_contender();

} // namespace pitchcopy::bench
