// Which back end takes a job, and the way there for a single copy.
#pragma once

#include "backend/backend.hpp"
#include "core/request.hpp"

namespace pitchcopy {

// `owner` is the back end of the job's memory, or null if all of it is pageable.
const Backend &backend_for_run(const Backend *owner, const pc_options &options);
const Backend &backend_for_graph(const Backend *owner, const pc_options &options);

inline pc_job make_job(std::span<const Transfer> transfers, const pc_options &options,
                       void *compiled) {
    return {sizeof(pc_job),   sizeof(Transfer), transfers.data(),
            transfers.size(), &options,         compiled};
}

// Checks, places and runs one copy.
void run_copy(Request &request, void *dst, const void *src, const pc_options &options);

} // namespace pitchcopy
