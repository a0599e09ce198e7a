// The distinct allocations, mappings and arrays that a plan relies on, so that each run can see
// that none has been freed. The plan owns it; any number of threads may `verify` at once.
#pragma once

#include "dispatch/place.hpp"

#include <vector>

namespace pitchcopy {

class TrackedAllocations {
public:
    void reserve(size_t more);

    // There is room for it. `first_index` is the plan's number for the request's first copy.
    void add(const AllocationUse &use, uint64_t first_index) noexcept;

    void clear() noexcept;

    // Refuses one that has been freed or replaced, or has lost the access that its copies need.
    void verify(const Backend &owner) const;

private:
    struct User {
        uint64_t copy; // the plan's number for the first such copy, or PC_NO_INDEX
        const Role *role;
    };
    struct Tracked {
        uint64_t address;
        pc_location location;
        User reader, writer;
    };

    static void verify(const Backend &owner, const Tracked &tracked);
    size_t &slot_for(uint64_t address, const pc_location &location) noexcept;

    std::vector<Tracked> allocations_;
    std::vector<size_t> slots_; // open addressing: 0, or 1 + a tracked's position
};

} // namespace pitchcopy
