// Device, managed, pinned and registered memory.
#include "calls/api.hpp"
#include "graphs/capture.hpp"
#include "graphs/memory_nodes.hpp"
#include "memory/allocation.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace mock {
namespace {

constexpr uint64_t pitch_alignment = 512;

shared_ptr<Context> allocating_context() {
    auto context = current_context();
    check_capture_safety();
    return context;
}

template <class Address>
Allocation &allocate_into(Address *address, Kind kind, uint64_t size) {
    const auto context = allocating_context();
    required(address);
    Allocation &allocation = allocate(kind, size, context->device);
    allocation.context = context;
    *address = (Address)allocation.begin;
    return allocation;
}

// The driver frees with no current context too.
void release(const Allocation &allocation) {
    if (allocation.context)
        allocation.context->check_health();
    check_capture_safety();
    finish_users_and_remove(allocation);
}

bool process_has_mapped(uint64_t begin, uint64_t size) {
    const uint64_t page = begin - begin % sysconf(_SC_PAGESIZE);
    return begin + size > begin &&
           msync(reinterpret_cast<void *>(page), begin + size - page, MS_ASYNC) == 0;
}

} // namespace

void api::cuMemGetInfo_v2(size_t *available, size_t *total) {
    const int device = current_context()->device;
    if (available)
        *available = settings().memory - used_memory(device);
    if (total)
        *total = settings().memory;
}

void api::cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    allocate_into(address, Kind::device, size);
}

void api::cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                             unsigned element_size) {
    current_context();
    required(pitch);
    if (element_size != 4 && element_size != 8 && element_size != 16)
        invalid("the element size is %u, not 4, 8 or 16", element_size);
    const uint64_t padded = round_up(width, pitch_alignment);
    uint64_t size = 0;
    if (padded < width || __builtin_mul_overflow(padded, height, &size))
        refuse(CUDA_ERROR_OUT_OF_MEMORY, "%zu rows of %zu bytes overflow", height, width);
    allocate_into(address, Kind::device, size);
    *pitch = padded;
}

void api::cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    if (flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST)
        invalid("flags is %u, not CU_MEM_ATTACH_GLOBAL or CU_MEM_ATTACH_HOST", flags);
    allocate_into(address, Kind::managed, size);
}

void api::cuMemFree_v2(CUdeviceptr address) {
    if (address == 0)
        return;
    if (graph_memory_at(address))
        return free_graph_memory_now(address);
    const Allocation &allocation = allocation_starting_at(address);
    if (allocation.kind != Kind::device && allocation.kind != Kind::managed &&
        allocation.kind != Kind::pool)
        invalid("%#llx is host memory or a mapping, which cuMemFree does not free", address);
    release(allocation);
}

void api::cuMemHostAlloc(void **address, size_t size, unsigned flags) {
    allow_flags(flags, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP |
                           CU_MEMHOSTALLOC_WRITECOMBINED);
    allocate_into(address, Kind::pinned, size).host_flags = flags | CU_MEMHOSTALLOC_DEVICEMAP;
}

void api::cuMemAllocHost_v2(void **address, size_t size) {
    api::cuMemHostAlloc(address, size, 0);
}

void api::cuMemFreeHost(void *address) {
    if (!address)
        return;
    const Allocation &allocation = allocation_starting_at(reinterpret_cast<uint64_t>(address));
    if (allocation.kind != Kind::pinned)
        invalid("%p did not come from cuMemHostAlloc or cuMemAllocHost", address);
    release(allocation);
}

void api::cuMemHostRegister_v2(void *address, size_t size, unsigned flags) {
    const auto context = allocating_context();
    allow_flags(flags, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP |
                           CU_MEMHOSTREGISTER_READ_ONLY);
    const auto begin = reinterpret_cast<uint64_t>(address);
    if (!process_has_mapped(begin, size) || reservation_at(begin))
        invalid("the %zu bytes at %p are not pageable memory", size, address);
    if (const Allocation *other = allocation_within(begin, begin + size))
        refuse(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED,
               "the %lu bytes at %#lx are already registered", other->size, other->begin);

    auto made = std::make_unique<Allocation>();
    made->kind = Kind::registered;
    made->begin = begin;
    made->size = size;
    made->device = context->device;
    made->context = context;
    made->host_flags = (flags & CU_MEMHOSTREGISTER_PORTABLE) | CU_MEMHOSTALLOC_DEVICEMAP;
    made->writable = !(flags & CU_MEMHOSTREGISTER_READ_ONLY);
    made->tally = Tally(PC_MOCK_PINNED_MEMORY, size);
    add_allocation(std::move(made));
}

void api::cuMemHostUnregister(void *address) {
    const auto begin = reinterpret_cast<uint64_t>(address);
    const Allocation *allocation = allocation_at(begin);
    if (!allocation || allocation->kind != Kind::registered)
        refuse(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "%p is not registered", address);
    release(allocation_starting_at(begin));
}

} // namespace mock
