// What the driver says of an address, as seen from the current context, and how that becomes a
// pc_place. A place's first word is the context that owns the memory, and its second is what to add
// to a host address to get the device's. Any thread may call these.
#pragma once

#include "backends/cuda/driver/context.hpp"

#include <pitchcopy/backend.h>

namespace pitchcopy::cuda {

struct PointerFacts {
    unsigned type = 0; // a CUmemorytype, or 0 for memory that the driver does not know
    unsigned managed = 0;
    unsigned access = 0;
    int ordinal = 0;
    CUcontext context = nullptr;
    CUdeviceptr device_pointer = 0;
    void *host_pointer = nullptr; // null if the CPU may not touch the memory
    unsigned long long buffer_id = 0;
    CUdeviceptr range_start = 0, mapping_start = 0;
    size_t range_size = 0, mapping_size = 0;
};

// `facts` arrives blank.
CUresult ask_about(uint64_t address, PointerFacts &facts) noexcept;
PointerFacts facts_about(uint64_t address);
// The quickest question: the allocation's buffer id, or 0 if the driver knows none or cannot say.
inline uint64_t identity_of(uint64_t address) noexcept {
    CUpointer_attribute which = CU_POINTER_ATTRIBUTE_BUFFER_ID;
    unsigned long long id = 0;
    void *answer = &id;
    return cu().cuPointerGetAttributes.attempt(1, &which, &answer, address) == CUDA_SUCCESS ? id
                                                                                            : 0;
}
// Whether the driver knows the address at all.
bool is_known(uint64_t address);

pc_place place_from(const PointerFacts &facts, uint64_t address) noexcept;

// Null for pools and virtual ranges.
inline CUcontext owner_of(const pc_place &place) {
    return reinterpret_cast<CUcontext>(place.words[0]);
}

// As current_context(), for a caller that has just located this transfer's memory.
Context *current_context_for(const pc_transfer &transfer);

// The context that holds a place's memory; for memory with none, the one that works on its device.
Context &home_of(const pc_place &place, Context *current);

} // namespace pitchcopy::cuda
