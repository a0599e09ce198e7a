// Finds which back end owns an address, and what kind of memory it is. Any thread may call the
// functions; a cache belongs to one call.
#pragma once

#include "core/request.hpp"
#include "dispatch/backend.hpp"

#include <array>
#include <map>

namespace pitchcopy {

struct Located {
    const Backend *owner; // null, with a blank location, if no back end claims it
    pc_location location;
};

// Asks one back end, and throws if it fails.
pc_location locate_in(const Backend &backend, uint64_t address, pc_memory declared);

// Asks each GPU back end until one claims the address; `preferred`, if there is one, first.
Located locate(uint64_t address, pc_memory declared, const Backend *preferred);

// The addresses around a location that are mapped as one piece; none for pageable memory or a hole.
inline Range mapping_of(const pc_location &location) {
    const Place &place = location.place;
    if (place.kind == PC_KIND_UNMAPPED || place.kind == PC_KIND_PAGEABLE)
        return {0, 0};
    if (location.mapped_end == 0)
        return {place.begin, place.end};
    return {std::max(location.mapped_begin, place.begin), std::min(location.mapped_end, place.end)};
}

// Lets a call with many pointers ask the driver once for each allocation. Pageable memory has no
// known extent, so each pointer into it is asked about.
class LocationCache {
public:
    // As `locate`. The answer lasts until the next call with that role.
    const Located &find(uint64_t address, const Role &role, pc_memory declared,
                        const Backend *preferred) {
        Latest &latest = latest_[&role == &destination ? 1 : 0];
        if (!latest.mapping.holds(address))
            search(latest, address, declared, preferred);
        return *latest.located;
    }

private:
    struct Latest {
        Range mapping;
        const Located *located;
        Located unmapped; // where `located` points, for an answer that holds for one address
    };

    void search(Latest &latest, uint64_t address, pc_memory declared, const Backend *preferred);

    std::array<Latest, 2> latest_{};     // a list's two sides each tend to stay in an allocation
    std::map<uint64_t, Located> by_end_; // of the mapping
};

} // namespace pitchcopy
