// Stream-ordered allocation. A pool here keeps nothing back: what is freed leaves it.
#include "calls/api.hpp"
#include "graphs/memory_nodes.hpp"
#include "memory/allocation.hpp"
#include "streams/queue.hpp"

namespace mock {
namespace {

struct Pool : Object {
    using Handle = CUmemoryPool;
    static constexpr const char *noun = "memory pool";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_VALUE;

    Location home = 0;
    CUmemPoolProps properties{};
    shared_ptr<Grants> grants = std::make_shared<Grants>();
    shared_ptr<Usage> usage = std::make_shared<Usage>();
    uint64_t release_threshold = 0;
    int reuse[3] = {1, 1, 1}; // by attribute, from the first. Nothing is reused, whatever they say.
};

struct PoolChoice {
    CUmemoryPool by_default, chosen;
};
PoolChoice pool_choices[the_host + 1];

CUmemoryPool create_pool(const CUmemPoolProps &properties) {
    const Location home = checked_location(properties.location);
    const auto pool = create<Pool>();
    pool->home = home;
    pool->properties = properties;
    (*pool->grants)[home] = read_write;
    return handle_of(*pool);
}

PoolChoice &pools_at(const CUmemLocation &location) {
    PoolChoice &pools = pool_choices[checked_location(location)];
    if (!pools.by_default) {
        CUmemPoolProps properties{};
        properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
        properties.location = location;
        pools.by_default = pools.chosen = create_pool(properties);
    }
    return pools;
}

CUmemLocation location_of(CUdevice device) {
    return {CU_MEM_LOCATION_TYPE_DEVICE, device};
}

void choose_pool(const CUmemLocation &location, CUmemoryPool pool) {
    if (find<Pool>(pool)->home != checked_location(location))
        invalid("the pool's memory lies elsewhere");
    pools_at(location).chosen = pool;
}

void check_pinned_type(CUmemAllocationType type) {
    constexpr int managed = 2;
    if (static_cast<int>(type) == managed)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model pools of managed memory");
    if (type != CU_MEM_ALLOCATION_TYPE_PINNED)
        invalid("the allocation type is %d, not CU_MEM_ALLOCATION_TYPE_PINNED", type);
}

int *reuse_setting(Pool &pool, CUmemPool_attribute attribute) {
    const unsigned index = attribute - CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES;
    return index < std::size(pool.reuse) ? &pool.reuse[index] : nullptr;
}

void check_room([[maybe_unused]] const Pool &pool, [[maybe_unused]] uint64_t size) {
#if CUDA_VERSION >= 12020
    const uint64_t most = round_up(pool.properties.maxSize, pool_block);
    if (most != 0 && size > most - pool.usage->current)
        refuse(CUDA_ERROR_OUT_OF_MEMORY, "%lu bytes would take the pool past its %lu", size, most);
#endif
}

// Of the pool, a graph takes only the location and who has access.
uint64_t allocate_in_graph(const shared_ptr<Stream> &stream, uint64_t size, const Pool &pool) {
    std::vector<CUmemAccessDesc> access;
    for (int device = 0; device < settings().devices; ++device)
        if (const Access flags = (*pool.grants)[device]; flags != no_access)
            access.push_back({location_of(device), static_cast<CUmemAccess_flags>(flags)});
    CUDA_MEM_ALLOC_NODE_PARAMS stated{pool.properties, access.data(), access.size(), size, 0};
    submit(stream, allocation_node(stated));
    return stated.dptr;
}

struct Free : Work {
    uint64_t begin = 0;

    bool run() const override {
        remove_allocation(begin);
        return true;
    }
};

} // namespace

void api::cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device) {
    required(pool) = pools_at(location_of(device)).by_default;
}

void api::cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device) {
    required(pool) = pools_at(location_of(device)).chosen;
}

void api::cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
    choose_pool(location_of(device), pool);
}

void api::cuMemGetDefaultMemPool(CUmemoryPool *pool, CUmemLocation *location,
                                 CUmemAllocationType type) {
    check_pinned_type(type);
    required(pool) = pools_at(required(location)).by_default;
}

void api::cuMemGetMemPool(CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type) {
    check_pinned_type(type);
    required(pool) = pools_at(required(location)).chosen;
}

void api::cuMemSetMemPool(CUmemLocation *location, CUmemAllocationType type, CUmemoryPool pool) {
    check_pinned_type(type);
    choose_pool(required(location), pool);
}

void api::cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
    check_pinned_type(required(properties).allocType);
    if (properties->handleTypes != CU_MEM_HANDLE_TYPE_NONE)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model shareable pools");
    required(pool);
    *pool = create_pool(*properties);
}

void api::cuMemPoolDestroy(CUmemoryPool handle) {
    const auto pool = find<Pool>(handle);
    PoolChoice &pools = pool_choices[pool->home];
    if (handle == pools.by_default)
        invalid("a default pool cannot be destroyed");
    if (handle == pools.chosen)
        pools.chosen = pools.by_default;
    withdraw(pool->handle);
}

void api::cuMemPoolSetAccess(CUmemoryPool handle, const CUmemAccessDesc *list, size_t count) {
    const auto pool = find<Pool>(handle);
    Grants next = *pool->grants;
    grant(next, pool->home, list, count);
    if (next[pool->home] != read_write)
        refuse(CUDA_ERROR_INVALID_DEVICE, "a pool's own location keeps full access");
    *pool->grants = next;
}

void api::cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool pool, CUmemLocation *location) {
    const Access access = (*find<Pool>(pool)->grants)[checked_location(required(location))];
    required(flags) = static_cast<CUmemAccess_flags>(access);
}

void api::cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void *value) {
    const auto pool = find<Pool>(handle);
    if (int *setting = reuse_setting(*pool, attribute)) {
        *setting = required(static_cast<const int *>(value)) != 0;
        return;
    }
    const uint64_t number = required(static_cast<const uint64_t *>(value));
    if (attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
        pool->release_threshold = number;
    else if (attribute == CU_MEMPOOL_ATTR_USED_MEM_HIGH && number == 0)
        pool->usage->high = pool->usage->current;
    else if (attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH && number == 0)
        pool->usage->reserved_high = pool->usage->current;
    else
        invalid("pool attribute %d cannot be set to %lu", attribute, number);
}

void api::cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void *value) {
    const auto pool = find<Pool>(handle);
    if (const int *setting = reuse_setting(*pool, attribute)) {
        required(static_cast<int *>(value)) = *setting;
        return;
    }
    const Usage &usage = *pool->usage;
    const uint64_t numbers[] = {pool->release_threshold, round_up(usage.current, pool_block),
                                round_up(usage.reserved_high, pool_block), usage.current,
                                usage.high};
    const unsigned index = attribute - CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
    if (index >= std::size(numbers))
        invalid("%d is not a pool attribute", attribute);
    required(static_cast<uint64_t *>(value)) = numbers[index];
}

void api::cuMemPoolTrimTo(CUmemoryPool pool, size_t /*bytes_to_keep*/) {
    find<Pool>(pool);
}

void api::cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool handle,
                                  CUstream stream_handle) {
    const auto stream = stream_for_work(stream_handle);
    const auto pool = find<Pool>(handle);
    required(address) = 0;
    if (size == 0)
        return;
    if (stream->capture) {
        *address = allocate_in_graph(stream, size, *pool);
        return;
    }
    check_room(*pool, size);
    Allocation &allocation = allocate(Kind::pool, size, pool->home, pool_block);
    allocation.charged = charge(pool->usage, size);
    allocation.grants = pool->grants;
    allocation.pool = handle;
    *address = allocation.begin;
}

void api::cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream) {
    const int device = stream_for_work(stream)->context->device;
    api::cuMemAllocFromPoolAsync(address, size, pools_at(location_of(device)).chosen, stream);
}

void api::cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
    const auto stream = stream_for_work(handle);
    if (address == 0)
        return;
    if (stream->capture)
        return submit(stream, free_node(address));
    if (graph_memory_at(address))
        return free_graph_memory(address, stream);
    Allocation &allocation = allocation_starting_at(address);
    if (allocation.kind != Kind::pool && allocation.kind != Kind::device)
        invalid("%#llx is not pool or plain device memory", address);
    const auto work = std::make_shared<Free>();
    work->begin = address;
    // In stream order the memory is free again, and no longer the program's to leak.
    allocation.free_queued = true;
    allocation.counted() = {};
    allocation.charged.reset();
    submit(stream, work);
}

} // namespace mock
