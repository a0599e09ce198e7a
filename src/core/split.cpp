#include "core/split.hpp"

#include <algorithm>

namespace pitchcopy {

Transfer sub_transfer_at(const Transfer &transfer, uint64_t position, uint64_t most_bytes,
                         uint64_t most_copies) noexcept {
    Transfer part = transfer;
    const uint64_t column = position % transfer.row_bytes;
    uint64_t outer = position / transfer.row_bytes;
    part.dst.address += column;
    part.src.address += column;
    part.row_bytes = std::min(transfer.row_bytes - column, most_bytes);
    part.rank = 0;

    // An axis joins the part only while all that lies inside it is whole.
    uint64_t bytes = part.row_bytes;
    bool whole = part.row_bytes == transfer.row_bytes;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        const uint64_t index = outer % transfer.extent[axis];
        outer /= transfer.extent[axis];
        part.dst.address += index * static_cast<uint64_t>(transfer.dst.stride[axis]);
        part.src.address += index * static_cast<uint64_t>(transfer.src.stride[axis]);
        part.extent[axis] = whole ? std::min(transfer.extent[axis] - index, most_bytes / bytes) : 1;
        if (part.extent[axis] > 1)
            part.rank = axis + 1;
        bytes *= part.extent[axis];
        whole = whole && part.extent[axis] == transfer.extent[axis];
    }

    part.count = whole ? std::min({transfer.count - outer, most_bytes / bytes, most_copies}) : 1;
    for (Side *side : {&part.dst, &part.src}) {
        if (part.count == 1) {
            side->address = address_of_copy(*side, outer);
            side->offsets = nullptr;
        } else {
            side->offsets += outer;
        }
    }
    return part;
}

AxisOrder axes_by_stride(const Transfer &transfer, const Side &side) noexcept {
    AxisOrder order{{}, transfer.rank};
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        const uint64_t step = magnitude(side.stride[axis]);
        uint32_t slot = axis;
        for (; slot > 0 && magnitude(side.stride[order.axes[slot - 1]]) > step; --slot)
            order.axes[slot] = order.axes[slot - 1];
        order.axes[slot] = axis;
    }
    return order;
}

} // namespace pitchcopy
