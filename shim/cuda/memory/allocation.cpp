#include "memory/allocation.hpp"

#include "calls/lock.hpp"
#include "streams/queue.hpp"

#include <deque>
#include <unistd.h>

namespace mock {
namespace {

// Freed addresses are kept from reuse for this long, so that using them is caught.
constexpr size_t quarantined_ranges = 4096;
constexpr uint64_t quarantined_bytes = 64 * GiB;

// The driver packs small allocations into one block, so they get no more alignment than this.
constexpr uint64_t small_alignment = 512;

struct AddressMap {
    std::map<uint64_t, std::unique_ptr<Allocation>> allocations;
    std::map<uint64_t, Reservation> reservations;
    std::deque<uint64_t> quarantine;
    uint64_t quarantine_size = 0;
    uint64_t last_id = 0;
};

AddressMap &addresses() {
    return immortal<AddressMap>();
}

void check_host_has(uint64_t size, uint64_t besides) {
    const uint64_t most = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) + besides;
    if (size > most)
        refuse(CUDA_ERROR_OUT_OF_MEMORY, "%lu bytes are more than the %lu there are", size, most);
}

} // namespace

int device_at(const CUmemLocation &location) {
    if (location.type == CU_MEM_LOCATION_TYPE_INVALID)
        invalid("the location has no type");
    if (location.type != CU_MEM_LOCATION_TYPE_DEVICE)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock models only locations on a device");
    return checked_device(location.id);
}

void grant(Grants &grants, const CUmemAccessDesc *list, size_t count) {
    if (!list || count == 0)
        invalid("the list of access descriptors is empty");
    Grants next = grants;
    for (size_t i = 0; i < count; ++i) {
        const unsigned flags = list[i].flags;
        if (flags != no_access && flags != read_only && flags != read_write)
            invalid("access flags %u are not 0, 1 or 3", flags);
        next[device_at(list[i].location)] = static_cast<Access>(flags);
    }
    grants = next;
}

Access Allocation::access_from(const Context &user) const {
    if (grants)
        return (*grants)[user.device];
    if (kind == Kind::device && device != user.device && !user.has_peer(context->id))
        return no_access;
    return writable ? read_write : read_only;
}

Allocation *allocation_within(uint64_t begin, uint64_t end) {
    auto &allocations = addresses().allocations;
    auto after = allocations.lower_bound(end);
    if (after == allocations.begin())
        return nullptr;
    Allocation *last = (--after)->second.get();
    return last->end() > begin ? last : nullptr;
}

Allocation *allocation_at(uint64_t address) {
    return allocation_within(address, address + 1);
}

Allocation &allocation_starting_at(uint64_t address) {
    Allocation *found = allocation_at(address);
    if (!found)
        invalid("%#lx is %s", address, describe_unallocated(address));
    if (found->begin != address)
        invalid("%#lx is %lu bytes into an allocation, not its start", address,
                address - found->begin);
    if (found->free_queued)
        invalid("%#lx was already freed on a stream", address);
    return *found;
}

Allocation &add_allocation(std::unique_ptr<Allocation> allocation) {
    allocation->id = ++addresses().last_id;
    const uint64_t begin = allocation->begin;
    return *addresses().allocations.emplace(begin, std::move(allocation)).first->second;
}

Allocation &allocate(Kind kind, uint64_t size, int device, uint64_t block) {
    if (size == 0)
        invalid("the size is 0");
    auto made = std::make_unique<Allocation>();
    made->kind = kind;
    made->size = size;
    made->device = device;
    if (kind == Kind::pinned || kind == Kind::managed) {
        const bool pinned = kind == Kind::pinned;
        check_host_has(size, pinned ? 0 : settings().memory);
        made->tally = Tally(pinned ? PC_MOCK_PINNED_MEMORY : PC_MOCK_DEVICE_MEMORY, size);
    } else {
        made->storage = std::make_shared<Storage>(PC_MOCK_DEVICE_MEMORY, size, device);
    }

    Reservation &reservation = reserve(round_up(size, block), granule);
    made->range = reservation.range;
    made->begin = made->range->begin();
    if (made->storage) {
        made->begin += size < granule / 2 ? small_alignment : 0;
        made->bytes = made->storage->bytes();
    } else {
        made->bytes = reinterpret_cast<unsigned char *>(made->begin);
    }
    try {
        if (!made->storage)
            made->range->open(size);
        return add_allocation(std::move(made));
    } catch (...) {
        retire(reservation);
        throw;
    }
}

void remove_allocation(uint64_t begin) {
    const auto entry = addresses().allocations.extract(begin);
    if (entry && entry.mapped()->range && entry.mapped()->kind != Kind::mapping)
        retire(*reservation_at(begin));
}

void free_memory_of(const Context &context) {
    std::vector<uint64_t> owned;
    for (const auto &[begin, allocation] : addresses().allocations)
        if (allocation->context.get() == &context) {
            (allocation->storage ? allocation->storage->tally : allocation->tally).note_abandoned();
            owned.push_back(begin);
        }
    for (const uint64_t begin : owned)
        remove_allocation(begin);
}

void finish_users_and_remove(const Allocation &allocation) {
    const uint64_t begin = allocation.begin;
    const uint64_t id = allocation.id;
    std::vector<shared_ptr<Context>> users;
    for (const auto &context : active_contexts())
        if (allocation.access_from(*context) != no_access || context == try_current_context())
            users.push_back(context);
    for (const auto &context : users)
        await_queued_work(*context);
    if (allocation_starting_at(begin).id != id)
        invalid("%#lx was freed by another thread", begin);
    remove_allocation(begin);
}

Reservation &reserve(uint64_t bytes, uint64_t alignment) {
    const auto range = std::make_shared<AddressRange>(bytes, alignment);
    Reservation &reservation = addresses().reservations[range->begin()];
    reservation.range = range;
    return reservation;
}

Reservation *reservation_at(uint64_t address) {
    auto &reservations = addresses().reservations;
    auto after = reservations.upper_bound(address);
    if (after == reservations.begin())
        return nullptr;
    Reservation &last = (--after)->second;
    return last.range->holds(address) ? &last : nullptr;
}

void retire(Reservation &reservation) {
    AddressMap &map = addresses();
    reservation.state = Reservation::freed;
    reservation.tally = {};
    reservation.range->close();
    map.quarantine.push_back(reservation.range->begin());
    map.quarantine_size += reservation.range->size();
    while (map.quarantine.size() > quarantined_ranges || map.quarantine_size > quarantined_bytes) {
        map.quarantine_size -= map.reservations.at(map.quarantine.front()).range->size();
        map.reservations.erase(map.quarantine.front());
        map.quarantine.pop_front();
    }
}

const char *describe_unallocated(uint64_t address) {
    const Reservation *reservation = reservation_at(address);
    if (!reservation)
        return "not memory that the driver knows";
    if (reservation->state == Reservation::freed)
        return "in memory that was freed";
    if (reservation->state == Reservation::in_graph)
        return "in memory that a graph allocates, of which the mock models only the addresses";
    return reservation->state == Reservation::virtual_range
               ? "in an unmapped part of a virtual range"
               : "just outside an allocation";
}

} // namespace mock
