// Reserved addresses, physical memory, and the mappings between them.
#include "calls/api.hpp"
#include "graphs/memory_nodes.hpp"
#include "memory/allocation.hpp"

#include <algorithm>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace mock {

// Mappings keep this after the program has released its handle, and can give it back.
struct Physical : Object {
    using Handle = CUmemGenericAllocationHandle;
    static constexpr const char *noun = "physical allocation";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_VALUE;

    shared_ptr<Storage> storage;
    uint64_t size = 0;
    Location home = 0;
    CUmemAllocationProp properties{};
    uint64_t references = 1;
};

namespace {

void check_granules(uint64_t size) {
    if (size == 0 || size % granule != 0)
        invalid("size %lu is not a positive multiple of %lu", size, granule);
}

Reservation &range_holding(uint64_t begin, uint64_t size) {
    check_granules(size);
    Reservation *found = reservation_at(begin);
    if (!found || found->state != Reservation::virtual_range || begin % granule != 0 ||
        size > found->range->begin() + found->range->size() - begin)
        invalid("the %lu bytes at %#lx are not whole granules of one reserved range", size, begin);
    return *found;
}

std::vector<uint64_t> whole_mappings(uint64_t begin, uint64_t size) {
    range_holding(begin, size);
    std::vector<uint64_t> mappings;
    for (uint64_t at = begin; at != begin + size;) {
        const Allocation &mapping = allocation_starting_at(at);
        if (mapping.end() > begin + size)
            invalid("the range ends inside the mapping of %lu bytes at %#lx", mapping.size, at);
        mappings.push_back(at);
        at = mapping.end();
    }
    return mappings;
}

Location home_of(const CUmemAllocationProp *properties) {
    if (required(properties).type != CU_MEM_ALLOCATION_TYPE_PINNED)
        invalid("type is %d, not CU_MEM_ALLOCATION_TYPE_PINNED", properties->type);
    return checked_location(properties->location);
}

const Allocation &mapping_at(uint64_t address) {
    const Allocation *mapping = allocation_at(address);
    if (!mapping || mapping->kind != Kind::mapping)
        invalid("%#lx is not in a mapping", address);
    return *mapping;
}

void check_descriptor_type(CUmemAllocationHandleType type) {
    if (type != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock shares memory only by file descriptor");
}

int duplicate(int file) {
    const int copy = fcntl(file, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        refuse(CUDA_ERROR_OPERATING_SYSTEM, "the process has no file descriptor left");
    return copy;
}

// Even on the host, the CPU faults on a mapping unless it was given access.
void apply_host_access(const Allocation &mapping) {
    const Access access = (*mapping.grants)[the_host];
    if (access == no_access)
        return mapping.range->unmap_file(mapping.begin, mapping.size);
    mapping.range->map_file(mapping.begin, mapping.size, mapping.storage->share(),
                            access == read_write ? PROT_READ | PROT_WRITE : PROT_READ);
}

} // namespace

void api::cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties,
                                        CUmemAllocationGranularity_flags /*option*/) {
    home_of(properties);
    required(granularity) = granule;
}

void api::cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment,
                              CUdeviceptr /*hint*/, unsigned long long flags) {
    required(address);
    allow_flags(flags, 0);
    check_granules(size);
    if (alignment & (alignment - 1))
        invalid("alignment %zu is not a power of two", alignment);
    Reservation &reservation = reserve(size, std::max(alignment, granule));
    reservation.state = Reservation::virtual_range;
    reservation.tally = Tally(PC_MOCK_ADDRESS_RANGES, size);
    *address = reservation.range->begin();
}

void api::cuMemAddressFree(CUdeviceptr address, size_t size) {
    Reservation &reservation = range_holding(address, size);
    if (size != reservation.range->size())
        invalid("size %zu is not the %lu that were reserved", size, reservation.range->size());
    if (const Allocation *mapping = allocation_within(address, address + size))
        invalid("the range still has a mapping at %#lx", mapping->begin);
    retire(reservation);
}

void api::cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                      const CUmemAllocationProp *properties, unsigned long long flags) {
    required(handle);
    allow_flags(flags, 0);
    check_granules(size);
    const Location home = home_of(properties);
    const auto storage = home == the_host
                             ? std::make_shared<Storage>(PC_MOCK_PINNED_MEMORY, size, no_device)
                             : std::make_shared<Storage>(PC_MOCK_DEVICE_MEMORY, size, home);
    const auto physical = create<Physical>();
    physical->storage = storage;
    physical->size = size;
    physical->home = home;
    physical->properties = *properties;
    *handle = handle_of(*physical);
}

void api::cuMemRelease(CUmemGenericAllocationHandle handle) {
    if (const auto physical = find<Physical>(handle); --physical->references == 0)
        withdraw(physical->handle);
}

void api::cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *address) {
    const auto &physical = mapping_at(reinterpret_cast<uint64_t>(address)).physical;
    required(handle) = handle_of(*physical);
    if (physical->references++ == 0)
        publish(physical);
}

void api::cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties,
                                                 CUmemGenericAllocationHandle handle) {
    required(properties) = find<Physical>(handle)->properties;
}

void api::cuMemExportToShareableHandle(void *shareable, CUmemGenericAllocationHandle handle,
                                       CUmemAllocationHandleType type, unsigned long long flags) {
    allow_flags(flags, 0);
    check_descriptor_type(type);
    const auto physical = find<Physical>(handle);
    if (!(physical->properties.requestedHandleTypes & type))
        invalid("the memory was not created with that type of handle");
    int &descriptor = required(static_cast<int *>(shareable));
    descriptor = duplicate(physical->storage->share());
}

void api::cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle, void *shareable,
                                         CUmemAllocationHandleType type) {
    required(handle);
    check_descriptor_type(type);
    const auto file = static_cast<int>(reinterpret_cast<intptr_t>(shareable));
    struct stat status {};
    // Only a file in memory has seals.
    if (fcntl(file, F_GET_SEALS) < 0 || fstat(file, &status) != 0)
        invalid("descriptor %d did not come from cuMemExportToShareableHandle", file);
    check_granules(status.st_size);
    const auto storage = std::make_shared<Storage>(duplicate(file), status.st_size);
    const auto context = try_current_context();
    const auto physical = create<Physical>();
    physical->storage = storage;
    physical->size = storage->size();
    physical->home = context ? context->device : 0;
    physical->properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    physical->properties.requestedHandleTypes = type;
    physical->properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, physical->home};
    *handle = handle_of(*physical);
}

void api::cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                   CUmemGenericAllocationHandle handle, unsigned long long flags) {
    allow_flags(flags, 0);
    const auto physical = find<Physical>(handle);
    const Reservation &reservation = range_holding(address, size);
    if (offset != 0 || size != physical->size)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "%zu bytes at offset %zu are not the whole %lu", size,
               offset, physical->size);
    if (const Allocation *other = allocation_within(address, address + size))
        invalid("%#lx is already mapped", other->begin);

    auto made = std::make_unique<Allocation>();
    made->kind = Kind::mapping;
    made->begin = address;
    made->size = size;
    made->host_located = physical->home == the_host;
    made->device = made->host_located ? 0 : physical->home;
    made->physical = physical;
    made->handle_types = physical->properties.requestedHandleTypes;
    made->storage = physical->storage;
    made->range = reservation.range;
    made->grants = std::make_shared<Grants>();
    add_allocation(std::move(made));
}

void api::cuMemUnmap(CUdeviceptr address, size_t size) {
    for (const uint64_t begin : whole_mappings(address, size))
        finish_users_and_remove(allocation_starting_at(begin));
}

void api::cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *list,
                         size_t count) {
    for (const uint64_t begin : whole_mappings(address, size)) {
        const Allocation &mapping = mapping_at(begin);
        grant(*mapping.grants, mapping.home(), list, count);
        if (mapping.host_located)
            apply_host_access(mapping);
    }
}

void api::cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location,
                         CUdeviceptr address) {
    const Location user = checked_location(required(location));
    const Allocation *memory = visible_at(address);
    if (!memory)
        invalid("%#llx is %s", address, describe_unallocated(address));
    // The driver answers "none" for all memory but mappings. Asked about the host at large rather
    // than a NUMA node, it reports access to host memory that only a device was given.
    if (memory->kind != Kind::mapping)
        required(flags) = no_access;
    else if (memory->host_located && static_cast<int>(location->type) == host_type)
        required(flags) = *std::max_element(memory->grants->begin(), memory->grants->end());
    else
        required(flags) = (*memory->grants)[user];
}

} // namespace mock
