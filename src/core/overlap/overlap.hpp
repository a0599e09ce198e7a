// Exact overlap, by address: is any byte written twice, or both read and written? These keep
// no state and no pointer, so any thread may call them.
//
// One copy: nested strides and disjoint ranges are settled in a few comparisons. Anything else
// becomes a bounded linear Diophantine problem (sum.hpp), whose cost does not grow with the extents
// when the sides share their strides, or have only two between them.
//
// A plan: one pass accepts ascending writes that lie clear of all reads. Otherwise the regions are
// grouped by sorting (sweep.hpp), then as boxes (cells.hpp, boxes.hpp), and the pairs that are left
// get the same exact test as one copy's sides.
//
// The budget (budget.hpp) is 2^25 units, a fraction of a second, and 1,024 more for each copy of a
// plan. It takes many unrelated strides, interleaved in the same addresses, to spend it.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy {

// Every transfer here is simplified, and its figures fit in 63 bits. `undecided` means that the
// fixed budget of work ran out.
enum class Overlap { none, found, undecided };

// Within one copy. Neither allocates, and both ignore offsets.
Overlap writes_twice(const Transfer &transfer) noexcept; // needs no addresses
Overlap reads_what_it_writes(const Transfer &transfer) noexcept;

// Whether one side of a copy, moved by `offset`, touches any of `bytes` bytes from `address`.
Overlap touches(const Transfer &transfer, const Side &side, uint64_t offset, uint64_t address,
                uint64_t bytes) noexcept;

// A transfer's copies, numbered from `first_index`. Sides that have the same number are never
// compared with each other: the caller has done that, or does not care.
struct NumberedCopies {
    const Transfer *transfer;
    uint64_t first_index;
    bool writes;             // whether the destination takes part
    bool reads = true;       // whether the source does
    bool one_number = false; // all the copies are `first_index`
};

// One side alone takes part.
inline NumberedCopies writes_of(const Transfer &transfer, uint64_t first_index) {
    return {.transfer = &transfer, .first_index = first_index, .writes = true, .reads = false};
}

inline NumberedCopies reads_of(const Transfer &transfer, uint64_t first_index) {
    return {.transfer = &transfer, .first_index = first_index, .writes = false, .reads = true};
}

struct Clash {
    Overlap overlap;
    uint64_t index, other_index; // index is the later copy
};

// Between copies, in near-linear time. Arrays are compared by handle and box. Indices are below
// 2^31. Of several clashes, any one may be reported.
Clash find_clash(std::span<const NumberedCopies> copies);

// The most copies worth giving to find_clash, which needs about 100 bytes of memory for each.
inline constexpr uint64_t max_compared_copies = uint64_t{1} << 26;

// Adjacent bytes, which end within the address space.
struct FlatCopy {
    uint64_t dst, src, bytes;
    uint64_t index;
};

struct FlatClashes {
    Clash written_twice, read_and_written; // the second is not sought once there is a first
};

// Within and between flat copies, by sorting. A copy onto itself clashes only with a write to it,
// which counts as `written_twice`.
FlatClashes find_flat_clashes(std::span<const FlatCopy> copies);

} // namespace pitchcopy
