#include "backends/cuda/exec/memcpy.hpp"

#include "backends/cuda/memory/pointer.hpp"

#include <algorithm>
#include <bit>
#include <cinttypes>
#include <optional>
#include <utility>

namespace pitchcopy::cuda {
namespace {

constexpr uint32_t uncovered = PC_MAX_RANK;

// The axes that one call covers as its rows and its slices.
struct Cover {
    uint32_t rows = uncovered, slices = uncovered;
    uint64_t count = 1;
};

bool is_pitch(const Transfer &transfer, uint32_t axis, uint64_t max_pitch) {
    const auto dst = static_cast<uint64_t>(transfer.dst.stride[axis]);
    const auto src = static_cast<uint64_t>(transfer.src.stride[axis]);
    return std::min(dst, src) >= transfer.row_bytes && std::max(dst, src) <= max_pitch;
}

bool is_slice_stride(const Transfer &transfer, const Side &side, uint32_t rows, uint32_t slices) {
    const int64_t height = side.stride[slices] / side.stride[rows];
    return side.stride[slices] % side.stride[rows] == 0 &&
           height >= static_cast<int64_t>(transfer.extent[rows]) && height <= INT32_MAX;
}

bool is_slice_stride(const Transfer &transfer, uint32_t rows, uint32_t slices) {
    return is_slice_stride(transfer, transfer.dst, rows, slices) &&
           is_slice_stride(transfer, transfer.src, rows, slices);
}

[[gnu::noinline]] Cover search_cover(const Transfer &transfer, const DeviceTraits &traits) {
    Cover best;
    for (uint32_t rows = 0; rows < transfer.rank; ++rows) {
        if (!is_pitch(transfer, rows, traits.max_pitch))
            continue;
        if (transfer.extent[rows] > best.count)
            best = {rows, uncovered, transfer.extent[rows]};
        for (uint32_t slices = rows + 1; slices < transfer.rank; ++slices) {
            const uint64_t count = transfer.extent[rows] * transfer.extent[slices];
            if (count > best.count && is_slice_stride(transfer, rows, slices))
                best = {rows, slices, count};
        }
    }
    return best;
}

// The cover of a transfer that the driver takes in one call, as it does any 2D or 3D one.
std::optional<Cover> whole_cover(const Transfer &transfer, const DeviceTraits &traits) {
    if (has_array(transfer))
        return Cover{0, transfer.form == PC_FORM_2D ? uncovered : 1, rows_per_copy(transfer)};
    if (transfer.rank == 0)
        return Cover{};
    if (transfer.rank > 2 || !is_pitch(transfer, 0, traits.max_pitch))
        return std::nullopt;
    if (transfer.rank == 1)
        return Cover{0, uncovered, transfer.extent[0]};
    if (!is_slice_stride(transfer, 0, 1))
        return std::nullopt;
    return Cover{0, 1, transfer.extent[0] * transfer.extent[1]};
}

// One side of a call, in the terms that the driver's 2D and 3D descriptors share.
struct End {
    CUmemorytype type;
    uint64_t address;
    size_t x, y, z, pitch, height;
};

End end_of(const Transfer &transfer, const Side &side, const Cover &cover, uint64_t address) {
    if (is_array(side))
        return {CU_MEMORYTYPE_ARRAY, address, side.origin[0], side.origin[1], side.origin[2], 0, 0};
    size_t pitch = cover.rows != uncovered ? side.stride[cover.rows] : transfer.row_bytes;
    const size_t rows = cover.rows != uncovered ? transfer.extent[cover.rows] : 1;
    size_t height = cover.slices != uncovered ? side.stride[cover.slices] / pitch : rows;
    // Into a layered 1D array the driver steps from layer to layer by the pitch alone.
    if (rows == 1 && height > 1)
        pitch *= std::exchange(height, 1);
    const CUmemorytype type = is_host(side) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED;
    return {type, address, 0, 0, 0, pitch, height};
}

template <class Descriptor>
Descriptor describe(const End &dst, const End &src, size_t width, size_t height) {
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
Descriptor describe_3d(const End &dst, const End &src, size_t width, size_t height, size_t depth) {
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
bool names_contexts(const Transfer &transfer, const StreamContext &lane) {
    const Place &dst = transfer.dst.place;
    const Place &src = transfer.src.place;
    return dst.kind == PC_KIND_DEVICE && src.kind == PC_KIND_DEVICE && dst.device != src.device &&
           (owner_of(dst) == nullptr || owner_of(src) == nullptr) && !lane.capturing &&
           cu().cuMemcpy3DPeerAsync;
}

// The driver does not notice that a pitched copy is dense. Its 3D call is as quick as the 2D one.
[[gnu::hot]] void call(const Transfer &transfer, const Cover &cover, uint64_t dst_address,
                       uint64_t src_address, const StreamContext &lane) {
    const Driver &driver = cu();
    const bool peers = names_contexts(transfer, lane);
    if (cover.rows == uncovered && !peers && driver.cuMemcpyAsync)
        return driver.cuMemcpyAsync(dst_address, src_address, transfer.row_bytes, lane.stream);

    const End dst = end_of(transfer, transfer.dst, cover, dst_address);
    const End src = end_of(transfer, transfer.src, cover, src_address);
    const size_t width = transfer.row_bytes;
    const size_t height = cover.rows != uncovered ? transfer.extent[cover.rows] : 1;
    const size_t depth = cover.slices != uncovered ? transfer.extent[cover.slices] : 1;
    if (peers) {
        auto copy = describe_3d<CUDA_MEMCPY3D_PEER>(dst, src, width, height, depth);
        copy.dstMemoryType = copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
        copy.dstContext = home_of(transfer.dst.place, &lane.context).handle;
        copy.srcContext = home_of(transfer.src.place, &lane.context).handle;
        driver.cuMemcpy3DPeerAsync(&copy, lane.stream);
    } else if (driver.cuMemcpy3DAsync_v2) {
        const auto copy = describe_3d<CUDA_MEMCPY3D>(dst, src, width, height, depth);
        driver.cuMemcpy3DAsync_v2(&copy, lane.stream);
    } else {
        const auto copy = describe<CUDA_MEMCPY2D>(dst, src, width, height);
        driver.cuMemcpy2DAsync_v2(&copy, lane.stream);
    }
}

[[gnu::noinline]] void call_many(const Transfer &transfer, const Cover &cover,
                                 const StreamContext &lane) {
    const uint64_t calls = rows_per_copy(transfer) / cover.count;
    for (uint64_t copy = 0; copy < transfer.count; ++copy) {
        for (uint64_t number = 0; number < calls; ++number) {
            uint64_t dst = address_of_copy(transfer.dst, copy);
            uint64_t src = address_of_copy(transfer.src, copy);
            uint64_t rest = number;
            for (uint32_t axis = 0; rest != 0; ++axis) {
                if (axis == cover.rows || axis == cover.slices)
                    continue;
                const uint64_t index = rest % transfer.extent[axis];
                rest /= transfer.extent[axis];
                dst += index * static_cast<uint64_t>(transfer.dst.stride[axis]);
                src += index * static_cast<uint64_t>(transfer.src.stride[axis]);
            }
            call(transfer, cover, dst, src, lane);
        }
    }
}

} // namespace

[[gnu::hot, gnu::flatten]] uint64_t engine_calls(const Transfer &transfer,
                                                 const DeviceTraits &traits) noexcept {
    if (whole_cover(transfer, traits))
        return transfer.count;
    return rows_per_copy(transfer) / search_cover(transfer, traits).count * transfer.count;
}

void check_engine_calls(uint64_t calls, bool capturing) {
    if (const unsigned most = most_engine_calls(capturing); calls > most) {
        fail(PC_ERR_NOT_SUPPORTED,
             "without a kernel this takes %" PRIu64 " %s, past the limit of 2^%d (%u)", calls,
             capturing ? "graph nodes" : "driver calls on the engine route", std::countr_zero(most),
             most);
    }
}

[[gnu::hot, gnu::flatten]] void run_engine(const Transfer &transfer, const StreamContext &lane) {
    // The driver reads a small pageable source at once, whatever is queued.
    if (transfer.src.place.kind == PC_KIND_PAGEABLE && lane.blocking())
        cu().cuStreamSynchronize(lane.stream);
    const DeviceTraits &traits = lane.context.traits;
    const std::optional<Cover> whole = whole_cover(transfer, traits);
    if (whole && transfer.dst.offsets == nullptr)
        call(transfer, *whole, transfer.dst.address, transfer.src.address, lane);
    else
        call_many(transfer, whole ? *whole : search_cover(transfer, traits), lane);
}

} // namespace pitchcopy::cuda
