#include "core/cover.hpp"

#include "core/check.hpp"
#include "core/overlap/overlap.hpp"
#include "core/simplify.hpp"

#include <array>
#include <cinttypes>

namespace pitchcopy {
namespace {

void widen_to_all_blocks(Region &region, const pc_indices &indices) {
    const Wide span = Wide{indices.stride} * (indices.limit - 1);
    const Wide begin = region.touched.begin + std::min<Wide>(span, 0);
    const Wide end = region.touched.end + std::max<Wide>(span, 0);
    if (end - std::min<Wide>(begin, 0) > INT64_MAX)
        fail(PC_ERR_INVALID_VALUE, "the %s overflows 63 bits", region.role->noun);
    region.touched = {static_cast<int64_t>(begin), static_cast<int64_t>(end)};
}

// False if the axis that had to be folded into the row overlaps itself.
bool set_cover_shape(Cover &cover, const Transfer &block, const Side &side,
                     const pc_indices &indices) {
    std::array<StridedAxis, PC_MAX_RANK + 1> room;
    size_t count = 0;
    for (uint32_t axis = 0; axis < block.rank; ++axis) {
        if (side.stride[axis] != 0)
            room[count++] = {block.extent[axis], side.stride[axis], side.stride[axis]};
    }
    if (indices.stride != 0)
        room[count++] = {indices.limit, indices.stride, indices.stride};

    Transfer &shape = cover.shape;
    shape.form = PC_FORM_ND;
    shape.row_bytes = block.row_bytes;
    shape.count = 1;
    shape.dst.address = shape.src.address = side.address;
    std::span<StridedAxis> axes = simplify_axes(shape, {room.data(), count});
    cover.exact = axes.size() <= PC_MAX_RANK;
    bool apart = true;
    if (!cover.exact) {
        apart = magnitude(axes.front().dst) >= shape.row_bytes;
        shape.row_bytes += magnitude(axes.front().dst) * (axes.front().extent - 1);
        axes = axes.subspan(1);
    }
    set_axes(shape, axes);
    return apart;
}

Cover cover_or_refusal(const Transfer &block, const Side &side, const Region &region,
                       const pc_indices &indices) {
    Cover cover{{}, region, true};
    widen_to_all_blocks(cover.region, indices);
    check_size(cover.region);
    const bool apart = set_cover_shape(cover, block, side, indices);
    if (region.role != &destination)
        return cover;
    const bool plainly_twice = !apart || (indices.stride == 0 && indices.limit > 1);
    const Overlap overlap = plainly_twice ? Overlap::found : writes_twice(cover.shape);
    if (plainly_twice || (overlap == Overlap::found && cover.exact))
        fail(PC_ERR_OVERLAP, "the destination's blocks overlap each other");
    if (overlap != Overlap::none)
        fail(PC_ERR_NOT_SUPPORTED, "whether the destination's blocks overlap each other could not "
                                   "be decided within the limit of work");
    return cover;
}

} // namespace

Cover checked_cover(const Transfer &block, const Side &side, const Region &region,
                    const pc_indices &indices) {
    try {
        return cover_or_refusal(block, side, region, indices);
    } catch (const Failure &cause) {
        throw prefixed(cause, "indices.%s has limit %" PRIu64 " and stride %" PRId64,
                       region.role->field, indices.limit, indices.stride);
    }
}

} // namespace pitchcopy
