// What one call asks for: a transfer, and what the caller said of the memory on each side.
#pragma once

#include "core/error.hpp"
#include "core/saturate.hpp"
#include "core/transfer.hpp"

#include <optional>

namespace pitchcopy {

struct Role {
    const char *field; // how the side's fields begin
    const char *noun;
    uint32_t access;
};

inline constexpr Role source{"src", "source", PC_ACCESS_READ};
inline constexpr Role destination{"dst", "destination", PC_ACCESS_WRITE};

// A copy that leaves some bounds, and its bytes [begin, end) from the pointer.
struct Stray {
    uint64_t copy;
    Wide begin, end;
};

struct Region {
    const Role *role;
    pc_memory memory;
    uint64_t size;
    Reach reach; // from the pointer, before a copy's own offset

    uint64_t pointer;
    std::span<const uint64_t> offsets; // one a copy; none unless the request is indexed
    uint64_t lowest_offset, highest_offset;

    uint64_t offset(uint64_t copy) const { return offsets.empty() ? 0 : offsets[copy]; }

    // Around all the copies, from the pointer.
    Wide begin() const { return Wide{reach.begin} + lowest_offset; }
    Wide end() const { return Wide{reach.end} + highest_offset; }

    // The first copy that leaves bytes [low, high) from the pointer.
    std::optional<Stray> first_outside(Wide low, Wide high) const {
        if (begin() >= low && end() <= high)
            return std::nullopt;
        for (uint64_t copy = 0; copy < std::max<size_t>(offsets.size(), 1); ++copy) {
            const Stray stray{copy, Wide{reach.begin} + offset(copy),
                              Wide{reach.end} + offset(copy)};
            if (stray.begin < low || stray.end > high)
                return stray;
        }
        return std::nullopt;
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
    bool empty; // an allowed empty copy, whose transfer and regions mean nothing
};

inline bool has_array(const Transfer &transfer) {
    return is_array(transfer.dst) || is_array(transfer.src);
}

} // namespace pitchcopy
