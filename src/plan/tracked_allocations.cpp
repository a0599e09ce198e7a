#include "plan/tracked_allocations.hpp"

#include "core/log.hpp"
#include "dispatch/locate.hpp"
#include "plan/reserve_more.hpp"

#include <bit>
#include <cinttypes>

namespace pitchcopy {
namespace {

bool same_memory(const pc_location &then, const pc_location &now) {
    // A driver may not know an array's device, and then names the one that is current.
    return then.place.kind == now.place.kind &&
           (then.place.device == now.place.device || now.place.kind == PC_KIND_ARRAY) &&
           then.place.identity == now.place.identity && then.place.begin == now.place.begin &&
           then.place.end == now.place.end && then.mapped_begin == now.mapped_begin &&
           then.mapped_end == now.mapped_end && then.texel_bytes == now.texel_bytes &&
           std::equal(then.array_extent, then.array_extent + 3, now.array_extent);
}

[[noreturn]] void refuse(uint64_t index, const Role &role, pc_kind kind, uint64_t address,
                         const char *change) {
    throw at_copy(index, failure(PC_ERR_INVALID_VALUE,
                                 "the %s, %s memory at 0x%" PRIx64 ", %s since it was added",
                                 role.noun, kind_name(kind), address, change));
}

} // namespace

void TrackedAllocations::reserve(size_t more) {
    reserve_more(allocations_, more);
    const size_t needed = 2 * (allocations_.size() + more);
    if (slots_.size() >= needed)
        return;
    slots_.resize(std::bit_ceil(needed));
    std::fill(slots_.begin(), slots_.end(), 0);
    for (size_t position = 0; position < allocations_.size(); ++position)
        slot_for(allocations_[position].address, allocations_[position].location) = position + 1;
}

size_t &TrackedAllocations::slot_for(uint64_t address, const pc_location &location) noexcept {
    constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const uint64_t hash = (address + location.place.identity) * golden_ratio;
    for (size_t probe = hash >> (64 - std::countr_zero(slots_.size()));; ++probe) {
        size_t &slot = slots_[probe & (slots_.size() - 1)];
        if (slot == 0 || (allocations_[slot - 1].address == address &&
                          same_memory(allocations_[slot - 1].location, location)))
            return slot;
    }
}

void TrackedAllocations::add(const AllocationUse &use, uint64_t first_index) noexcept {
    size_t &slot = slot_for(use.address, use.location);
    if (slot == 0) {
        allocations_.push_back(
            {use.address, use.location, {PC_NO_INDEX, nullptr}, {PC_NO_INDEX, nullptr}});
        slot = allocations_.size();
    }
    Tracked &tracked = allocations_[slot - 1];
    User &user = use.role->access == PC_ACCESS_READ ? tracked.reader : tracked.writer;
    if (first_index + use.copy < user.copy)
        user = {first_index + use.copy, use.role};
}

void TrackedAllocations::clear() noexcept {
    allocations_.clear();
    slots_.clear();
}

void TrackedAllocations::verify(const Backend &owner) const {
    for (const Tracked &tracked : allocations_)
        verify(owner, tracked);
}

void TrackedAllocations::verify(const Backend &owner, const Tracked &tracked) {
    const pc_kind kind = tracked.location.place.kind;
    const bool array = kind == PC_KIND_ARRAY;
    const User &first =
        tracked.reader.copy <= tracked.writer.copy ? tracked.reader : tracked.writer;
    pc_location now;
    try {
        now = locate_in(owner, tracked.address, array ? PC_MEMORY_ARRAY : PC_MEMORY_AUTO, 0);
    } catch (const Failure &cause) {
        throw at_copy(first.copy, cause);
    }
    if (!same_memory(tracked.location, now))
        refuse(first.copy, *first.role, kind, tracked.address, "has been freed or replaced");
    if (array)
        return;
    if (tracked.reader.copy != PC_NO_INDEX && (now.place.access & PC_ACCESS_READ) == 0)
        refuse(tracked.reader.copy, *tracked.reader.role, kind, tracked.address,
               "has lost read access");
    if (tracked.writer.copy != PC_NO_INDEX && (now.place.access & PC_ACCESS_WRITE) == 0)
        refuse(tracked.writer.copy, *tracked.writer.role, kind, tracked.address,
               "has lost write access");
}

} // namespace pitchcopy
