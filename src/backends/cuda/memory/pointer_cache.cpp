#include "backends/cuda/memory/pointer_cache.hpp"

#include "backends/cuda/memory/pointer.hpp"

namespace pitchcopy::cuda {
namespace {

// A thread's last few allocations, which serve any pointer into them.
struct RecentPlaces {
    std::array<pc_place, 8> places;
    unsigned added;
};
constinit thread_local RecentPlaces recent{};

// A hash table by exact pointer, for calls that name hundreds of buffers, such as a model's layers.
// A thread that finds an entry in use goes without.
struct SharedPlace {
    std::atomic_flag in_use;
    pc_place place;
};
constexpr unsigned shared_bits = 11;
constinit std::array<SharedPlace, 1 << shared_bits> shared_places{};

template <class Use>
void with_shared_place(uint64_t address, Use use) {
    SharedPlace &entry = shared_places[address * 0x9e3779b97f4a7c15 >> (64 - shared_bits)];
    if (!entry.in_use.test_and_set(std::memory_order_acquire)) {
        use(entry.place);
        entry.in_use.clear(std::memory_order_release);
    }
}

bool holds(const pc_place &place, uint64_t address) {
    return address - place.begin < place.end - place.begin;
}

bool is_still_there(const pc_place &place, uint64_t address) {
    return identity_of(address) == place.identity;
}

void add_to_recent(const pc_place &place) {
    recent.places[recent.added++ % recent.places.size()] = place;
}

} // namespace

[[gnu::hot]] bool find_cached_place(uint64_t address, pc_place &place) noexcept {
    for (pc_place &known : recent.places) {
        if (!holds(known, address))
            continue;
        if (is_still_there(known, address)) {
            place = known;
            return true;
        }
        known = {};
    }
    pc_place known{};
    with_shared_place(address, [&](const pc_place &entry) { known = entry; });
    if (!holds(known, address) || !is_still_there(known, address))
        return false;
    add_to_recent(place = known);
    return true;
}

// Access to memory with no context, and what is mapped there, can change under one id.
[[gnu::hot]] void cache_place(uint64_t address, const pc_place &place) noexcept {
    if (owner_of(place) == nullptr || place.identity == 0)
        return;
    add_to_recent(place);
    with_shared_place(address, [&](pc_place &entry) { entry = place; });
}

} // namespace pitchcopy::cuda
