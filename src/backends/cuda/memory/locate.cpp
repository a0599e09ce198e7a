#include "backends/cuda/memory/locate.hpp"

#include "backends/cuda/driver/context.hpp"
#include "backends/cuda/memory/graph_memory.hpp"
#include "backends/cuda/memory/pointer.hpp"
#include "backends/cuda/memory/pointer_cache.hpp"

#include <algorithm>

namespace pitchcopy::cuda {
namespace {

// 0 for the planar, packed-video and block-compressed formats.
uint32_t texel_bytes(const CUDA_ARRAY3D_DESCRIPTOR &array) {
    switch (array.Format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
        return array.NumChannels;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
        return 2 * array.NumChannels;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
        return 4 * array.NumChannels;
    case CU_AD_FORMAT_UNORM_INT8X1:
    case CU_AD_FORMAT_SNORM_INT8X1:
        return 1;
    case CU_AD_FORMAT_UNORM_INT8X2:
    case CU_AD_FORMAT_SNORM_INT8X2:
    case CU_AD_FORMAT_UNORM_INT16X1:
    case CU_AD_FORMAT_SNORM_INT16X1:
        return 2;
    case CU_AD_FORMAT_UNORM_INT8X4:
    case CU_AD_FORMAT_SNORM_INT8X4:
    case CU_AD_FORMAT_UNORM_INT16X2:
    case CU_AD_FORMAT_SNORM_INT16X2:
        return 4;
    case CU_AD_FORMAT_UNORM_INT16X4:
    case CU_AD_FORMAT_SNORM_INT16X4:
        return 8;
    default:
        return 0;
    }
}

// The driver does not say which context holds an array, so its place names none.
[[gnu::noinline]] void locate_array(uint64_t handle, pc_location &location) {
    require_driver();
    CUcontext current = nullptr;
    if (cu().cuCtxGetCurrent.attempt(&current) == CUDA_ERROR_NOT_INITIALIZED)
        return;
    note_driver_live();
    Context *context = current_context();
    const Context &asking = context != nullptr ? *context : primary_context(0);
    const ContextGuard guard(asking, context);

    CUDA_ARRAY3D_DESCRIPTOR array{};
    const auto &describe = cu().cuArray3DGetDescriptor_v2;
    const CUresult result = describe.attempt(&array, reinterpret_cast<CUarray>(handle));
    if (result == CUDA_ERROR_INVALID_HANDLE || result == CUDA_ERROR_INVALID_VALUE)
        return;
    describe.check(result);
    location.texel_bytes = texel_bytes(array);
    if (location.texel_bytes == 0) {
        fail(PC_ERR_NOT_SUPPORTED, "the array's format 0x%x has no plain texel size",
             unsigned{array.Format});
    }
    location.place.kind = PC_KIND_ARRAY;
    location.place.access = PC_ACCESS_READ | PC_ACCESS_WRITE;
    location.place.device = asking.device;
    location.array_extent[0] = array.Width;
    location.array_extent[1] = std::max<size_t>(array.Height, 1);
    location.array_extent[2] = std::max<size_t>(array.Depth, 1);
}

// Access and the device pointer are answered for the current context, and a place must not depend
// on which thread asked.
void take_owners_view(uint64_t address, PointerFacts &facts) {
    require_driver();
    CUcontext handle = nullptr;
    cu().cuCtxGetCurrent(&handle);
    if (handle != nullptr && handle == facts.context)
        return;
    Context *current = current_context();
    const Context &home = home_of(place_from(facts, address), current);
    if (&home == current)
        return;
    const ContextGuard guard(home.handle);
    facts = facts_about(address);
}

void find_pool_allocation(uint64_t address, PointerFacts &facts) {
    Context *current = current_context();
    const ContextGuard guard(home_of(place_from(facts, address), current), current);
    cu().cuMemGetAddressRange_v2(&facts.range_start, &facts.range_size, address);
}

[[gnu::hot, gnu::noinline]] void locate_afresh(uint64_t address, pc_memory declared,
                                               pc_location &location) {
    if (declared == PC_MEMORY_DEVICE || (declared == PC_MEMORY_AUTO && lost_to_fork()))
        require_driver();
    if (lost_to_fork() || !cu().present())
        return;

    PointerFacts facts;
    const CUresult result = ask_about(address, facts);
    if (result == CUDA_ERROR_NOT_INITIALIZED)
        return;
    // The driver answers nothing inside a host function, or once it has shut down. The caller's
    // word is enough for a copy that the CPU makes.
    if (declared == PC_MEMORY_HOST &&
        (result == CUDA_ERROR_DEINITIALIZED || result == CUDA_ERROR_NOT_PERMITTED ||
         !cu().cuPointerGetAttributes))
        return;
    cu().cuPointerGetAttributes.check(result);
    note_driver_live();
    if (facts.type != 0)
        take_owners_view(address, facts);
    if (facts.type == CU_MEMORYTYPE_HOST && facts.context == nullptr) {
        // Host memory of a pool or of cuMemCreate that no GPU was given access to is ordinary
        // memory, as far as a copy can tell.
        if (facts.device_pointer == 0 && facts.host_pointer != nullptr)
            return;
        // For a pool in host memory, the range's start is given as an offset into the pool.
        if (address - facts.range_start >= facts.range_size)
            find_pool_allocation(address, facts);
    }

    location.place = place_from(facts, address);
    if (location.place.kind == PC_KIND_PAGEABLE && location.stream != 0)
        location.place = find_graph_allocation(address, location.stream);
    cache_place(address, location.place);
    // Only a range with no context can have holes. Other allocations may share a mapping.
    if (facts.type != 0 && facts.context == nullptr && facts.mapping_size != 0) {
        location.mapped_begin = std::max<uint64_t>(facts.mapping_start, location.place.begin);
        location.mapped_end =
            std::min<uint64_t>(facts.mapping_start + facts.mapping_size, location.place.end);
    }
}

} // namespace

[[gnu::hot]] void locate(uint64_t address, pc_memory declared, pc_location &location) {
    if (declared == PC_MEMORY_ARRAY)
        locate_array(address, location);
    else if (lost_to_fork() || !find_cached_place(address, location.place))
        locate_afresh(address, declared, location);
}

} // namespace pitchcopy::cuda
