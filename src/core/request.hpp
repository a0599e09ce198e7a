// A Request is one call's copy on its way through the checks: the transfer, and for each side a
// Region with what the caller said of that memory. It lives on the calling thread's stack, and
// borrows any offsets from the caller.
#pragma once

#include "core/error.hpp"
#include "core/saturate.hpp"
#include "core/transfer.hpp"

namespace pitchcopy {

// What a region is for, as messages name it, and the access that it needs.
struct Role {
    const char *field; // how the side's fields begin
    const char *noun;
    uint32_t access;
};

inline constexpr Role source{"src", "source", PC_ACCESS_READ};
inline constexpr Role destination{"dst", "destination", PC_ACCESS_WRITE};

// Addresses [begin, end).
struct AddressRange {
    uint64_t begin, end;

    bool holds(uint64_t address) const { return address >= begin && address < end; }
    bool holds(AddressRange part) const { return part.begin >= begin && part.end <= end; }
    bool meets(AddressRange other) const { return other.begin < end && begin < other.end; }
    bool operator==(const AddressRange &) const = default;
};

// A copy that leaves some bounds, and its bytes [begin, end) from the pointer.
struct OutOfBounds {
    uint64_t copy;
    Wide begin, end;
};

// One side of a request.
struct Region {
    const Role *role;
    pc_memory memory;  // as declared
    uint64_t size;     // as stated, or PC_SIZE_UNKNOWN
    ByteRange touched; // from the pointer, before a copy's own offset

    uint64_t pointer;
    std::span<const uint64_t> offsets; // one a copy; none unless the request is indexed
    uint64_t lowest_offset, highest_offset;

    uint64_t offset(uint64_t copy) const { return offsets.empty() ? 0 : offsets[copy]; }

    // The lowest byte of any copy, and the one past the highest, counted from the pointer.
    int64_t begin() const { return touched.begin + static_cast<int64_t>(lowest_offset); }
    int64_t end() const { return touched.end + static_cast<int64_t>(highest_offset); }

    // The same as addresses, once they are known not to wrap.
    AddressRange range() const {
        return {pointer + static_cast<uint64_t>(begin()), pointer + static_cast<uint64_t>(end())};
    }

    // The first copy that leaves bytes [low, high) from the pointer. There must be one.
    OutOfBounds first_outside(Wide low, Wide high) const {
        for (uint64_t copy = 0;; ++copy) {
            const OutOfBounds outside{copy, Wide{touched.begin} + offset(copy),
                                      Wide{touched.end} + offset(copy)};
            if (outside.begin < low || outside.end > high)
                return outside;
        }
    }

    // Throws `refusal`, with the copy's index in the request if there are several.
    [[noreturn]] void refuse(uint64_t copy, Failure refusal) const {
        if (!offsets.empty())
            refusal.error.index = copy;
        fail(refusal);
    }
};

struct Request {
    // One copy, before its own offsets. Until `check_copies`, addresses count from the pointers.
    Transfer transfer;
    Region dst, src;
    uint64_t count = 1;
    uint64_t copies_onto_themselves;
    bool empty;         // an allowed empty copy, whose transfer and regions mean nothing
    bool allow_overlap; // PC_ALLOW_OVERLAP
    bool overlaps;      // set by the checks: some copy reads a byte that it writes
};

} // namespace pitchcopy
