// Chooses the back end that takes a job, and hands the job over. Any thread may call these.
#pragma once

#include "core/request.hpp"
#include "dispatch/backend.hpp"

namespace pitchcopy {

// `owner` is the back end of the job's memory, or null if all of it is pageable.
const Backend &backend_for_run(const Backend *owner, const pc_options &options);
const Backend &backend_for_graph(const Backend *owner, const pc_options &options);

// The PC_FEATURE_ bits that a job cannot do without.
using Needs = uint64_t;

inline Needs overlap_needs(bool overlaps) {
    return overlaps ? PC_FEATURE_OVERLAP : 0;
}

[[noreturn, gnu::cold]] void refuse_needs(const Backend &backend, Needs needs);

inline void check_needs(const Backend &backend, Needs needs) {
    if ((needs & ~backend.table.features) != 0)
        refuse_needs(backend, needs);
}

// The job points at `options`, from which it clears what the back end does not know.
inline pc_job make_job(const Backend &backend, std::span<const Transfer> transfers, Needs needs,
                       pc_options &options) {
    check_needs(backend, needs);
    if ((backend.table.features & PC_FEATURE_DEFERRED) == 0)
        options.flags &= ~PC_FLAG_DEFERRED;
    const uint64_t flags = (needs & PC_FEATURE_OVERLAP) != 0 ? PC_JOB_OVERLAPS : 0;
    return {sizeof(pc_job), sizeof(Transfer), transfers.data(), transfers.size(), &options, nullptr,
            flags};
}

// Runs checked and placed transfers, if there are any, with no compiled state.
void run_once(const Backend *owner, std::span<const Transfer> transfers, Needs needs,
              pc_options options);

// Checks, places and runs one copy.
void run_copy(Request &request, void *dst, const void *src, const pc_options &options);

} // namespace pitchcopy
