// Reserved addresses, physical memory, and the mappings between them.
#include "calls/api.hpp"
#include "memory/allocation.hpp"

namespace mock {
namespace {

struct Physical : Object {
    using Handle = CUmemGenericAllocationHandle;
    static constexpr const char *noun = "physical allocation";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_VALUE;

    shared_ptr<Storage> storage;
    uint64_t size = 0;
    int device = 0;
};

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

int device_of(const CUmemAllocationProp *properties) {
    if (required(properties).type != CU_MEM_ALLOCATION_TYPE_PINNED)
        invalid("type is %d, not CU_MEM_ALLOCATION_TYPE_PINNED", properties->type);
    return device_at(properties->location);
}

} // namespace

void api::cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties,
                                        CUmemAllocationGranularity_flags /*option*/) {
    device_of(properties);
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
    const int device = device_of(properties);
    const auto storage = std::make_shared<Storage>(PC_MOCK_DEVICE_MEMORY, size, device);
    const auto physical = create<Physical>();
    physical->storage = storage;
    physical->size = size;
    physical->device = device;
    *handle = handle_of(*physical);
}

void api::cuMemRelease(CUmemGenericAllocationHandle handle) {
    withdraw(find<Physical>(handle)->handle);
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
    made->device = physical->device;
    made->storage = physical->storage;
    made->bytes = physical->storage->bytes();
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
    for (const uint64_t begin : whole_mappings(address, size))
        grant(*allocation_starting_at(begin).grants, list, count);
}

void api::cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location,
                         CUdeviceptr address) {
    const Allocation *mapping = allocation_at(address);
    if (!mapping || mapping->kind != Kind::mapping)
        invalid("%#llx is not in a mapping", address);
    required(flags) = (*mapping->grants)[device_at(required(location))];
}

} // namespace mock
