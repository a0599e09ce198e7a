// What pitchcopy.h says of parameters, in wide arithmetic and by brute force. It shares no code
// with the library.
#pragma once

#include "arguments.hpp"
#include "verdict.hpp"

#include <array>

namespace fuzz {

using Wide = __int128;

// Saturates far above 2^64, and far below where a few sums would overflow.
Wide times(Wide a, Wide b);

struct View {
    Wide offset = 0;
    std::array<Wide, PC_MAX_RANK> stride{};
    uint64_t size = 0;
    pc_memory memory = PC_MEMORY_AUTO;
    std::array<Wide, 3> origin{}; // 2D and 3D: bytes, rows, slices
    Wide slice_stride = 0;
};

// Any form of copy, as cells of `cell_bytes`: elements for ND, and whole rows for 2D and 3D.
struct Copy {
    Verdict verdict;
    bool empty = false, allow_overlap = false;
    Wide cell_bytes = 0;
    size_t rank = 0;
    std::array<Wide, PC_MAX_RANK> extent{};
    View dst, src;
};

struct Range {
    Wide begin, end;
};

// An indexed copy's shifts add to the offsets in its parameters.
Copy read_params(const Params &params, uint64_t dst_shift = 0, uint64_t src_shift = 0);
Verdict read_options(const Struct &options);

Wide cell_count(const Copy &copy);
Range range_of(const Copy &copy, const View &view);

// Where each cell begins, in one order for both sides. The copy is small enough to list.
constexpr Wide most_listed = 1 << 15;
std::vector<int64_t> list_cells(const Copy &copy, const View &view);

} // namespace fuzz
