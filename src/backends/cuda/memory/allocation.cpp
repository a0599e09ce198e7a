#include "backends/cuda/memory/allocation.hpp"

#include "backends/cuda/memory/pointer.hpp"

namespace pitchcopy::cuda {

void Allocation::allocate(pc_kind kind, uint64_t bytes) {
    CUdeviceptr address = 0;
    if (kind == PC_KIND_PINNED) {
        cu().require(Need::staging);
        void *pointer = nullptr;
        cu().cuMemHostAlloc(&pointer, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
        address = reinterpret_cast<CUdeviceptr>(pointer);
    } else {
        cu().cuMemFree_v2.require(); // nothing is allocated that could not be freed
        cu().cuMemAlloc_v2(&address, bytes);
    }
    try {
        place = place_from(facts_about(address), address);
    } catch (const Failure &) {
        place.kind = kind;
        place.begin = address;
        free();
        throw;
    }
}

void Allocation::free() {
    if (place.kind == PC_KIND_PINNED)
        cu().cuMemFreeHost(reinterpret_cast<void *>(place.begin));
    else
        cu().cuMemFree_v2(place.begin);
    place = {};
}

bool Allocation::alive() const noexcept {
    return identity_of(place.begin) == place.identity;
}

bool Allocation::is_gone() const noexcept {
    PointerFacts facts;
    return ask_about(place.begin, facts) == CUDA_SUCCESS && facts.buffer_id != place.identity;
}

} // namespace pitchcopy::cuda
