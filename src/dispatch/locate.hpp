// Finds which back end owns an address, and what kind of memory it is. Any thread may call the
// functions; a cache belongs to one call.
#pragma once

#include "core/request.hpp"
#include "dispatch/backend.hpp"

#include <array>

namespace pitchcopy {

struct Located {
    const Backend *owner; // null, with a blank location, if no back end claims it
    pc_location location;
};

// What the call that asks knows already.
struct LocateContext {
    const Backend *preferred; // is asked first, and takes the arrays; may be null
    pc_stream stream;         // of an async call, else 0
};

// Asks one back end, and throws if it fails.
pc_location locate_in(const Backend &backend, uint64_t address, pc_memory declared,
                      pc_stream stream);

// Asks each GPU back end until one claims the address.
Located locate(uint64_t address, pc_memory declared, LocateContext context);

// The addresses around a location that are mapped as one piece; none for pageable memory or a hole.
inline AddressRange mapping_of(const pc_location &location) {
    const Place &place = location.place;
    if (place.kind == PC_KIND_UNMAPPED || place.kind == PC_KIND_PAGEABLE)
        return {0, 0};
    if (location.mapped_end == 0)
        return {place.begin, place.end};
    return {std::max(location.mapped_begin, place.begin), std::min(location.mapped_end, place.end)};
}

// Lets a call with many pointers ask the driver once for each allocation, by remembering the latest
// few dozen of each side. Pageable memory has no known extent, so each pointer into it is asked
// about.
class LocationCache {
public:
    // Not defaulted, so that the answers, which are many kilobytes, are never zeroed.
    LocationCache() noexcept {} // NOLINT(clang-analyzer-optin.cplusplus.UninitializedObject)

    // As `locate`. The answer lasts until the next call with that role.
    const Located &find(uint64_t address, const Role &role, pc_memory declared,
                        LocateContext context) {
        Recent &recent = sides_[&role == &destination ? 1 : 0];
        uint8_t &hint = recent.hints[(address >> page_bits) % recent.hints.size()];
        if (recent.mappings[hint].holds(address))
            return recent.answers[hint];
        return recent.search(hint, address, declared, context);
    }

private:
    static constexpr int page_bits = 21; // GPUs hand out memory in pages of 2 MiB
    static constexpr size_t capacity = 32;

    struct Mapping {
        uint64_t begin, bytes;

        bool holds(uint64_t address) const { return address - begin < bytes; }
    };

    struct Recent {
        const Located &search(uint8_t &hint, uint64_t address, pc_memory declared,
                              LocateContext context);

        std::array<uint8_t, 128> hints{}; // by page: the slot that last answered for it
        std::array<Mapping, capacity> mappings{};
        std::array<Located, capacity> answers; // set where the mapping is not empty
        Located unmapped;                      // an answer that holds for one address
        size_t stored = 0;
    };

    std::array<Recent, 2> sides_;
};

} // namespace pitchcopy
