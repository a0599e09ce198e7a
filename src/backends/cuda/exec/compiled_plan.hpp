// A job of many transfers, routed once and run any number of times.
#pragma once

#include "backends/cuda/exec/context_selection.hpp"
#include "backends/cuda/exec/execute.hpp"

#include <list>
#include <optional>

namespace pitchcopy::cuda {

// What one context runs.
struct Part : ByRoute<std::vector<Transfer>> {
    struct Routed {
        const Transfer *transfer;
        Decision decision;
    };

    Context *context;
    std::vector<Routed> routed{};
    std::optional<Batch> batch{};
    uint64_t engine_calls = 0;
    bool wanted_module = false;

    void check_limits(bool capturing) const;
    // The part's context is entered.
    void run(const StreamContext &lane) const;
};

class Program {
public:
    // The transfers outlive it.
    Program(std::span<const Transfer> transfers, const ContextSelection &venue);

    bool suits(const ContextSelection &venue) const;
    const std::list<Part> &parts() const noexcept { return parts_; }
    std::span<Context *const> contexts() const noexcept { return contexts_; }

private:
    struct Key {
        const Context *lead;
        bool fixed, capturing, for_graph_node, no_kernels;

        bool operator==(const Key &) const = default;
    };

    static Key key_of(const ContextSelection &venue);
    Part &part_in(Context &context);
    void route(Part &part, const ContextSelection &venue, bool together);

    Key key_;
    std::list<Part> parts_;
    std::vector<Context *> contexts_;
};

// A plan's programs, one for each kind of venue that it has run in. Finding one takes no lock.
class Programs {
public:
    Programs() = default;
    ~Programs();
    Programs(const Programs &) = delete;
    Programs &operator=(const Programs &) = delete;

    const Program &for_venue(std::span<const Transfer> transfers, const ContextSelection &venue);

private:
    struct Link {
        Program program;
        Link *next;
    };

    std::atomic<Link *> newest_{nullptr};
};

// The job's own, if it has been compiled; otherwise one that lasts as long as `passing`.
const Program &program_for(const pc_job &job, const ContextSelection &venue, Programs &passing);

} // namespace pitchcopy::cuda
