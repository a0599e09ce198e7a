// Advice and prefetching. Managed memory never moves here, so they are checked and remembered.
#include "calls/api.hpp"
#include "graphs/capture.hpp"
#include "memory/allocation.hpp"

#include <bitset>

namespace mock {

struct Advice {
    bool read_mostly = false;
    int preferred = CU_DEVICE_INVALID, last_prefetch = CU_DEVICE_INVALID;
    std::bitset<the_host + 1> accessed_by;
};

// Each entry holds from its address up to the next entry's.
struct AdviceMap : std::map<uint64_t, Advice> {};

namespace {

constexpr uint64_t managed_page = 4 * KiB;

Allocation &managed_holding(uint64_t address, uint64_t size) {
    Allocation *found = allocation_at(address);
    if (!found || found->kind != Kind::managed || size == 0 || size > found->end() - address)
        invalid("the %lu bytes at %#lx are not within one managed allocation", size, address);
    return *found;
}

// The advice for each stretch of the whole pages around the range.
std::vector<Advice *> advice_over(uint64_t address, uint64_t size) {
    Allocation &memory = managed_holding(address, size);
    if (!memory.advice) {
        memory.advice = std::make_shared<AdviceMap>();
        memory.advice->emplace(memory.begin, Advice{});
    }
    AdviceMap &map = *memory.advice;
    const auto split_at = [&](uint64_t at) {
        return map.emplace(at, std::prev(map.upper_bound(at))->second).first;
    };
    const auto end = split_at(round_up(address + size, managed_page));
    std::vector<Advice *> stretches;
    for (auto one = split_at(address / managed_page * managed_page); one != end; ++one)
        stretches.push_back(&one->second);
    return stretches;
}

CUmemLocation location_named(CUdevice device) {
    return device == CU_DEVICE_CPU ? CUmemLocation{static_cast<CUmemLocationType>(host_type), 0}
                                   : CUmemLocation{CU_MEM_LOCATION_TYPE_DEVICE, device};
}

int ordinal_of(Location location) {
    return location == the_host ? CU_DEVICE_CPU : location;
}

// What all the stretches agree on.
Advice common_advice(uint64_t address, uint64_t size) {
    const std::vector<Advice *> stretches = advice_over(address, size);
    Advice common = *stretches.front();
    for (const Advice *one : stretches) {
        common.read_mostly &= one->read_mostly;
        common.accessed_by &= one->accessed_by;
        if (one->preferred != common.preferred)
            common.preferred = CU_DEVICE_INVALID;
        if (one->last_prefetch != common.last_prefetch)
            common.last_prefetch = CU_DEVICE_INVALID;
    }
    return common;
}

} // namespace

void api::cuMemAdvise_v2(CUdeviceptr address, size_t size, CUmem_advise advice,
                         CUmemLocation location) {
    for (Advice *one : advice_over(address, size))
        switch (advice) {
        case CU_MEM_ADVISE_SET_READ_MOSTLY:
        case CU_MEM_ADVISE_UNSET_READ_MOSTLY:
            one->read_mostly = advice == CU_MEM_ADVISE_SET_READ_MOSTLY;
            break;
        case CU_MEM_ADVISE_SET_PREFERRED_LOCATION:
            one->preferred = ordinal_of(checked_location(location));
            break;
        case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION:
            one->preferred = CU_DEVICE_INVALID;
            break;
        case CU_MEM_ADVISE_SET_ACCESSED_BY:
        case CU_MEM_ADVISE_UNSET_ACCESSED_BY:
            one->accessed_by[checked_location(location)] = advice == CU_MEM_ADVISE_SET_ACCESSED_BY;
            break;
        default:
            invalid("%d is not a kind of advice", advice);
        }
}

void api::cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device) {
    api::cuMemAdvise_v2(address, size, advice, location_named(device));
}

void api::cuMemPrefetchAsync_v2(CUdeviceptr address, size_t size, CUmemLocation location,
                                unsigned flags, CUstream stream) {
    forbid_capture(*stream_for_work(stream));
    allow_flags(flags, 0);
    const int destination = ordinal_of(checked_location(location));
    for (Advice *one : advice_over(address, size))
        one->last_prefetch = destination;
}

void api::cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUdevice device, CUstream stream) {
    api::cuMemPrefetchAsync_v2(address, size, location_named(device), 0, stream);
}

void api::cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t size,
                                 unsigned flags) {
    forbid_capture(*stream_for_work(stream));
    const Allocation &memory = managed_holding(address, 1);
    if (address != memory.begin || (size != 0 && size != memory.size))
        invalid("only a whole managed allocation can be attached");
    if (flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST &&
        flags != CU_MEM_ATTACH_SINGLE)
        invalid("flags is %u, not one of the three kinds of attachment", flags);
}

void api::cuMemRangeGetAttribute(void *data, size_t data_size, CUmem_range_attribute attribute,
                                 CUdeviceptr address, size_t size) {
    int *values = &required(static_cast<int *>(data));
    const bool list = attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY;
    if (list ? data_size == 0 || data_size % sizeof(int) != 0 : data_size != sizeof(int))
        invalid("range attribute %d cannot fill %zu bytes", attribute, data_size);
    const Advice common = common_advice(address, size);
    std::vector<int> answers;
    if (attribute == CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY)
        answers = {common.read_mostly};
    else if (attribute == CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION)
        answers = {common.preferred};
    else if (attribute == CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION)
        answers = {common.last_prefetch};
    else if (!list)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model range attribute %d", attribute);
    for (Location user = 0; list && user <= the_host; ++user)
        if (common.accessed_by[user])
            answers.push_back(ordinal_of(user));
    answers.resize(data_size / sizeof(int), CU_DEVICE_INVALID);
    std::copy(answers.begin(), answers.end(), values);
}

void api::cuMemRangeGetAttributes(void **data, size_t *data_sizes,
                                  CUmem_range_attribute *attributes, size_t count,
                                  CUdeviceptr address, size_t size) {
    if (!data || !data_sizes || !attributes || count == 0)
        invalid("the list of attributes is empty or NULL");
    for (size_t i = 0; i < count; ++i)
        api::cuMemRangeGetAttribute(data[i], data_sizes[i], attributes[i], address, size);
}

} // namespace mock
