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

[[noreturn]] void refuse_clash(const Clash &clash) {
    if (clash.overlap == Overlap::undecided)
        fail(PC_ERR_NOT_SUPPORTED,
             "whether the plan's copies overlap could not be decided within the limit of work; if "
             "they do not, create the plan with PC_PLAN_DISJOINT");
    Failure refusal = failure(PC_ERR_OVERLAP,
                              "copy %" PRIu64 " overlaps copy %" PRIu64
                              ": one writes a byte that the other reads or writes",
                              clash.index, clash.other_index);
    refusal.error.index = clash.index;
    refusal.error.other_index = clash.other_index;
    fail(refusal);
}

} // namespace

Plan::Plan(uint32_t flags) : promised_disjoint_((flags & PC_PLAN_DISJOINT) != 0) {
    if (const uint32_t unknown = flags & ~PC_PLAN_DISJOINT)
        fail(PC_ERR_NOT_SUPPORTED, "flags has bits 0x%x, which this library does not know",
             unknown);
}

void Plan::check_room(uint64_t more_copies) const {
    if (more_copies > max_copies - size_)
        fail(PC_ERR_NOT_SUPPORTED,
             "adding %" PRIu64 " to the plan's %" PRIu64 " copies is past the limit of %" PRIu64
             " (2^24)",
             more_copies, size_, max_copies);
}

void Plan::add(Request &request, void *dst, const void *src) {
    check_room(request.count);
    if (!request.empty) {
        check_copies(request, dst, src);
        claims_.clear();
        const Owners owners = place(request, owner_, &claims_);
        const Backend *of_copy =
            sole_backend(owners.src, "the source", owners.dst, "the destination");
        const Backend *owner = sole_backend(owner_, "the plan's memory", of_copy, "this copy's");
        store(request);
        owner_ = owner;
    }
    size_ += request.count;
}

void Plan::store(const Request &request) {
    const uint64_t still = request.copies_onto_themselves;
    const uint64_t moved = request.count - still;
    forget_runs();
    moving_.reserve(std::min(moved, still + 1), moved);
    in_place_.reserve(std::min(still, moved + 1), still);
    holdings_.reserve(claims_.size());

    for (const Claim &claim : claims_)
        holdings_.add(claim, size_);
    for (uint64_t begin = 0; begin < request.count;) {
        const bool in_place = still != 0 && lands_on_itself(request, begin);
        uint64_t end = still != 0 ? begin + 1 : request.count;
        while (end < request.count && lands_on_itself(request, end) == in_place)
            ++end;
        (in_place ? in_place_ : moving_).append(request, begin, end, size_ + begin);
        begin = end;
    }
}

void Plan::clear() noexcept {
    forget_runs();
    size_ = 0;
    owner_ = nullptr;
    moving_.clear();
    in_place_.clear();
    holdings_.clear();
}

void Plan::forget_runs() noexcept {
    overlap_checked_.store(false, std::memory_order_relaxed);
    if (!any_compiled_.load(std::memory_order_relaxed))
        return;
    any_compiled_.store(false, std::memory_order_relaxed);
    for (const Backend &backend : backends())
        release(backend, compiled_[backend.id].exchange(nullptr));
}

void Plan::check_overlap() {
    if (promised_disjoint_ || overlap_checked_.load(std::memory_order_relaxed))
        return;
    std::vector<NumberedCopies> numbered;
    numbered.reserve(moving_.transfers().size() + in_place_.transfers().size());
    moving_.number(numbered, true);
    in_place_.number(numbered, false);
    std::inplace_merge(
        numbered.begin(), numbered.begin() + std::ssize(moving_.transfers()), numbered.end(),
        [](const auto &left, const auto &right) { return left.first_index < right.first_index; });
    if (const Clash clash = find_clash(numbered); clash.overlap != Overlap::none)
        refuse_clash(clash);
    overlap_checked_.store(true, std::memory_order_relaxed);
}

void *Plan::compiled_for(const Backend &backend, const pc_job &job) {
    if (backend.table.compile == nullptr || moving_.copies() == 0)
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
    check_overlap();
    if (owner_ != nullptr)
        holdings_.verify(*owner_);
    pc_job job = make_job(backend, moving_.transfers(), options);
    job.compiled = compiled_for(backend, job);
    return job;
}

void Plan::run(pc_options options) {
    const Backend &backend = backend_for_run(owner_, options);
    const pc_job job = checked_job(backend, options);
    if (job.count != 0)
        call(backend, &pc_backend::run, "run", &job);
}

void Plan::explain(pc_options options, std::span<char> text) {
    const Backend &backend = backend_for_run(owner_, options);
    const pc_job job = checked_job(backend, options);
    Text written(text);
    if (backend.table.explain == nullptr) {
        written.add("%s: %" PRIu64 " %s", backend.table.name, moving_.copies(),
                    moving_.copies() == 1 ? "copy" : "copies");
    } else if (!text.empty()) {
        call(backend, &pc_backend::explain, "explain", &job, text.data(), text.size());
        written.catch_up();
    }
}

pc_graph_node Plan::add_to_graph(pc_graph graph, std::span<const pc_graph_node> dependencies,
                                 pc_options options) {
    options.stream = 0;
    const Backend &backend = backend_for_graph(owner_, options);
    const pc_job job = checked_job(backend, options);
    pc_graph_node node = nullptr;
    call(backend, &pc_backend::graph_add, "graph_add", &node, graph, dependencies.data(),
         dependencies.size(), &job);
    return node;
}

void Plan::set_in_graph(pc_graph_exec exec, pc_graph_node node, pc_options options) {
    options.stream = 0;
    const Backend &backend = backend_for_graph(owner_, options);
    const pc_job job = checked_job(backend, options);
    call(backend, &pc_backend::graph_set, "graph_set", exec, node, &job);
}

} // namespace pitchcopy
