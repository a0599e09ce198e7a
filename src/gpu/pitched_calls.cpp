#include "gpu/pitched_calls.hpp"

#include <algorithm>

namespace pitchcopy::gpu {
namespace {

// A negative stride, read as unsigned, is above any pitch.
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

} // namespace

[[gnu::hot]] PitchedCall largest_pitched_call(const Transfer &transfer, uint64_t max_pitch,
                                              int64_t max_slice_stride) noexcept {
    if (has_array(transfer))
        return {0, transfer.form == PC_FORM_2D ? PitchedCall::no_axis : 1, rows_per_copy(transfer)};
    PitchedCall best;
    for (uint32_t rows = 0; rows < transfer.rank; ++rows) {
        if (!is_pitch(transfer, rows, max_pitch))
            continue;
        if (transfer.extent[rows] > best.rows)
            best = {rows, PitchedCall::no_axis, transfer.extent[rows]};
        for (uint32_t slices = rows + 1; slices < transfer.rank; ++slices) {
            const uint64_t count = transfer.extent[rows] * transfer.extent[slices];
            const int64_t longest =
                std::max(transfer.dst.stride[slices], transfer.src.stride[slices]);
            if (count > best.rows && longest <= max_slice_stride &&
                is_slice_stride(transfer, transfer.dst, rows, slices) &&
                is_slice_stride(transfer, transfer.src, rows, slices))
                best = {rows, slices, count};
        }
    }
    return best;
}

} // namespace pitchcopy::gpu
