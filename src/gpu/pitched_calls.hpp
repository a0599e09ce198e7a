// How to describe a transfer in as few of a driver's pitched (1D, 2D or 3D) copies as possible.
// Pure arithmetic for every GPU back end; any thread may call it.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy::gpu {

// The axes that one driver call covers, as its rows and its slices. The other axes are looped over.
struct PitchedCall {
    static constexpr uint32_t no_axis = PC_MAX_RANK;

    uint32_t row_axis = no_axis, slice_axis = no_axis;
    uint64_t rows = 1; // of all its slices together

    uint64_t height(const Transfer &transfer) const {
        return row_axis != no_axis ? transfer.extent[row_axis] : 1;
    }
    uint64_t depth(const Transfer &transfer) const {
        return slice_axis != no_axis ? transfer.extent[slice_axis] : 1;
    }
};

// The call that covers the most rows. A pitch must be positive and at most `max_pitch`, and a slice
// stride must be a whole number of pitches, and at most `max_slice_stride`.
PitchedCall largest_pitched_call(const Transfer &transfer, uint64_t max_pitch,
                                 int64_t max_slice_stride = INT64_MAX) noexcept;

inline uint64_t count_calls(const Transfer &transfer, const PitchedCall &call) noexcept {
    const uint64_t rows = rows_per_copy(transfer);
    return (rows == call.rows ? 1 : rows / call.rows) * transfer.count;
}

inline uint64_t count_pitched_calls(const Transfer &transfer, uint64_t max_pitch) noexcept {
    return count_calls(transfer, largest_pitched_call(transfer, max_pitch));
}

// Calls `visit(dst_address, src_address)` for each of those calls.
template <class Visit>
void for_each_pitched_call(const Transfer &transfer, const PitchedCall &call, Visit visit) {
    const uint64_t calls_per_copy = rows_per_copy(transfer) / call.rows;
    for (uint64_t copy = 0; copy < transfer.count; ++copy) {
        for (uint64_t number = 0; number < calls_per_copy; ++number) {
            uint64_t dst = address_of_copy(transfer.dst, copy);
            uint64_t src = address_of_copy(transfer.src, copy);
            uint64_t rest = number;
            for (uint32_t axis = 0; rest != 0; ++axis) {
                if (axis == call.row_axis || axis == call.slice_axis)
                    continue;
                const uint64_t index = rest % transfer.extent[axis];
                rest /= transfer.extent[axis];
                dst += index * static_cast<uint64_t>(transfer.dst.stride[axis]);
                src += index * static_cast<uint64_t>(transfer.src.stride[axis]);
            }
            visit(dst, src);
        }
    }
}

} // namespace pitchcopy::gpu
