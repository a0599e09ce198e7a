// Exact overlap, by address: is any byte written twice, or both read and written?
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy {

// Every transfer here is simplified, and its figures fit in 63 bits. `undecided` means that the
// fixed budget of work ran out.
enum class Overlap { none, found, undecided };

// Within one copy. Neither allocates, and both ignore offsets.
Overlap writes_twice(const Transfer &transfer) noexcept; // needs no addresses
Overlap reads_what_it_writes(const Transfer &transfer) noexcept;

// Consecutive copies of a plan, each of which has passed the two checks above.
struct NumberedCopies {
    const Transfer *transfer;
    uint64_t first_index;
    bool writes; // false for a region copied onto itself, which counts as read
};

struct Clash {
    Overlap overlap;
    uint64_t index, other_index; // index is the later copy
};

// Between copies, in near-linear time. Arrays are compared by handle and box.
Clash find_clash(std::span<const NumberedCopies> copies);

} // namespace pitchcopy
