#include "backends/cuda/memory/kernel_access.hpp"

#include "backends/cuda/memory/pointer.hpp"

namespace pitchcopy::cuda {
namespace {

// Null if the context's kernels find the memory at the address, and with the access, that its
// bounds were checked against; or if no kernel would touch it anyway.
const char *why_out_of_reach(const Place &place, uint64_t address, const Context &context) {
    if (place.kind == PC_KIND_PAGEABLE || place.kind == PC_KIND_ARRAY)
        return nullptr;
    if (place.kind == PC_KIND_DEVICE && place.device != context.device)
        return "the memory is on another device";
    // The place is the view from the memory's own context, or from its device if it has none.
    CUcontext owner = owner_of(place);
    if (owner == context.handle || (owner == nullptr && place.kind == PC_KIND_DEVICE))
        return nullptr;
    const PointerFacts facts = facts_about(address);
    const bool same_view = facts.device_pointer == gpu::device_address(place, address) &&
                           (facts.access & place.access) == place.access;
    return same_view ? nullptr : "the memory belongs to another context";
}

} // namespace

[[gnu::hot]] gpu::MemoryAccess memory_access(const Transfer &transfer, const Context &context,
                                             bool batched) {
    gpu::MemoryAccess access;
    if (gpu::is_host_to_host(transfer) && transfer.indexing == nullptr)
        return access;
    const auto check = [&](const Place &place, uint64_t address) {
        if (access.out_of_reach == nullptr)
            access.out_of_reach = why_out_of_reach(place, address, context);
    };
    for (const Side *side : {&transfer.dst, &transfer.src}) {
        check(side->place, address_of_copy(*side, 0));
        if (gpu::is_pageable(*side) && !batched)
            access.partly_registered = is_known(side->address);
    }
    if (const pc_indexing *indexing = transfer.indexing) {
        check(indexing->dst.place, indexing->dst.address);
        check(indexing->src.place, indexing->src.address);
        check(indexing->count_place, indexing->count_address);
        check(indexing->rejected_place, indexing->rejected_address);
    }
    return access;
}

} // namespace pitchcopy::cuda
