// Cuts a job into the boxes that HIP can copy in one call, or hold in one graph node.
#pragma once

#include <pitchcopy/backend.h>

#include <functional>

#include "core/transfer.hpp"
#include "runtime.hpp"

namespace pitchcopy::hip {

using PieceSink = std::function<void(const hipMemcpy3DParms &)>;

void for_each_piece(const pc_transfer &transfer, const PieceSink &sink);

// From arithmetic alone. A pageable side that starts in pinned memory adds a few more.
uint64_t count_pieces(const pc_transfer &transfer);

// Refuses what HIP cannot copy between arrays.
void check_arrays(const pc_job &job);
// Also refuses what cannot be a graph node. Returns the number of pieces.
uint64_t check_recordable(const pc_job &job);

inline bool is_pageable(const pc_side &side) {
    return side.place.kind == PC_KIND_PAGEABLE;
}

} // namespace pitchcopy::hip
