// Turns a checked pair of arrays into the library's parameters. Nothing here owns an array.
#pragma once

#include "array.hpp"

#include <vector>

namespace pitchcopy::python {

// The copy of `src` to `dst`, without their axes of extent 1. Its parameters point into it.
class StridedCopy {
public:
    // `flags` are added to those that every copy of arrays has.
    StridedCopy(const Array &dst, const Array &src, uint32_t flags);
    StridedCopy(const StridedCopy &) = delete;
    StridedCopy &operator=(const StridedCopy &) = delete;

    // Joins neighbouring axes that step as one on both sides.
    void merge_axes();
    // The rank must be at most PC_MAX_RANK.
    pc_memcpynd_params nd_params() const;

    void *dst_pointer;
    const void *src_pointer;
    pc_strided_params params{};
    uint64_t extent[most_axes];
    int64_t dst_stride[most_axes], src_stride[most_axes];
};

// Refuses more than the library takes, before memory is spent on describing them.
void check_piece_count(uint64_t count);

// Copies of rank PC_MAX_RANK or less, in the form that pc_memcpy_batchnd takes. A pair of arrays is
// one such piece, unless its records have gaps between their fields or its rank is higher.
struct Pieces {
    void clear();
    size_t size() const { return params.size(); }
    void add(const Array &dst, const Array &src, uint32_t flags);

    std::vector<void *> dsts;
    std::vector<const void *> srcs;
    std::vector<pc_memcpynd_params> params;
};

// The library's errors number its pieces. This gives them the numbers of the caller's pairs.
class PairNumbers {
public:
    void add_pair(size_t pieces);
    void add_simple_pairs(size_t count) { pieces_ += count; }
    // Passes on the status of a call that may have filled `error`. Needs no GIL.
    pc_status renumber(pc_status status, pc_error *error) const noexcept;

private:
    uint64_t pieces_ = 0;
    std::vector<uint64_t> later_pieces_; // ascending: every piece but the first of its pair
};

} // namespace pitchcopy::python
