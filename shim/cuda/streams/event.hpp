// Events, as graphs need them: the nodes that record one or wait for one. Call these with the
// mock's lock held.
#pragma once

#include "streams/stream.hpp"

namespace mock {

// A launch does not queue this as a step. It records or waits as the program's own call would.
struct EventWork : Work {
    CUgraphNodeType node_type = CU_GRAPH_NODE_TYPE_EVENT_RECORD;
    CUevent event = nullptr;

    CUgraphNodeType type() const override { return node_type; }
    void queue_on(const shared_ptr<Stream> &stream) const;
};

shared_ptr<Work> event_node(CUgraphNodeType type, CUevent event);

} // namespace mock
