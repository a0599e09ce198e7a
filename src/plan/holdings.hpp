// The distinct allocations, mappings and arrays that a plan relies on.
#pragma once

#include "dispatch/place.hpp"

#include <vector>

namespace pitchcopy {

// Gives a failure the plan's number for the copy at fault.
Failure at_copy(uint64_t index, const Failure &cause);

class Holdings {
public:
    void reserve(size_t more);

    // There is room for it. `first_index` is the plan's number for the request's first copy.
    void add(const Claim &claim, uint64_t first_index) noexcept;

    void clear() noexcept;

    // Refuses one that has been freed or replaced, or has lost the access that its copies need.
    void verify(const Backend &owner) const;

private:
    struct Holding {
        uint64_t address;
        pc_location location;
        uint64_t first_reader, first_writer; // or PC_NO_INDEX
    };

    static void verify(const Backend &owner, const Holding &holding);
    size_t &slot_for(uint64_t address, const pc_location &location) noexcept;

    std::vector<Holding> holdings_;
    std::vector<size_t> slots_; // open addressing: 0, or 1 + a holding's position
};

} // namespace pitchcopy
