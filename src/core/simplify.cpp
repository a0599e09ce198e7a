#include "core/simplify.hpp"

#include <array>

namespace pitchcopy {
namespace {

struct Axis {
    uint64_t extent;
    int64_t dst, src;
};

// Unsigned, since a stride times its whole extent may pass 2^63 though the region does not.
bool continues(int64_t outer, int64_t inner, uint64_t inner_extent) {
    return static_cast<uint64_t>(outer) == static_cast<uint64_t>(inner) * inner_extent &&
           (outer < 0) == (inner < 0);
}

} // namespace

[[gnu::hot]] void simplify(Transfer &transfer) noexcept {
    std::array<Axis, PC_MAX_RANK> axes;
    uint32_t count = 0;
    for (uint32_t given = 0; given < transfer.rank; ++given) {
        Axis axis{transfer.extent[given], transfer.dst.stride[given], transfer.src.stride[given]};
        transfer.extent[given] = 0;
        transfer.dst.stride[given] = transfer.src.stride[given] = 0;
        if (axis.extent == 1)
            continue;
        if (axis.dst < 0) {
            transfer.dst.address += static_cast<uint64_t>(axis.dst) * (axis.extent - 1);
            transfer.src.address += static_cast<uint64_t>(axis.src) * (axis.extent - 1);
            axis = {axis.extent, -axis.dst, -axis.src};
        }
        uint32_t slot = count++;
        for (; slot > 0 && axes[slot - 1].dst > axis.dst; --slot)
            axes[slot] = axes[slot - 1];
        axes[slot] = axis;
    }

    uint32_t rank = 0;
    for (const Axis &axis : std::span(axes.data(), count)) {
        const auto row = static_cast<int64_t>(transfer.row_bytes);
        const uint32_t last = rank - 1;
        if (rank == 0 && axis.dst == row && axis.src == row) {
            transfer.row_bytes *= axis.extent;
        } else if (rank > 0 &&
                   continues(axis.dst, transfer.dst.stride[last], transfer.extent[last]) &&
                   continues(axis.src, transfer.src.stride[last], transfer.extent[last])) {
            transfer.extent[last] *= axis.extent;
        } else {
            transfer.extent[rank] = axis.extent;
            transfer.dst.stride[rank] = axis.dst;
            transfer.src.stride[rank] = axis.src;
            ++rank;
        }
    }
    transfer.rank = rank;
}

} // namespace pitchcopy
