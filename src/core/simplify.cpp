#include "core/simplify.hpp"

#include <array>

namespace pitchcopy {
namespace {

// Whether an axis of stride `outer` steps to just where the inner axis ends. Unsigned, since a
// stride times its whole extent may pass 2^63 though the region does not.
bool continues(int64_t outer, int64_t inner, uint64_t inner_extent) {
    return static_cast<uint64_t>(outer) == static_cast<uint64_t>(inner) * inner_extent &&
           (outer < 0) == (inner < 0);
}

} // namespace

std::span<StridedAxis> simplify_axes(Transfer &transfer, std::span<StridedAxis> axes) noexcept {
    size_t sorted = 0;
    for (StridedAxis axis : axes) {
        if (axis.extent == 1)
            continue;
        if (axis.dst < 0) {
            transfer.dst.address += static_cast<uint64_t>(axis.dst) * (axis.extent - 1);
            transfer.src.address += static_cast<uint64_t>(axis.src) * (axis.extent - 1);
            axis = {axis.extent, -axis.dst, -axis.src};
        }
        size_t slot = sorted++;
        for (; slot > 0 && axes[slot - 1].dst > axis.dst; --slot)
            axes[slot] = axes[slot - 1];
        axes[slot] = axis;
    }

    size_t rank = 0;
    for (const StridedAxis axis : axes.first(sorted)) {
        const auto row = static_cast<int64_t>(transfer.row_bytes);
        if (rank == 0 && axis.dst == row && axis.src == row)
            transfer.row_bytes *= axis.extent;
        else if (rank > 0 && continues(axis.dst, axes[rank - 1].dst, axes[rank - 1].extent) &&
                 continues(axis.src, axes[rank - 1].src, axes[rank - 1].extent))
            axes[rank - 1].extent *= axis.extent;
        else
            axes[rank++] = axis;
    }
    return axes.first(rank);
}

void set_axes(Transfer &transfer, std::span<const StridedAxis> axes) noexcept {
    for (size_t axis = 0; axis < axes.size() || axis < transfer.rank; ++axis) {
        const StridedAxis given = axis < axes.size() ? axes[axis] : StridedAxis{};
        transfer.extent[axis] = given.extent;
        transfer.dst.stride[axis] = given.dst;
        transfer.src.stride[axis] = given.src;
    }
    transfer.rank = static_cast<uint32_t>(axes.size());
}

[[gnu::hot, gnu::flatten]] void simplify(Transfer &transfer) noexcept {
    std::array<StridedAxis, PC_MAX_RANK> axes;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis)
        axes[axis] = {transfer.extent[axis], transfer.dst.stride[axis], transfer.src.stride[axis]};
    set_axes(transfer, simplify_axes(transfer, {axes.data(), transfer.rank}));
}

} // namespace pitchcopy
