// Which context runs a transfer, and which others it must be ordered with.
#pragma once

#include "backends/cuda/driver/stream_context.hpp"
#include "backends/cuda/memory/pointer.hpp"
#include "core/transfer.hpp"

namespace pitchcopy::cuda {

enum class Purpose { run, graph_node };

class ContextSelection {
public:
    ContextSelection(const pc_options &options, Purpose purpose);

    Context *current() const noexcept { return current_; }
    // The stream's context: the current one, for a default stream. It may be null.
    Context *lead() const noexcept { return lead_; }
    CUstream stream() const noexcept { return reinterpret_cast<CUstream>(options_.stream); }
    const pc_options &options() const noexcept { return options_; }
    bool for_graph_node() const noexcept { return purpose_ == Purpose::graph_node; }
    bool capturing() const noexcept { return capturing_ || for_graph_node(); }
    // A named or capturing stream runs everything in its own context.
    bool is_fixed() const noexcept { return capturing_ || !is_default_stream(options_.stream); }

    bool blocking() const noexcept { return (options_.flags & PC_FLAG_ASYNC) == 0; }

    // The common case of `contexts_for`: no other context has a part in the transfer.
    bool needs_only_lead(const Transfer &transfer) const noexcept {
        const auto at_home = [&](const Side &side) {
            return side.place.kind == PC_KIND_PAGEABLE || owner_of(side.place) == lead_->handle;
        };
        return is_fixed() || (lead_ != nullptr && at_home(transfer.dst) && at_home(transfer.src));
    }
    // The contexts whose default streams a transfer is ordered with, the one that runs it first.
    // The rest may be null, or repeat.
    std::array<Context *, 4> contexts_for(const Transfer &transfer) const;
    StreamContext lane_in(Context &context) const {
        return {context, stream(), options_, capturing()};
    }

    // Around a run in these distinct contexts.
    void begin(std::span<Context *const> contexts) const;
    void end(std::span<Context *const> contexts, bool queued) const;

private:
    void meet(std::span<Context *const> contexts) const;

    const pc_options &options_;
    Purpose purpose_;
    Context *current_;
    Context *lead_;
    bool capturing_ = false;
};

} // namespace pitchcopy::cuda
