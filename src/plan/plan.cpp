#include "plan/plan.hpp"

#include "core/check.hpp"
#include "core/text.hpp"
#include "dispatch/dispatch.hpp"

#include <cinttypes>

namespace pitchcopy {
namespace {

// Stands for the state of a back end whose `compile` gave null.
constinit char no_state = 0;

void release(const Backend &backend, void *state) {
    if (state != nullptr && state != &no_state)
        backend.table.release(state);
}

} // namespace

Placement Plan::fresh_placement() noexcept {
    uses_.clear();
    return {{copies_.owner(), 0}, &uses_, nullptr};
}

// Hands a checked copy to the set, and tracks the allocations that placing it found.
template <class... Arguments>
void Plan::store(Arguments &&...arguments) {
    const uint64_t first_index = size();
    forget_runs();
    allocations_.reserve(uses_.size());
    copies_.add(std::forward<Arguments>(arguments)...);
    for (const AllocationUse &use : uses_)
        allocations_.add(use, first_index);
}

void Plan::add(Request &request, void *dst, const void *src) {
    check_room(size(), request.count);
    if (request.empty)
        return copies_.add_empty(request.count);
    request.allow_overlap |= copies_.allows_overlap();
    check_copies(request, dst, src);
    store(request, copies_.owner_with(place(request, fresh_placement())));
}

void Plan::add(ManyAxes &copy, void *dst, const void *src) {
    if (copy.fits_one_transfer())
        return add(copy.request(), dst, src);
    check_room(size(), 1);
    copy.request().allow_overlap |= copies_.allows_overlap();
    CopyGroup group = group_of(copy, dst, src, fresh_placement());
    const Backend *owner = copies_.owner_with(group.owner);
    store(std::move(group), uint64_t{1}, owner);
}

void Plan::add(IndexedCopy &copy) {
    check_room(size(), copy.indices.count);
    copy.block.allow_overlap |= copies_.allows_overlap();
    CopyGroup group = group_of(copy, fresh_placement());
    if (group.transfers.empty())
        return copies_.add_empty(copy.indices.count);
    const Backend *owner = copies_.owner_with(group.owner);
    store(std::move(group), copy.indices.count, owner);
}

void Plan::clear() noexcept {
    forget_runs();
    copies_.clear();
    allocations_.clear();
}

void Plan::forget_runs() noexcept {
    needs_.store(unchecked, std::memory_order_relaxed);
    if (!any_compiled_.load(std::memory_order_relaxed))
        return;
    any_compiled_.store(false, std::memory_order_relaxed);
    for (const Backend &backend : backends())
        release(backend, compiled_[backend.id].exchange(nullptr));
}

void *Plan::compiled_for(const Backend &backend, const pc_job &job) {
    if (backend.table.compile == nullptr || job.count == 0)
        return nullptr;
    std::atomic<void *> &slot = compiled_[backend.id];
    void *state = slot.load(std::memory_order_acquire);
    if (state == nullptr) {
        void *fresh = nullptr;
        call(backend, &pc_backend::compile, "compile", &job, &fresh);
        any_compiled_.store(true, std::memory_order_relaxed);
        if (slot.compare_exchange_strong(state, fresh != nullptr ? fresh : &no_state))
            return fresh;
        release(backend, fresh);
    }
    return state != &no_state ? state : nullptr;
}

pc_job Plan::checked_job(const Backend &backend, pc_options &options) {
    Needs needs = needs_.load(std::memory_order_relaxed);
    if (needs == unchecked) {
        needs = copies_.check_between_copies();
        needs_.store(needs, std::memory_order_relaxed);
    }
    if (copies_.owner() != nullptr)
        allocations_.verify(*copies_.owner());
    pc_job job = make_job(backend, copies_.transfers(), needs, options);
    job.compiled = compiled_for(backend, job);
    return job;
}

void Plan::run(pc_options options) {
    const Backend &backend = backend_for_run(copies_.owner(), options);
    const pc_job job = checked_job(backend, options);
    if (job.count != 0)
        call(backend, &pc_backend::run, "run", &job);
}

void Plan::explain(pc_options options, std::span<char> text) {
    const Backend &backend = backend_for_run(copies_.owner(), options);
    const pc_job job = checked_job(backend, options);
    Text written(text);
    if (backend.table.explain == nullptr) {
        uint64_t count = 0;
        for (const Transfer &transfer : copies_.transfers())
            count += transfer.count;
        written.add("%s: %" PRIu64 " %s", backend.table.name, count,
                    count == 1 ? "copy" : "copies");
    } else if (!text.empty()) {
        call(backend, &pc_backend::explain, "explain", &job, text.data(), text.size());
        written.catch_up();
    }
}

pc_graph_node Plan::add_to_graph(pc_graph graph, std::span<const pc_graph_node> dependencies,
                                 pc_options options) {
    options.stream = 0;
    const Backend &backend = backend_for_graph(copies_.owner(), options);
    const pc_job job = checked_job(backend, options);
    pc_graph_node node = nullptr;
    call(backend, &pc_backend::graph_add, "graph_add", &node, graph, dependencies.data(),
         dependencies.size(), &job);
    return node;
}

void Plan::set_in_graph(pc_graph_exec exec, pc_graph_node node, pc_options options) {
    options.stream = 0;
    const Backend &backend = backend_for_graph(copies_.owner(), options);
    const pc_job job = checked_job(backend, options);
    call(backend, &pc_backend::graph_set, "graph_set", exec, node, &job);
}

} // namespace pitchcopy
