// Which context runs a transfer, and which others it must be ordered with. A named or capturing
// stream decides the context. A default stream exists in every context, so each transfer runs where
// its device memory is, and the default streams of all the contexts involved wait for one another.
//
// One call makes one selection, on its own thread's stack. The options outlive it.
#pragma once

#include "backends/cuda/driver/stream_context.hpp"
#include "backends/cuda/memory/pointer.hpp"
#include "gpu/route_inputs.hpp"
#include "threads/cpus.hpp"

namespace pitchcopy::cuda {

enum class Purpose { run, graph_node };

class ContextSelection {
public:
    ContextSelection(const pc_options &options, Purpose purpose)
        : ContextSelection(options, purpose, current_context()) {}
    ContextSelection(const pc_options &options, Purpose purpose, Context *current);

    Context *current() const noexcept { return current_; }
    // The context that the stream belongs to: for a default stream the current one, or null.
    Context *stream_owner() const noexcept { return stream_owner_; }
    CUstream stream() const noexcept { return reinterpret_cast<CUstream>(options_.stream); }
    const pc_options &options() const noexcept { return options_; }
    bool for_graph_node() const noexcept { return purpose_ == Purpose::graph_node; }
    bool capturing() const noexcept { return capturing_ || for_graph_node(); }
    // A named or capturing stream runs everything in its own context.
    bool is_fixed() const noexcept { return capturing_ || !is_default_stream(options_.stream); }

    bool blocking() const noexcept { return (options_.flags & PC_FLAG_ASYNC) == 0; }

    // The common case of `contexts_for`: only the stream's context has a part in the transfer.
    bool needs_no_other_context(const Transfer &transfer) const noexcept {
        const auto at_home = [&](const Place &place) {
            return place.kind == PC_KIND_PAGEABLE || owner_of(place) == stream_owner_->handle;
        };
        const auto all_at_home = [&](const pc_indexing &indexing) {
            return at_home(indexing.dst.place) && at_home(indexing.src.place) &&
                   at_home(indexing.count_place) && at_home(indexing.rejected_place);
        };
        return is_fixed() || (stream_owner_ != nullptr && at_home(transfer.dst.place) &&
                              at_home(transfer.src.place) &&
                              (transfer.indexing == nullptr || all_at_home(*transfer.indexing)));
    }
    // The contexts whose default streams a transfer is ordered with, the one that runs it first.
    // The rest may be null, or repeat.
    using Involved = std::array<Context *, 8>;
    Involved contexts_for(const Transfer &transfer) const;

    StreamContext stream_in(Context &context) const { return {context, stream(), capturing()}; }
    // What the schedule is first asked with, before any kernel or ring has been refused.
    gpu::RouteInputs route_inputs(const gpu::DeviceProfile *device) const noexcept {
        return {device,
                options_.flags,
                options_.max_blocks,
                options_.max_host_threads,
                threads::usable_cpus(),
                options_.stream == 0,
                capturing(),
                for_graph_node()};
    }

    // Around a run in these distinct contexts. A blocking copy that `queued` work waits in `end`.
    void begin(std::span<Context *const> contexts) const {
        if (contexts.size() != 1 || contexts.front() != stream_owner_)
            begin_in_others(contexts);
    }
    void end(std::span<Context *const> contexts, bool queued) const;
    // Waits for the earlier work on the stream that would run this transfer.
    void wait_for_stream(const Transfer &transfer) const;

private:
    void begin_in_others(std::span<Context *const> contexts) const;
    void order_streams(std::span<Context *const> contexts) const;

    const pc_options &options_;
    Purpose purpose_;
    Context *current_;
    Context *stream_owner_;
    bool capturing_ = false;
};

} // namespace pitchcopy::cuda
