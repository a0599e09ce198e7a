// The map from addresses to the memory that the driver knows.
#pragma once

#include "calls/settings.hpp"
#include "devices/context.hpp"
#include "memory/pages.hpp"

#include <array>

namespace mock {

constexpr uint64_t granule = 2 * MiB;

enum class Kind { device, managed, pinned, registered, pool, mapping };

// The values of CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, and of CUmemAccess_flags.
enum Access : unsigned { no_access = 0, read_only = 1, read_write = 3 };

// What each device may do with memory that belongs to no context.
using Grants = std::array<Access, max_devices>;
void grant(Grants &grants, const CUmemAccessDesc *list, size_t count);
int device_at(const CUmemLocation &location);

struct Allocation {
    Kind kind = Kind::device;
    uint64_t begin = 0, size = 0;
    uint64_t id = 0;
    unsigned char *bytes = nullptr;
    int device = 0;
    shared_ptr<Context> context; // null for pools and mappings, which have grants instead
    shared_ptr<Grants> grants;
    CUmemoryPool pool = nullptr;
    unsigned host_flags = 0;
    bool writable = true;
    bool free_queued = false;
    shared_ptr<AddressRange> range; // null for registered memory
    shared_ptr<Storage> storage;    // null for memory that the CPU can touch
    Tally tally;                    // of that memory

    uint64_t end() const { return begin + size; }
    bool on_host() const { return kind == Kind::pinned || kind == Kind::registered; }
    // For a kernel in `user`.
    Access access_from(const Context &user) const;
};

// Null for an address in no allocation.
Allocation *allocation_at(uint64_t address);
Allocation *allocation_within(uint64_t begin, uint64_t end);
// Refuses anything but the start of an allocation.
Allocation &allocation_starting_at(uint64_t address);

Allocation &add_allocation(std::unique_ptr<Allocation> allocation);
// Memory with addresses of its own, in blocks of `block` bytes.
Allocation &allocate(Kind kind, uint64_t size, int device, uint64_t block = granule);
void remove_allocation(uint64_t begin);
void free_memory_of(const Context &context);

// Waits for the work that could be using the allocation, as the driver's frees do.
void finish_users_and_remove(const Allocation &allocation);

// Addresses that the mock has taken from the process, in use or lately freed.
struct Reservation {
    enum State { allocated, virtual_range, in_graph, freed };
    shared_ptr<AddressRange> range;
    State state = allocated;
    Tally tally;
};
Reservation &reserve(uint64_t bytes, uint64_t alignment);
Reservation *reservation_at(uint64_t address);
void retire(Reservation &reservation);

// Says what lies at an address that is in no allocation.
const char *describe_unallocated(uint64_t address);

} // namespace mock
