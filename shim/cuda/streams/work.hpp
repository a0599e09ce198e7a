// What streams queue and graphs hold. Immutable once submitted, so both may share it.
#pragma once

#include "calls/objects.hpp"

namespace mock {

// What the steps of one launch of a graph have asked for so far.
struct Launching {
    uint64_t bytes_read = 0;
    uint64_t written_begin = UINT64_MAX, written_end = 0; // around all copies to pageable memory
};

// As it stands, work that does nothing.
struct Work {
    virtual ~Work() = default;
    virtual CUgraphNodeType type() const { return CU_GRAPH_NODE_TYPE_EMPTY; }
    // With the lock held. False if it must be tried again later. A refusal poisons the context.
    virtual bool run() const { return true; }
    // What one launch of a graph runs in its place, if the launch itself reads its input; or null.
    virtual shared_ptr<const Work> at_launch(Launching & /*launch*/) const { return nullptr; }
    // Why an executable graph cannot take `replacement`, of the same type, in its place; or null.
    virtual const char *obstacle_to(const Work & /*replacement*/) const { return nullptr; }
};

// A function of the program's, which is called on one of the mock's threads instead of run().
struct HostCall : Work {
    CUhostFn function = nullptr;
    CUstreamCallback callback = nullptr;
    CUstream stream = nullptr;
    void *data = nullptr;

    CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_HOST; }
};

shared_ptr<HostCall> host_call(CUhostFn function, void *data);

// One entry of a stream: a single piece of work, or a whole graph's.
struct Program {
    std::vector<shared_ptr<const Work>> steps;
    shared_ptr<const void> keeps; // the graph's user objects
};

} // namespace mock
