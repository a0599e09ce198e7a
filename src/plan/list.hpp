// Lists: many copies that are checked as a plan's are, and run once as one job. A refusal names its
// copy. Nothing outlives the call, and any thread may make one.
#pragma once

#include "plan/copy_set.hpp"

#include <functional>

namespace pitchcopy {

struct ListPointers {
    void *const *dsts;
    const void *const *srcs;
    size_t count;
};

void run_flat_list(const ListPointers &list, const size_t *sizes, PlanFlags flags,
                   const pc_options &options);

// Gives the caller's parameters at a position, and may be asked for them twice.
using ParamsAt = std::function<const pc_memcpynd_params &(size_t)>;

void run_strided_list(const ListPointers &list, const ParamsAt &params_at, PlanFlags flags,
                      const pc_options &options);

} // namespace pitchcopy
