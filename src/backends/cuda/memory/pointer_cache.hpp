// The last few allocations that one thread has located. Asking the driver whether one is still
// there takes half as long as asking all about it. Each thread owns one cache.
#pragma once

#include "backends/cuda/memory/pointer.hpp"

namespace pitchcopy::cuda {

class PointerCache {
public:
    // Null unless the allocation that was at the address is there now. Buffer ids are never reused.
    const pc_place *find(uint64_t address) noexcept {
        for (pc_place &place : places_) {
            if (address - place.begin >= place.end - place.begin)
                continue;
            if (identity_of(address) == place.identity)
                return &place;
            place = {};
        }
        return nullptr;
    }

    // Access to memory with no context, and what is mapped there, can change under one id.
    void note(const pc_place &place) noexcept {
        if (owner_of(place) != nullptr && place.identity != 0)
            places_[notes_++ % places_.size()] = place;
    }

private:
    std::array<pc_place, 8> places_{};
    unsigned notes_ = 0;
};

} // namespace pitchcopy::cuda
