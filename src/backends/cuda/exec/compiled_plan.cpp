#include "backends/cuda/exec/compiled_plan.hpp"

#include "backends/cuda/exec/memcpy.hpp"

#include <algorithm>
#include <utility>

namespace pitchcopy::cuda {
namespace {

// A failure to load the kernels may pass, and a plan should not stay on the engine for ever.
bool has_gained_kernels(const Part &part, const ContextSelection &venue) {
    if (!part.wanted_module)
        return false;
    const ContextGuard guard(*part.context, venue.current());
    return part.context->module.load() == nullptr;
}

} // namespace

void Part::check_limits(bool capturing) const {
    check_engine_calls(engine_calls, capturing);
}

void Part::run(const StreamContext &lane) const {
    for (const Routed &one : routed)
        log_decision(*one.transfer, one.decision);
    run_errands({{host, uploads, downloads, engine}, batch ? &*batch : nullptr}, lane);
}

Program::Key Program::key_of(const ContextSelection &venue) {
    return {venue.lead(), venue.is_fixed(), venue.capturing(), venue.for_graph_node(),
            (venue.options().flags & PC_FLAG_NO_KERNELS) != 0};
}

Program::Program(std::span<const Transfer> transfers, const ContextSelection &venue)
    : key_(key_of(venue)) {
    for (const Transfer &transfer : transfers) {
        const std::array<Context *, 4> involved = venue.contexts_for(transfer);
        for (Context *context : involved) {
            if (context != nullptr &&
                std::find(contexts_.begin(), contexts_.end(), context) == contexts_.end())
                contexts_.push_back(context);
        }
        part_in(*involved.front()).routed.push_back({&transfer, {}});
    }
    // An empty node is still a kernel, so that an instantiated graph can be given copies later.
    if (transfers.empty() && venue.for_graph_node())
        part_in(venue.current() != nullptr ? *venue.current() : primary_context(0));

    const bool together =
        venue.for_graph_node() || transfers.size() != 1 || transfers.front().dst.offsets != nullptr;
    for (Part &part : parts_)
        route(part, venue, together);
}

Part &Program::part_in(Context &context) {
    const auto found = std::find_if(parts_.begin(), parts_.end(),
                                    [&](const Part &part) { return part.context == &context; });
    return found != parts_.end() ? *found : parts_.emplace_back(Part{{}, &context});
}

void Program::route(Part &part, const ContextSelection &venue, bool together) {
    const ContextGuard guard(*part.context, venue.current());
    const StreamContext lane = venue.lane_in(*part.context);
    std::vector<const Transfer *> for_kernel;
    for (auto &[transfer, decision] : part.routed) {
        decision = decide(*transfer, lane, together, !together && runs_alone(*transfer));
        part.wanted_module = part.wanted_module || decision.wanted_module;
        if (decision.route == Route::kernel)
            for_kernel.push_back(transfer);
        else
            part.list_for(*transfer, decision.route).push_back(*transfer);
    }
    for (const Transfer &transfer : part.engine)
        part.engine_calls += engine_calls(transfer, part.context->traits);
    if (!for_kernel.empty() ||
        (part.routed.empty() && !key_.no_kernels && part.context->module.load() == nullptr))
        part.batch.emplace(for_kernel, *part.context);
}

// The plan's memory has just been checked, so its owners live; a primary context that stands in
// for memory with no owner may have been reset.
bool Program::suits(const ContextSelection &venue) const {
    return key_ == key_of(venue) &&
           std::all_of(contexts_.begin(), contexts_.end(),
                       [&](const Context *context) {
                           unsigned long long id = 0;
                           return context == venue.lead() ||
                                  (cu().cuCtxGetId.attempt(context->handle, &id) == CUDA_SUCCESS &&
                                   id == context->id);
                       }) &&
           std::none_of(parts_.begin(), parts_.end(),
                        [&](const Part &part) { return has_gained_kernels(part, venue); });
}

Programs::~Programs() {
    for (Link *link = newest_.load(); link != nullptr;)
        delete std::exchange(link, link->next);
}

const Program &Programs::for_venue(std::span<const Transfer> transfers,
                                   const ContextSelection &venue) {
    Link *const head = newest_.load(std::memory_order_acquire);
    for (const Link *link = head; link != nullptr; link = link->next) {
        if (link->program.suits(venue))
            return link->program;
    }
    Link *link = new Link{Program(transfers, venue), head};
    while (!newest_.compare_exchange_weak(link->next, link)) {
    }
    return link->program;
}

const Program &program_for(const pc_job &job, const ContextSelection &venue, Programs &passing) {
    // A lone copy's route depends on more of the options than a key holds, and costs little.
    const bool alone = job.count == 1 && runs_alone(*job.transfers) && !venue.for_graph_node();
    Programs &programs =
        job.compiled != nullptr && !alone ? *static_cast<Programs *>(job.compiled) : passing;
    return programs.for_venue(transfers_of(job), venue);
}

} // namespace pitchcopy::cuda
