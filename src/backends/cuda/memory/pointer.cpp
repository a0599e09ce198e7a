#include "backends/cuda/memory/pointer.hpp"

#include <algorithm>

namespace pitchcopy::cuda {
namespace {

pc_kind kind_of(const PointerFacts &facts) {
    if (facts.type == 0)
        return facts.range_size != 0 ? PC_KIND_UNMAPPED : PC_KIND_PAGEABLE;
    if (facts.managed != 0)
        return PC_KIND_MANAGED;
    if (facts.type != CU_MEMORYTYPE_HOST)
        return PC_KIND_DEVICE;
    // cuMemCreate can make host memory that only a GPU may touch. As with managed memory, the
    // caller may declare it as either kind, and the CPU keeps off it.
    return facts.host_pointer != nullptr ? PC_KIND_PINNED : PC_KIND_MANAGED;
}

} // namespace

[[gnu::hot]] CUresult ask_about(uint64_t address, PointerFacts &facts) noexcept {
    // The driver only reads it.
    static constinit std::array which{
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,  CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_CONTEXT,      CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_BUFFER_ID,    CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE,   CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR,
        CU_POINTER_ATTRIBUTE_MAPPING_SIZE, CU_POINTER_ATTRIBUTE_HOST_POINTER};
    std::array<void *, which.size()> answers{
        &facts.type,       &facts.managed,        &facts.access,       &facts.ordinal,
        &facts.context,    &facts.device_pointer, &facts.buffer_id,    &facts.range_start,
        &facts.range_size, &facts.mapping_start,  &facts.mapping_size, &facts.host_pointer};
    return cu().cuPointerGetAttributes.attempt(which.size(), which.data(), answers.data(), address);
}

PointerFacts facts_about(uint64_t address) {
    PointerFacts facts;
    cu().cuPointerGetAttributes.check(ask_about(address, facts));
    return facts;
}

[[gnu::hot]] bool is_known(uint64_t address) {
    CUpointer_attribute which = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void *answer = &type;
    cu().cuPointerGetAttributes(1, &which, &answer, address);
    return type != 0;
}

[[gnu::hot]] pc_place place_from(const PointerFacts &facts, uint64_t address) noexcept {
    pc_place place{};
    place.kind = kind_of(facts);
    if (place.kind == PC_KIND_PAGEABLE)
        return place;
    place.begin = facts.range_start;
    place.end = facts.range_start + facts.range_size;
    if (place.kind == PC_KIND_UNMAPPED)
        return place;
    static_assert(CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ == PC_ACCESS_READ &&
                  CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE == (PC_ACCESS_READ | PC_ACCESS_WRITE));
    place.access = facts.access;
    place.device = std::max(facts.ordinal, 0);
    place.identity = facts.buffer_id;
    place.words[0] = reinterpret_cast<uint64_t>(facts.context);
    place.words[1] = facts.device_pointer != 0 ? facts.device_pointer - address : 0;
    return place;
}

// A reset keeps a context's handle, but ends its allocations. So an allocation that is alive now,
// and was when this thread last found its owner current, saves asking the driver for the context's
// id.
[[gnu::hot]] Context *current_context_for(const pc_transfer &transfer) {
    static constinit thread_local struct {
        uint64_t allocation;
        Context *owner;
    } last{};
    const pc_place &place =
        owner_of(transfer.dst.place) != nullptr ? transfer.dst.place : transfer.src.place;
    CUcontext handle = nullptr;
    cu().cuCtxGetCurrent(&handle);
    if (handle == nullptr || handle != owner_of(place) || place.identity == 0)
        return current_context();
    if (last.allocation != place.identity)
        last = {place.identity, &context_of(handle)};
    return last.owner;
}

Context &home_of(const pc_place &place, Context *current) {
    CUcontext owner = owner_of(place);
    if (owner == nullptr)
        return context_on(place.device, current);
    return current != nullptr && current->handle == owner ? *current : context_of(owner);
}

} // namespace pitchcopy::cuda
