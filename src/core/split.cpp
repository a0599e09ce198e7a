#include "core/split.hpp"

#include <algorithm>

namespace pitchcopy::cuda {

Transfer box_at(const Transfer &transfer, uint64_t position, uint64_t most_bytes,
                uint64_t most_copies) noexcept {
    Transfer box = transfer;
    const uint64_t column = position % transfer.row_bytes;
    uint64_t outer = position / transfer.row_bytes;
    box.dst.address += column;
    box.src.address += column;
    box.row_bytes = std::min(transfer.row_bytes - column, most_bytes);
    box.rank = 0;

    // An axis joins the box only while all that lies inside it is whole.
    uint64_t bytes = box.row_bytes;
    bool whole = box.row_bytes == transfer.row_bytes;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        const uint64_t index = outer % transfer.extent[axis];
        outer /= transfer.extent[axis];
        box.dst.address += index * static_cast<uint64_t>(transfer.dst.stride[axis]);
        box.src.address += index * static_cast<uint64_t>(transfer.src.stride[axis]);
        box.extent[axis] = whole ? std::min(transfer.extent[axis] - index, most_bytes / bytes) : 1;
        if (box.extent[axis] > 1)
            box.rank = axis + 1;
        bytes *= box.extent[axis];
        whole = whole && box.extent[axis] == transfer.extent[axis];
    }

    box.count = whole ? std::min({transfer.count - outer, most_bytes / bytes, most_copies}) : 1;
    for (Side *side : {&box.dst, &box.src}) {
        if (box.count == 1) {
            side->address = address_of_copy(*side, outer);
            side->offsets = nullptr;
        } else {
            side->offsets += outer;
        }
    }
    return box;
}

OwnedTransfers::OwnedTransfers(std::span<const Transfer> transfers)
    : transfers_(transfers.begin(), transfers.end()) {
    for (Transfer &transfer : transfers_) {
        for (Side *side : {&transfer.dst, &transfer.src}) {
            if (side->offsets != nullptr) {
                side->offsets =
                    offsets_.emplace_back(side->offsets, side->offsets + transfer.count).data();
            }
        }
    }
}

} // namespace pitchcopy::cuda
