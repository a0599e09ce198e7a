#include "dispatch/dispatch.hpp"

#include "core/check.hpp"
#include "dispatch/place.hpp"
#include "dispatch/registry.hpp"

namespace pitchcopy {
namespace {

// To one back end, memory that another has pinned is ordinary host memory.
void disown_if_foreign(Side &side, const Backend *&owner, const Backend *named) {
    if (owner != named) {
        side.place = {};
        owner = nullptr;
    }
}

} // namespace

const Backend &backend_for_graph(const Backend *owner, const pc_options &options) {
    const Backend *backend =
        sole_backend(owner, "the memory", named_backend(options.backend), "options.backend");
    return backend != nullptr ? *backend : cuda_backend();
}

const Backend &backend_for_run(const Backend *owner, const pc_options &options) {
    if (owner == nullptr && options.backend == 0 && options.stream == 0)
        return host_backend();
    return backend_for_graph(owner, options);
}

void refuse_needs(const Backend &backend, Needs needs) {
    if ((needs & ~backend.table.features & PC_FEATURE_INDEXING) != 0)
        fail(PC_ERR_NOT_SUPPORTED,
             "the %s back end cannot read indices or a count from device memory; pass them in host "
             "memory",
             backend.table.name);
    fail(PC_ERR_NOT_SUPPORTED,
         "sources and destinations overlap, and the %s back end does not take PC_ALLOW_OVERLAP",
         backend.table.name);
}

[[gnu::hot]] void run_once(const Backend *owner, std::span<const Transfer> transfers, Needs needs,
                           pc_options options) {
    const Backend &backend = backend_for_run(owner, options);
    if (transfers.empty())
        return;
    const pc_job job = make_job(backend, transfers, needs, options);
    call(backend, &pc_backend::run, "run", &job);
}

[[gnu::hot]] void run_copy(Request &request, void *dst, const void *src,
                           const pc_options &options) {
    if (request.empty)
        return;
    check_copies(request, dst, src);

    Transfer &transfer = request.transfer;
    const Placement placement = placement_for(options, nullptr);
    const Backend *named = placement.context.preferred;
    Owners owners = place(request, placement);
    if (named != nullptr && is_host(transfer.dst) && is_host(transfer.src)) {
        disown_if_foreign(transfer.dst, owners.dst, named);
        disown_if_foreign(transfer.src, owners.src, named);
    }
    run_once(sole_backend(owners.src, "the source", owners.dst, "the destination"),
             {&transfer, request.copies_onto_themselves == 0 ? 1U : 0U},
             overlap_needs(request.overlaps), options);
}

} // namespace pitchcopy
