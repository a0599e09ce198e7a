// Fills (cuMemset). Every form is restated as a graph node's parameters, and checked. Call these
// with the mock's lock held.
#pragma once

#include "memory/region.hpp"
#include "streams/work.hpp"

namespace mock {

struct Fill : Work {
    CUDA_MEMSET_NODE_PARAMS stated{};
    Region dst;
    Extent extent{};
    uint32_t value = 0;
    unsigned element = 1;

    CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_MEMSET; }
    bool run() const override;
    const char *obstacle_to(const Work &replacement) const override;
};

// Null for an empty fill.
shared_ptr<Fill> checked_fill(const CUDA_MEMSET_NODE_PARAMS &stated, const Context &user);

} // namespace mock
