// Questions about an address.
#include "calls/api.hpp"
#include "memory/allocation.hpp"

#include <cstring>

namespace mock {
namespace {

// The answers for an address that the driver does not know are the defaults.
struct Answers {
    CUcontext context = nullptr;
    unsigned type = 0;
    uint64_t device_pointer = 0, host_pointer = 0, id = 0;
    unsigned managed = 0, mapped = 0, access = 0;
    int ordinal = CU_DEVICE_INVALID;
    uint64_t range_start = 0, range_size = 0, mapping_start = 0, mapping_size = 0;
    CUmemoryPool pool = nullptr;
};

Answers answers_for(uint64_t address) {
    Answers answers;
    const Reservation *reservation = reservation_at(address);
    if (reservation && reservation->state == Reservation::virtual_range) {
        answers.range_start = reservation->range->begin();
        answers.range_size = reservation->range->size();
    }
    const Allocation *found = allocation_at(address);
    if (!found)
        return answers;

    const auto current = try_current_context();
    answers.context = found->context ? handle_of(*found->context) : nullptr;
    answers.type = found->on_host() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    answers.access = current ? found->access_from(*current) : no_access;
    answers.device_pointer = answers.access == no_access ? 0 : address;
    answers.host_pointer = found->storage ? 0 : address;
    answers.id = found->id;
    answers.managed = found->kind == Kind::managed;
    answers.mapped = 1;
    answers.ordinal = found->device;
    answers.pool = found->pool;
    if (found->kind != Kind::mapping) {
        answers.range_start = found->begin;
        answers.range_size = found->size;
    }
    const bool in_block = found->range && found->kind != Kind::mapping;
    answers.mapping_start = in_block ? found->range->begin() : found->begin;
    answers.mapping_size = in_block ? found->range->size() : found->size;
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
    const Allocation *found = allocation_at(address);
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

void api::cuMemGetAddressRange_v2(CUdeviceptr *begin, size_t *size, CUdeviceptr address) {
    current_context();
    const Allocation &found = known(address, CUDA_ERROR_NOT_FOUND);
    if (begin)
        *begin = found.begin;
    if (size)
        *size = found.size;
}

void api::cuMemHostGetDevicePointer_v2(CUdeviceptr *device_pointer, void *address, unsigned flags) {
    current_context();
    allow_flags(flags, 0);
    const auto number = reinterpret_cast<uint64_t>(address);
    if (known(number, CUDA_ERROR_INVALID_VALUE).storage)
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
