#include "backends/cuda/exec/compiled_plan.hpp"

#include "backends/cuda/memory/kernel_access.hpp"

#include <algorithm>
#include <utility>

namespace pitchcopy::cuda {
namespace {

// A failure to load the kernels may pass, and a plan should not stay on the copy engine for ever.
bool has_gained_kernels(const ContextPlan &part, const ContextSelection &selection) {
    if (part.inputs().no_kernels == nullptr)
        return false;
    const ContextGuard guard(part.context(), selection.current());
    return part.context().module.load() == nullptr;
}

bool is_alive(const Context &context) {
    unsigned long long id = 0;
    return cu().cuCtxGetId.attempt(context.handle, &id) == CUDA_SUCCESS && id == context.id;
}

} // namespace

ContextPlan::ContextPlan(std::span<const Transfer> transfers, Context &context,
                         const gpu::RouteInputs &inputs)
    : transfers_(transfers), context_(context), inputs_(inputs) {
    std::vector<gpu::MemoryAccess> access;
    access.reserve(transfers.size());
    for (const Transfer &transfer : transfers)
        access.push_back(memory_access(transfer, context, transfers.size() > 1));
    do
        schedule_.emplace(transfers, access, inputs_);
    while (schedule_->uses_kernels() && !load_kernels(context, inputs_));

    if (schedule_->needs_tables_on_device()) {
        tables_ = resources_of(context).device_buffers.upload(schedule_->tables());
        // A GPU that reads pageable memory in place may not have read them yet.
        if (context.profile.reads_pageable)
            tables_->finish_upload();
    }
}

void ContextPlan::run(const StreamContext &target) const {
    StagingLease lease;
    run_with(lease, target);
}

void ContextPlan::run_with(StagingLease &lease, const StreamContext &target) const {
    if (gpu::RouteInputs inputs = inputs_;
        schedule_->uses_ring() && !lease_ring(target, inputs, lease)) {
        const ContextPlan fallback(transfers_, context_, inputs);
        gpu::check_driver_calls(fallback.schedule().driver_calls(), inputs.capturing);
        return fallback.run_with(lease, target);
    }
    std::optional<BufferUse> use;
    if (tables_) {
        if (target.capturing)
            cu().require(Need::holding);
        use.emplace(tables_, target);
    }
    execute(schedule_->steps(), inputs_, {schedule_->tables(), tables_ ? tables_->address() : 0},
            lease.ring.get(), target);
}

CompiledPlan::Key CompiledPlan::key_of(const ContextSelection &selection) {
    return {selection.stream_owner(), selection.is_fixed(), selection.route_inputs(nullptr)};
}

CompiledPlan::CompiledPlan(std::span<const Transfer> transfers, const ContextSelection &selection)
    : key_(key_of(selection)),
      queues_work_(std::any_of(transfers.begin(), transfers.end(), queues_work)) {
    const auto add_part = [&](Context &context, std::span<const Transfer> share) {
        const ContextGuard guard(context, selection.current());
        parts_.emplace_back(share, context, selection.route_inputs(&context.profile));
    };
    // An empty node is still a kernel, so that an instantiated graph can be given copies later.
    if (transfers.empty()) {
        add_part(selection.current() != nullptr ? *selection.current() : primary_context(0), {});
        return;
    }

    const auto involve = [&](const Transfer &transfer) -> Context & {
        const ContextSelection::Involved involved = selection.contexts_for(transfer);
        for (Context *context : involved) {
            if (context != nullptr &&
                std::find(contexts_.begin(), contexts_.end(), context) == contexts_.end())
                contexts_.push_back(context);
        }
        return *involved.front();
    };
    Context &first_runner = involve(transfers.front());
    bool several_run = false;
    for (const Transfer &transfer : transfers.subspan(1)) {
        const bool nothing_new =
            &first_runner == selection.stream_owner() && selection.needs_no_other_context(transfer);
        if (!nothing_new && &involve(transfer) != &first_runner)
            several_run = true;
    }
    if (!several_run) {
        add_part(first_runner, transfers);
        return;
    }
    share_out(transfers, selection);
    for (const Share &share : shares_)
        add_part(*share.context, share.transfers);
}

// The buffers of one indexed copy stay with the first, so that a bad index is counted once.
void CompiledPlan::share_out(std::span<const Transfer> transfers,
                             const ContextSelection &selection) {
    const pc_indexing *previous = nullptr;
    Context *runner = nullptr;
    for (const Transfer &transfer : transfers) {
        if (transfer.indexing == nullptr || transfer.indexing != previous)
            runner = selection.contexts_for(transfer).front();
        previous = transfer.indexing;
        auto share = std::find_if(shares_.begin(), shares_.end(),
                                  [&](const Share &each) { return each.context == runner; });
        if (share == shares_.end())
            share = shares_.insert(share, {runner, {}});
        share->transfers.push_back(transfer);
    }
}

// The plan's memory has just been checked, so its owners live; a primary context that stands in
// for memory with no owner may have been reset.
bool CompiledPlan::suits(const ContextSelection &selection) const {
    return key_ == key_of(selection) &&
           std::all_of(contexts_.begin(), contexts_.end(),
                       [&](const Context *context) {
                           return context == selection.stream_owner() || is_alive(*context);
                       }) &&
           std::none_of(parts_.begin(), parts_.end(), [&](const ContextPlan &part) {
               return has_gained_kernels(part, selection);
           });
}

gpu::Rewrite CompiledPlan::rewrite() const noexcept {
    gpu::Rewrite first;
    for (const ContextPlan &part : parts_) {
        if (part.schedule().rewrite().kind > first.kind)
            first = part.schedule().rewrite();
    }
    return first;
}

void CompiledPlan::check_limits() const {
    for (const ContextPlan &part : parts_)
        gpu::check_driver_calls(part.schedule().driver_calls(), part.inputs().capturing);
}

void CompiledPlan::run(const ContextSelection &selection) const {
    selection.begin(contexts_);
    for (const ContextPlan &part : parts_) {
        const auto run_part = [&] {
            const ContextGuard guard(part.context(), selection.current());
            part.run(selection.stream_in(part.context()));
        };
        if (&part == &parts_.front())
            run_part();
        else
            writing(run_part);
    }
    writing([&] { selection.end(contexts_, queues_work_); });
}

PlanCache::~PlanCache() {
    for (Entry *entry = newest_.load(); entry != nullptr;)
        delete std::exchange(entry, entry->older);
}

const CompiledPlan *PlanCache::find_or_add(std::span<const Transfer> transfers,
                                           const ContextSelection &selection) {
    constexpr unsigned most_entries = 16;
    Entry *const head = newest_.load(std::memory_order_acquire);
    unsigned entries = 0;
    for (const Entry *entry = head; entry != nullptr; entry = entry->older, ++entries) {
        if (entry->plan.suits(selection))
            return &entry->plan;
    }
    if (entries >= most_entries)
        return nullptr;
    auto *entry = new Entry{CompiledPlan(transfers, selection), head};
    while (!newest_.compare_exchange_weak(entry->older, entry)) {
    }
    return &entry->plan;
}

const CompiledPlan &plan_for(const pc_job &job, const ContextSelection &selection,
                             std::optional<CompiledPlan> &one_off) {
    // One copy is scheduled afresh at each run, and so must be explained afresh too.
    const bool single =
        job.count == 1 && gpu::is_single(*job.transfers) && !selection.for_graph_node();
    auto *cache = single ? nullptr : static_cast<PlanCache *>(job.compiled);
    const CompiledPlan *cached =
        cache != nullptr ? cache->find_or_add(transfers_of(job), selection) : nullptr;
    return cached != nullptr ? *cached : one_off.emplace(transfers_of(job), selection);
}

} // namespace pitchcopy::cuda
