// Which back end takes a job, and the way there for a single copy.
#pragma once

#include "core/request.hpp"
#include "dispatch/backend.hpp"

namespace pitchcopy {

// `owner` is the back end of the job's memory, or null if all of it is pageable.
const Backend &backend_for_run(const Backend *owner, const pc_options &options);
const Backend &backend_for_graph(const Backend *owner, const pc_options &options);

// The job points at `options`, from which it clears what the back end does not know.
inline pc_job make_job(const Backend &backend, std::span<const Transfer> transfers,
                       pc_options &options) {
    if ((backend.table.features & PC_FEATURE_DEFERRED) == 0)
        options.flags &= ~PC_FLAG_DEFERRED;
    return {
        sizeof(pc_job), sizeof(Transfer), transfers.data(), transfers.size(), &options, nullptr, 0};
}

// Checks, places and runs one copy.
void run_copy(Request &request, void *dst, const void *src, pc_options options);

} // namespace pitchcopy
