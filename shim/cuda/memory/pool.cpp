// Stream-ordered allocation. A pool here keeps nothing back: what is freed leaves it.
#include "calls/api.hpp"
#include "memory/allocation.hpp"
#include "streams/queue.hpp"

namespace mock {
namespace {

constexpr uint64_t pool_block = 32 * MiB;

struct Pool : Object {
    using Handle = CUmemoryPool;
    static constexpr const char *noun = "memory pool";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_VALUE;

    int device = 0;
    shared_ptr<Grants> grants = std::make_shared<Grants>();
    uint64_t release_threshold = 0;
};

struct DevicePools {
    CUmemoryPool by_default, chosen;
};
DevicePools device_pools[max_devices];

CUmemoryPool create_pool(int device) {
    const auto pool = create<Pool>();
    pool->device = device;
    (*pool->grants)[device] = read_write;
    return handle_of(*pool);
}

DevicePools &pools_of(CUdevice device) {
    DevicePools &pools = device_pools[checked_device(device)];
    if (!pools.by_default)
        pools.by_default = pools.chosen = create_pool(device);
    return pools;
}

uint64_t &attribute_of(CUmemoryPool handle, CUmemPool_attribute attribute) {
    const auto pool = find<Pool>(handle);
    if (attribute != CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model pool attribute %d", attribute);
    return pool->release_threshold;
}

// A captured allocation gets addresses that neither the host can touch nor a pointer query knows.
// A GPU backs them when the graph runs. The mock never does, so its nodes for them are empty.
uint64_t allocate_in_graph(const shared_ptr<Stream> &stream, uint64_t size) {
    Reservation &reservation = reserve(size, granule);
    reservation.state = Reservation::in_graph;
    submit(stream, std::make_shared<Work>());
    return reservation.range->begin();
}

void free_in_graph(const shared_ptr<Stream> &stream, uint64_t address) {
    Reservation *found = reservation_at(address);
    if (!found || found->state != Reservation::in_graph || found->range->begin() != address)
        invalid("%#lx is not the start of memory that a graph allocates", address);
    submit(stream, std::make_shared<Work>());
    retire(*found);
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
    required(pool) = pools_of(device).by_default;
}

void api::cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device) {
    required(pool) = pools_of(device).chosen;
}

void api::cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
    if (find<Pool>(pool)->device != device)
        invalid("the pool is not on device %d", device);
    pools_of(device).chosen = pool;
}

void api::cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
    if (required(properties).allocType != CU_MEM_ALLOCATION_TYPE_PINNED)
        invalid("allocType is %d, not CU_MEM_ALLOCATION_TYPE_PINNED", properties->allocType);
    if (properties->handleTypes != CU_MEM_HANDLE_TYPE_NONE)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model shareable pools");
    required(pool);
    *pool = create_pool(device_at(properties->location));
}

void api::cuMemPoolDestroy(CUmemoryPool handle) {
    const auto pool = find<Pool>(handle);
    DevicePools &pools = pools_of(pool->device);
    if (handle == pools.by_default)
        invalid("a device's default pool cannot be destroyed");
    if (handle == pools.chosen)
        pools.chosen = pools.by_default;
    withdraw(pool->handle);
}

void api::cuMemPoolSetAccess(CUmemoryPool handle, const CUmemAccessDesc *list, size_t count) {
    const auto pool = find<Pool>(handle);
    Grants next = *pool->grants;
    grant(next, list, count);
    if (next[pool->device] != read_write)
        refuse(CUDA_ERROR_INVALID_DEVICE, "a pool's own device %d keeps full access", pool->device);
    *pool->grants = next;
}

void api::cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    attribute_of(pool, attribute) = required(static_cast<const uint64_t *>(value));
}

void api::cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    required(static_cast<uint64_t *>(value)) = attribute_of(pool, attribute);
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
        *address = allocate_in_graph(stream, size);
        return;
    }
    Allocation &allocation = allocate(Kind::pool, size, pool->device, pool_block);
    allocation.grants = pool->grants;
    allocation.pool = handle;
    *address = allocation.begin;
}

void api::cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream) {
    const int device = stream_for_work(stream)->context->device;
    api::cuMemAllocFromPoolAsync(address, size, pools_of(device).chosen, stream);
}

void api::cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
    const auto stream = stream_for_work(handle);
    if (address == 0)
        return;
    if (stream->capture)
        return free_in_graph(stream, address);
    Allocation &allocation = allocation_starting_at(address);
    if (allocation.kind != Kind::pool && allocation.kind != Kind::device)
        invalid("%#llx is not pool or plain device memory", address);
    const auto work = std::make_shared<Free>();
    work->begin = address;
    // In stream order the memory is free again, and no longer the program's to leak.
    allocation.free_queued = true;
    allocation.storage->tally = {};
    submit(stream, work);
}

} // namespace mock
