#include "core/footprint.hpp"

#include <algorithm>

namespace pitchcopy {

Footprint::Footprint(const Transfer &transfer, const Side &side) noexcept {
    for (uint32_t given = 0; given < transfer.rank; ++given) {
        const Axis axis{magnitude(side.stride[given]), transfer.extent[given]};
        if (axis.stride == 0 || axis.extent == 1)
            continue;
        uint32_t slot = rank_++;
        for (; slot > 0 && axes_[slot - 1].stride > axis.stride; --slot)
            axes_[slot] = axes_[slot - 1];
        axes_[slot] = axis;
    }
    spans_[0] = transfer.row_bytes;
    for (uint32_t axis = 0; axis < rank_; ++axis)
        spans_[axis + 1] = spans_[axis] + axes_[axis].stride * (axes_[axis].extent - 1);
}

uint64_t Footprint::next_touched(uint64_t position) const noexcept {
    uint32_t budget = 1U << 16;
    return position < span() ? search(rank_, position, budget) : span();
}

// `position` lies within the block's span, whose last byte is touched, so there is an answer.
uint64_t Footprint::search(uint32_t rank, uint64_t position, uint32_t &budget) const noexcept {
    if (rank == 0 || budget == 0)
        return position;
    --budget;
    const Axis &axis = axes_[rank - 1];
    const uint64_t inner = spans_[rank - 1];
    uint64_t best = spans_[rank];
    uint64_t index = position < inner ? 0 : (position - inner) / axis.stride + 1;
    for (; index < axis.extent && best > position; ++index) {
        const uint64_t start = index * axis.stride;
        if (start >= position)
            return std::min(best, start);
        best = std::min(best, start + search(rank - 1, position - start, budget));
    }
    return best;
}

} // namespace pitchcopy
