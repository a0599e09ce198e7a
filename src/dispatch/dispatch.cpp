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

[[gnu::hot]] void run_copy(Request &request, void *dst, const void *src, pc_options options) {
    if (request.empty)
        return;
    check_copies(request, dst, src);

    Transfer &transfer = request.transfer;
    const Backend *named = named_backend(options.backend);
    Owners owners = place(request, named, nullptr);
    if (named != nullptr && is_host(transfer.dst) && is_host(transfer.src)) {
        disown_if_foreign(transfer.dst, owners.dst, named);
        disown_if_foreign(transfer.src, owners.src, named);
    }
    const Backend &backend = backend_for_run(
        sole_backend(owners.src, "the source", owners.dst, "the destination"), options);
    if (request.copies_onto_themselves != 0)
        return;
    const pc_job job = make_job(backend, {&transfer, 1}, options);
    call(backend, &pc_backend::run, "run", &job);
}

} // namespace pitchcopy
