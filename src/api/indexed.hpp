// Reads the arguments that pc_memcpy_indexed and pc_plan_add_blocks share. The result points at the
// caller's memory, so it lasts only as long as the call. Any thread may call it.
#pragma once

#include "api/boundary.hpp"

#include "core/params.hpp"
#include "plan/indexed.hpp"

namespace pitchcopy {

inline IndexedCopy read_indexed(void *const *dsts, const void *const *srcs, size_t buffers,
                                const pc_memcpynd_params *block, const pc_indexed_params *indices) {
    const bool broadcast = (input(block, "block").flags & PC_ALLOW_BROADCAST) != 0;
    return {items(dsts, buffers, "dsts").data(),
            items(srcs, buffers, "srcs").data(),
            buffers,
            describe(*block),
            broadcast,
            input(indices, "indices")};
}

} // namespace pitchcopy
