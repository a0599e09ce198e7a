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

shared_ptr<void> charge(const shared_ptr<Usage> &usage, uint64_t bytes) {
    usage->current += bytes;
    usage->high = std::max(usage->high, usage->current);
    usage->reserved_high = std::max(usage->reserved_high, usage->current);
    return {usage.get(), [usage, bytes](void *) { usage->current -= bytes; }};
}

Access Allocation::access_from(const Context &user) const {
    if (grants)
        return (*grants)[user.device];
    if (context && on_device() && device != user.device && !user.has_peer(context->id))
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

uint64_t next_allocation_id() {
    return ++addresses().last_id;
}

Allocation &add_allocation(std::unique_ptr<Allocation> allocation) {
    allocation->id = next_allocation_id();
    const uint64_t begin = allocation->begin;
    return *addresses().allocations.emplace(begin, std::move(allocation)).first->second;
}

Allocation &allocate(Kind kind, uint64_t size, Location where, uint64_t block) {
    if (size == 0)
        invalid("the size is 0");
    auto made = std::make_unique<Allocation>();
    made->kind = kind;
    made->size = size;
    made->host_located = where == the_host;
    made->device = made->host_located ? 0 : where;
    if (made->on_device()) {
        made->storage = std::make_shared<Storage>(PC_MOCK_DEVICE_MEMORY, size, where);
    } else {
        check_host_has(size, made->on_host() ? 0 : settings().memory);
        made->tally = Tally(made->on_host() ? PC_MOCK_PINNED_MEMORY : PC_MOCK_DEVICE_MEMORY, size);
    }

    Reservation &reservation = reserve(round_up(size, block), granule);
    made->range = reservation.range;
    made->begin = made->range->begin();
    if (made->storage && size < granule / 2)
        made->begin += small_alignment;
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
    if (!entry)
        return;
    const Allocation &removed = *entry.mapped();
    if (removed.kind == Kind::mapping && removed.host_located)
        removed.range->unmap_file(begin, removed.size);
    if (removed.range && removed.kind != Kind::mapping && removed.kind != Kind::graph)
        retire(*reservation_at(begin));
}

void free_memory_of(const Context &context) {
    std::vector<uint64_t> owned;
    for (const auto &[begin, allocation] : addresses().allocations)
        if (allocation->context.get() == &context) {
            allocation->counted().note_abandoned();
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
    reservation.graph_memory.reset();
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
        return "in memory that a graph has freed, or has not allocated yet";
    return reservation->state == Reservation::virtual_range
               ? "in an unmapped part of a virtual range"
               : "just outside an allocation";
}

} // namespace mock
