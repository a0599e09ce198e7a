#include "plan/holdings.hpp"

#include "core/log.hpp"
#include "dispatch/locate.hpp"
#include "plan/room.hpp"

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

Failure at_copy(uint64_t index, const Failure &cause) {
    Failure result =
        failure(cause.error.status, "copy %" PRIu64 ": %s", index, cause.error.message);
    result.error.driver_code = cause.error.driver_code;
    result.error.index = index;
    return result;
}

void Holdings::reserve(size_t more) {
    make_room(holdings_, more);
    const size_t needed = 2 * (holdings_.size() + more);
    if (slots_.size() >= needed)
        return;
    slots_.resize(std::bit_ceil(needed));
    std::fill(slots_.begin(), slots_.end(), 0);
    for (size_t position = 0; position < holdings_.size(); ++position)
        slot_for(holdings_[position].address, holdings_[position].location) = position + 1;
}

size_t &Holdings::slot_for(uint64_t address, const pc_location &location) noexcept {
    constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const uint64_t hash = (address + location.place.identity) * golden_ratio;
    for (size_t probe = hash >> (64 - std::countr_zero(slots_.size()));; ++probe) {
        size_t &slot = slots_[probe & (slots_.size() - 1)];
        if (slot == 0 || (holdings_[slot - 1].address == address &&
                          same_memory(holdings_[slot - 1].location, location)))
            return slot;
    }
}

void Holdings::add(const Claim &claim, uint64_t first_index) noexcept {
    size_t &slot = slot_for(claim.address, claim.location);
    if (slot == 0) {
        holdings_.push_back({claim.address, claim.location, PC_NO_INDEX, PC_NO_INDEX});
        slot = holdings_.size();
    }
    Holding &holding = holdings_[slot - 1];
    uint64_t &first = claim.role == &source ? holding.first_reader : holding.first_writer;
    first = std::min(first, first_index + claim.copy);
}

void Holdings::clear() noexcept {
    holdings_.clear();
    slots_.clear();
}

void Holdings::verify(const Backend &owner) const {
    for (const Holding &holding : holdings_)
        verify(owner, holding);
}

void Holdings::verify(const Backend &owner, const Holding &holding) {
    const pc_kind kind = holding.location.place.kind;
    const bool array = kind == PC_KIND_ARRAY;
    const uint64_t first_user = std::min(holding.first_reader, holding.first_writer);
    pc_location now;
    try {
        now = locate_in(owner, holding.address, array ? PC_MEMORY_ARRAY : PC_MEMORY_AUTO);
    } catch (const Failure &cause) {
        throw at_copy(first_user, cause);
    }
    if (!same_memory(holding.location, now))
        refuse(first_user, first_user == holding.first_reader ? source : destination, kind,
               holding.address, "has been freed or replaced");
    if (array)
        return;
    if (holding.first_reader != PC_NO_INDEX && (now.place.access & PC_ACCESS_READ) == 0)
        refuse(holding.first_reader, source, kind, holding.address, "has lost read access");
    if (holding.first_writer != PC_NO_INDEX && (now.place.access & PC_ACCESS_WRITE) == 0)
        refuse(holding.first_writer, destination, kind, holding.address, "has lost write access");
}

} // namespace pitchcopy
