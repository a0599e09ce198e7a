// Questions about an address.
#include "calls/api.hpp"
#include "graphs/memory_nodes.hpp"
#include "memory/allocation.hpp"

#include <cstring>

namespace mock {
namespace {

// The answers for an address that the driver does not know are the defaults.
struct Answers {
    CUcontext context = nullptr;
    unsigned type = 0;
    uint64_t device_pointer = 0, host_pointer = 0, id = 0;
    unsigned managed = 0, mapped = 0, access = 0, sync_memops = 0, ipc_capable = 0;
    uint64_t handle_types = 0;
    int ordinal = CU_DEVICE_INVALID;
    uint64_t range_start = 0, range_size = 0, mapping_start = 0, mapping_size = 0;
    CUmemoryPool pool = nullptr;
};

Answers answers_for(uint64_t address) {
    Answers answers;
    answers.host_pointer = address;
    const Reservation *reservation = reservation_at(address);
    if (reservation && reservation->state == Reservation::virtual_range) {
        answers.range_start = reservation->range->begin();
        answers.range_size = reservation->range->size();
    }
    const Allocation *found = visible_at(address);
    if (!found)
        return answers;

    const auto current = try_current_context();
    answers.context = found->context ? handle_of(*found->context) : nullptr;
    answers.type = found->on_host() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    answers.access = current ? found->access_from(*current) : no_access;
    answers.device_pointer = answers.access == no_access ? 0 : address;
    answers.host_pointer = found->cpu_can_read() ? address : 0;
    answers.id = found->id;
    answers.managed = found->kind == Kind::managed;
    answers.mapped = 1;
    answers.sync_memops = found->sync_memops;
    answers.ipc_capable = found->kind == Kind::device;
    answers.handle_types = found->handle_types;
    answers.ordinal = found->device;
    answers.pool = found->pool;
    if (found->kind != Kind::mapping) {
        answers.range_start = found->begin;
        answers.range_size = found->size;
    }
    const bool in_block = found->range && found->kind != Kind::mapping;
    answers.mapping_start = in_block ? found->range->begin() : found->begin;
    answers.mapping_size = in_block ? found->range->size() : found->size;
    if (found->kind == Kind::pool && found->host_located) {
        // The driver gives an offset into the pool for the start, the pool's one block around the
        // address for the mapping, and full access even to a device that has none.
        answers.range_start = 0;
        answers.mapping_start += (address - found->begin) / pool_block * pool_block;
        answers.mapping_size = pool_block;
        answers.access = read_write;
    }
    return answers;
}

void answer(const Answers &answers, CUpointer_attribute attribute, void *data) {
    if (!data)
        invalid("the place for attribute %d is NULL", attribute);
    const auto put = [data](auto value) { std::memcpy(data, &value, sizeof(decltype(value))); };
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        return put(reinterpret_cast<uintptr_t>(answers.context));
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return put(answers.type);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return put(answers.device_pointer);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        return put(answers.host_pointer);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
        return put(answers.sync_memops);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
        return put(answers.ipc_capable);
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
        return put(answers.handle_types);
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
        return put(0U);
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
        return put(answers.id);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        return put(answers.managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return put(answers.ordinal);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        return put(answers.range_start);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        return put(answers.range_size);
    case CU_POINTER_ATTRIBUTE_MAPPED:
        return put(answers.mapped);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
        return put(answers.access);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
        return put(reinterpret_cast<uintptr_t>(answers.pool));
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
        return put(answers.mapping_size);
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
        return put(answers.mapping_start);
    default:
        if (attribute == 0 || attribute > CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID)
            invalid("%d is not a pointer attribute", attribute);
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model pointer attribute %d", attribute);
    }
}

const Allocation &known(uint64_t address, CUresult otherwise) {
    const Allocation *found = visible_at(address);
    if (!found)
        refuse(otherwise, "%#lx is %s", address, describe_unallocated(address));
    return *found;
}

} // namespace

void api::cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **data,
                                 CUdeviceptr address) {
    if (count == 0 || !attributes || !data)
        invalid("the list of attributes is empty or NULL");
    const Answers answers = answers_for(address);
    for (unsigned i = 0; i < count; ++i)
        answer(answers, attributes[i], data[i]);
}

void api::cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr address) {
    known(address, CUDA_ERROR_INVALID_VALUE);
    const Answers answers = answers_for(address);
    if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_POINTER && answers.device_pointer == 0)
        invalid("the current context, on device %d, cannot reach %#llx", current_context()->device,
                address);
    if (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && answers.host_pointer == 0)
        invalid("the host cannot reach %#llx", address);
    answer(answers, attribute, data);
}

void api::cuPointerSetAttribute(const void *value, CUpointer_attribute attribute,
                                CUdeviceptr address) {
    if (attribute != CU_POINTER_ATTRIBUTE_SYNC_MEMOPS)
        invalid("pointer attribute %d cannot be set", attribute);
    Allocation *found = allocation_at(address);
    if (!found)
        invalid("%#llx is %s", address, describe_unallocated(address));
    // Callers pass a bool or an int. On a little-endian host, the first byte tells either way.
    found->sync_memops = required(static_cast<const unsigned char *>(value)) != 0;
}

void api::cuMemGetAddressRange_v2(CUdeviceptr *begin, size_t *size, CUdeviceptr address) {
    const auto context = current_context();
    const Allocation &found = known(address, CUDA_ERROR_NOT_FOUND);
    if (found.host_located && found.access_from(*context) == no_access)
        refuse(CUDA_ERROR_NOT_FOUND, "device %d has no access to %#llx", context->device, address);
    // The driver gives no start for a mapping of host memory.
    if (begin)
        *begin = found.kind == Kind::mapping && found.host_located ? 0 : found.begin;
    if (size)
        *size = found.size;
}

void api::cuMemHostGetDevicePointer_v2(CUdeviceptr *device_pointer, void *address, unsigned flags) {
    current_context();
    allow_flags(flags, 0);
    const auto number = reinterpret_cast<uint64_t>(address);
    if (known(number, CUDA_ERROR_INVALID_VALUE).on_device())
        invalid("%p is device memory", address);
    required(device_pointer) = number;
}

void api::cuMemHostGetFlags(unsigned *flags, void *address) {
    const auto context = current_context();
    const Allocation &found = known(reinterpret_cast<uint64_t>(address), CUDA_ERROR_INVALID_VALUE);
    // The driver answers for a mapping with access, though that is no host memory.
    if (found.kind == Kind::mapping && found.access_from(*context) != no_access)
        required(flags) = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
    else if (found.on_host())
        required(flags) = found.host_flags;
    else
        invalid("%p is not pinned memory", address);
}

} // namespace mock
