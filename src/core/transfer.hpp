// A Transfer (pc_transfer in pitchcopy/backend.h) is the value that every entry point makes: a row
// of adjacent bytes, repeated along up to 8 strided axes. This is the arithmetic on it that every
// layer shares. A Transfer does not own its offsets or its indexing. Pure functions, for any
// thread.
#pragma once

#include <pitchcopy/backend.h>

#include <cstdint>
#include <span>

namespace pitchcopy {

using Transfer = pc_transfer;
using Side = pc_side;
using Place = pc_place;

// Bytes [begin, end), relative to a side's address.
struct ByteRange {
    int64_t begin, end;
};

inline uint64_t magnitude(int64_t stride) {
    return stride < 0 ? 0 - static_cast<uint64_t>(stride) : static_cast<uint64_t>(stride);
}

inline bool is_array(const Side &side) {
    return side.place.kind == PC_KIND_ARRAY;
}

inline bool has_array(const Transfer &transfer) {
    return is_array(transfer.dst) || is_array(transfer.src);
}

inline bool is_host(const Side &side) {
    return side.place.kind == PC_KIND_PAGEABLE || side.place.kind == PC_KIND_PINNED;
}

inline uint64_t address_of_copy(const Side &side, uint64_t copy) {
    return side.offsets != nullptr ? side.address + side.offsets[copy] : side.address;
}

inline uint64_t rows_per_copy(const Transfer &transfer) {
    uint64_t rows = 1;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis)
        rows *= transfer.extent[axis];
    return rows;
}

inline uint64_t bytes_per_copy(const Transfer &transfer) {
    return rows_per_copy(transfer) * transfer.row_bytes;
}

inline uint64_t total_bytes(const Transfer &transfer) {
    return bytes_per_copy(transfer) * transfer.count;
}

// What one copy touches on one side of a checked transfer.
inline ByteRange byte_range(const Transfer &transfer, const Side &side) {
    ByteRange result{0, static_cast<int64_t>(transfer.row_bytes)};
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        const int64_t span = side.stride[axis] * static_cast<int64_t>(transfer.extent[axis] - 1);
        (span < 0 ? result.begin : result.end) += span;
    }
    return result;
}

// The built-in back ends share the library's Transfer, so its jobs are plain arrays to them.
inline std::span<const Transfer> transfers_of(const pc_job &job) {
    return {job.transfers, job.count};
}

} // namespace pitchcopy
