#include "backends/cuda/enqueue/memcpy.hpp"

#include "backends/cuda/memory/pointer.hpp"
#include "gpu/pitched_calls.hpp"

#include <utility>

namespace pitchcopy::cuda {
namespace {

using gpu::PitchedCall;

// One side of a call, in the terms that the driver's 2D and 3D descriptors share.
struct CallSide {
    CUmemorytype type;
    uint64_t address;
    size_t x, y, z, pitch, height;
};

CallSide call_side(const Transfer &transfer, const Side &side, const PitchedCall &call,
                   uint64_t address) {
    if (is_array(side))
        return {CU_MEMORYTYPE_ARRAY, address, side.origin[0], side.origin[1], side.origin[2], 0, 0};
    size_t pitch =
        call.row_axis != PitchedCall::no_axis ? side.stride[call.row_axis] : transfer.row_bytes;
    const size_t rows = call.height(transfer);
    size_t height =
        call.slice_axis != PitchedCall::no_axis ? side.stride[call.slice_axis] / pitch : rows;
    // Into a layered 1D array the driver steps from layer to layer by the pitch alone.
    if (rows == 1 && height > 1)
        pitch *= std::exchange(height, 1);
    const CUmemorytype type = is_host(side) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED;
    return {type, address, 0, 0, 0, pitch, height};
}

template <class Descriptor>
Descriptor describe(const CallSide &dst, const CallSide &src, size_t width, size_t height) {
    Descriptor copy{};
    copy.srcMemoryType = src.type;
    copy.srcXInBytes = src.x;
    copy.srcY = src.y;
    copy.srcPitch = src.pitch;
    copy.srcHost = src.type == CU_MEMORYTYPE_HOST ? reinterpret_cast<void *>(src.address) : nullptr;
    copy.srcDevice = src.type == CU_MEMORYTYPE_UNIFIED ? src.address : 0;
    copy.srcArray =
        src.type == CU_MEMORYTYPE_ARRAY ? reinterpret_cast<CUarray>(src.address) : nullptr;
    copy.dstMemoryType = dst.type;
    copy.dstXInBytes = dst.x;
    copy.dstY = dst.y;
    copy.dstPitch = dst.pitch;
    copy.dstHost = dst.type == CU_MEMORYTYPE_HOST ? reinterpret_cast<void *>(dst.address) : nullptr;
    copy.dstDevice = dst.type == CU_MEMORYTYPE_UNIFIED ? dst.address : 0;
    copy.dstArray =
        dst.type == CU_MEMORYTYPE_ARRAY ? reinterpret_cast<CUarray>(dst.address) : nullptr;
    copy.WidthInBytes = width;
    copy.Height = height;
    return copy;
}

template <class Descriptor>
Descriptor describe_3d(const CallSide &dst, const CallSide &src, size_t width, size_t height,
                       size_t depth) {
    auto copy = describe<Descriptor>(dst, src, width, height);
    copy.srcZ = src.z;
    copy.dstZ = dst.z;
    copy.Depth = depth;
    copy.srcHeight = src.height;
    copy.dstHeight = dst.height;
    return copy;
}

// Pool and virtual memory has no context for the driver to infer, so between devices it is told.
// A capture takes no such call.
bool needs_peer_copy(const Transfer &transfer, const StreamContext &target) {
    const Place &dst = transfer.dst.place;
    const Place &src = transfer.src.place;
    return dst.kind == PC_KIND_DEVICE && src.kind == PC_KIND_DEVICE && dst.device != src.device &&
           (owner_of(dst) == nullptr || owner_of(src) == nullptr) && !target.capturing &&
           cu().cuMemcpy3DPeerAsync;
}

// The driver does not notice that a pitched copy is dense. Its 3D call is as quick as the 2D one.
[[gnu::hot]] void queue_call(const Transfer &transfer, const PitchedCall &call,
                             uint64_t dst_address, uint64_t src_address,
                             const StreamContext &target) {
    const Driver &driver = cu();
    const bool peers = needs_peer_copy(transfer, target);
    if (call.row_axis == PitchedCall::no_axis && !peers && driver.cuMemcpyAsync)
        return driver.cuMemcpyAsync(dst_address, src_address, transfer.row_bytes, target.stream);

    const CallSide dst = call_side(transfer, transfer.dst, call, dst_address);
    const CallSide src = call_side(transfer, transfer.src, call, src_address);
    const size_t width = transfer.row_bytes;
    const size_t height = call.height(transfer);
    const size_t depth = call.depth(transfer);
    if (peers) {
        auto copy = describe_3d<CUDA_MEMCPY3D_PEER>(dst, src, width, height, depth);
        copy.dstMemoryType = copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
        copy.dstContext = home_of(transfer.dst.place, &target.context).handle;
        copy.srcContext = home_of(transfer.src.place, &target.context).handle;
        driver.cuMemcpy3DPeerAsync(&copy, target.stream);
    } else if (driver.cuMemcpy3DAsync_v2) {
        const auto copy = describe_3d<CUDA_MEMCPY3D>(dst, src, width, height, depth);
        driver.cuMemcpy3DAsync_v2(&copy, target.stream);
    } else {
        const auto copy = describe<CUDA_MEMCPY2D>(dst, src, width, height);
        driver.cuMemcpy2DAsync_v2(&copy, target.stream);
    }
}

} // namespace

[[gnu::hot, gnu::flatten]] void queue_memcpy(const Transfer &transfer,
                                             const StreamContext &target) {
    const PitchedCall call = gpu::largest_pitched_call(transfer, target.context.profile.max_pitch);
    gpu::for_each_pitched_call(transfer, call, [&](uint64_t dst, uint64_t src) {
        queue_call(transfer, call, dst, src, target);
    });
}

} // namespace pitchcopy::cuda
