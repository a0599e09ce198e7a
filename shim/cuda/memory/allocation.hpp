// The map from addresses to the memory that the driver knows. It owns each Allocation and
// Reservation, so a reference to one is good only until the lock is next released. Call these with
// the mock's lock held.
#pragma once

#include "devices/context.hpp"
#include "memory/location.hpp"
#include "memory/pages.hpp"

namespace mock {

constexpr uint64_t granule = 2 * MiB;
constexpr uint64_t pool_block = 32 * MiB; // in which pools and graphs take memory

enum class Kind { device, managed, pinned, registered, pool, mapping, graph, imported };

// The bytes that a pool, or all graphs on a device, have handed out.
struct Usage {
    uint64_t current = 0, high = 0, reserved_high = 0;
};
// Counts the bytes for as long as the result lasts.
shared_ptr<void> charge(const shared_ptr<Usage> &usage, uint64_t bytes);

struct AdviceMap;
struct Physical;
struct GraphMemory;

struct Allocation {
    Kind kind = Kind::device;
    uint64_t begin = 0, size = 0;
    uint64_t id = 0;
    int device = 0;
    bool host_located = false;   // a pool's or a mapping's memory that lies on the host
    shared_ptr<Context> context; // null for pools, mappings and graphs, which have grants instead
    shared_ptr<Grants> grants;
    CUmemoryPool pool = nullptr;
    shared_ptr<Physical> physical; // of a mapping
    unsigned host_flags = 0;
    unsigned handle_types = 0; // to which it can be exported
    bool sync_memops = false;  // blocking copies and fills wait for it even on the device
    bool writable = true;
    bool free_queued = false;
    shared_ptr<AddressRange> range; // null for registered memory
    shared_ptr<Storage> storage;    // null if the bytes are at `begin` itself
    Tally tally;                    // of those bytes
    shared_ptr<void> charged;       // from charge(), for memory of a pool
    shared_ptr<AdviceMap> advice;   // of managed memory, once any is given

    uint64_t end() const { return begin + size; }
    bool on_host() const {
        return kind == Kind::pinned || kind == Kind::registered || host_located;
    }
    bool on_device() const { return !on_host() && kind != Kind::managed; }
    Location home() const { return on_host() ? the_host : device; }
    bool cpu_can_read() const { return grants ? (*grants)[the_host] != no_access : !on_device(); }
    Tally &counted() { return storage ? storage->tally : tally; }
    // Where the mock finds the first byte, until the lock is next released.
    unsigned char *bytes() const {
        return storage ? storage->bytes() : reinterpret_cast<unsigned char *>(begin);
    }
    // For a kernel in `user`.
    Access access_from(const Context &user) const;
};

// Null for an address in no allocation.
Allocation *allocation_at(uint64_t address);
Allocation *allocation_within(uint64_t begin, uint64_t end);
// Refuses anything but the start of an allocation.
Allocation &allocation_starting_at(uint64_t address);

uint64_t next_allocation_id();
Allocation &add_allocation(std::unique_ptr<Allocation> allocation);
// Memory with addresses of its own, in blocks of `block` bytes.
Allocation &allocate(Kind kind, uint64_t size, Location where, uint64_t block = granule);
void remove_allocation(uint64_t begin);
void free_memory_of(const Context &context);

// Waits for the work that could be using the allocation, as the driver's frees do.
void finish_users_and_remove(const Allocation &allocation);

// Addresses that the mock has taken from the process, in use or lately freed.
struct Reservation {
    enum State { allocated, virtual_range, in_graph, freed };
    shared_ptr<AddressRange> range;
    State state = allocated;
    shared_ptr<GraphMemory> graph_memory; // while the state is in_graph
    Tally tally;
};
Reservation &reserve(uint64_t bytes, uint64_t alignment);
Reservation *reservation_at(uint64_t address);
void retire(Reservation &reservation);

// Says what lies at an address that is in no allocation.
const char *describe_unallocated(uint64_t address);

} // namespace mock
