// Copies. Every form is restated as a CUDA_MEMCPY3D, checked, and queued as work. Call these with
// the mock's lock held.
#pragma once

#include "memory/region.hpp"
#include "streams/stream.hpp"

namespace mock {

struct Copy : Work {
    CUDA_MEMCPY3D stated{};
    Region src, dst;
    Extent extent{};
    std::vector<unsigned char> staged; // the source, if it was read when the copy was queued
    uint64_t withheld = 0;             // bytes at the end of the last row that are left to another

    CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_MEMCPY; }
    bool run() const override;
    // A graph reads the pageable source of an upload at its launch, before any of its nodes run,
    // unless an earlier copy writes there.
    shared_ptr<const Work> at_launch(Launching &launch) const override;
    const char *obstacle_to(const Work &replacement) const override;
};

// A copy of one row.
CUDA_MEMCPY3D linear(CUmemorytype dst_type, CUdeviceptr dst, CUmemorytype src_type, CUdeviceptr src,
                     size_t bytes);

// Null for an empty copy.
shared_ptr<Copy> checked_copy(const CUDA_MEMCPY3D &stated, const Context &user);

enum class Form { blocking, async };

// Queues or captures the copy, and waits just as long as the driver promises to.
void issue(const CUDA_MEMCPY3D &stated, const shared_ptr<Stream> &stream, Form form);

} // namespace mock
