#include "backends/cuda/memory/kernel_access.hpp"

#include "backends/cuda/memory/pointer.hpp"

namespace pitchcopy::cuda {

[[gnu::hot]] const char *why_out_of_reach(const Side &side, const Context &context) {
    const Place &place = side.place;
    if (place.kind == PC_KIND_DEVICE && place.device != context.device)
        return "the memory is on another device";
    // The place is the view from the memory's own context, or from its device if it has none.
    CUcontext owner = owner_of(place);
    if (owner == context.handle || (owner == nullptr && place.kind == PC_KIND_DEVICE))
        return nullptr;
    const uint64_t address = address_of_copy(side, 0);
    const PointerFacts facts = facts_about(address);
    const bool same_view = facts.device_pointer == device_address(place, address) &&
                           (facts.access & place.access) == place.access;
    return same_view ? nullptr : "the memory belongs to another context";
}

} // namespace pitchcopy::cuda
