#include "core/tile_shape.hpp"

#include <algorithm>

namespace pitchcopy {
namespace {

uint64_t steps_to_cover(uint64_t extent, uint64_t size) {
    return (extent + size - 1) / size;
}

uint64_t lowest_set_bit(uint64_t bits) {
    return bits & (0 - bits);
}

// `run` is the bytes that are contiguous before any axis: one element.
AxisChain find_chain(std::span<const TileAxis> axes, uint64_t run, int64_t TileAxis::*stride) {
    AxisChain chain;
    for (size_t axis = 0; axis < axes.size();) {
        if (magnitude(axes[axis].*stride) == run && axes[axis].extent > 1) {
            chain.axis[chain.length++] = static_cast<uint8_t>(axis);
            run *= axes[axis].extent;
            axis = 0;
        } else {
            ++axis;
        }
    }
    return chain;
}

} // namespace

uint32_t even_size(uint64_t extent, uint32_t most, uint32_t grain) noexcept {
    if (extent <= most)
        return static_cast<uint32_t>(extent);
    if (most >= grain) {
        const uint64_t steps = steps_to_cover(extent, most - most % grain);
        const uint64_t size = steps_to_cover(extent, steps * grain) * grain;
        if (steps * size - extent <= extent / 16)
            return static_cast<uint32_t>(size);
    }
    // Tries the next few smaller sizes. Each step costs its size, and an overhead of most / 4.
    uint64_t best = most, least_cost = UINT64_MAX;
    for (uint64_t size = most, tries = 0; size > 0 && tries < 4; --size, ++tries) {
        const uint64_t steps = steps_to_cover(extent, size);
        size = steps_to_cover(extent, steps);
        if (const uint64_t cost = steps * (4 * size + most); cost < least_cost) {
            best = size;
            least_cost = cost;
        }
    }
    return static_cast<uint32_t>(best);
}

TileShape::TileShape(const Transfer &transfer, uint32_t element) noexcept
    : element_(element), bytes_(element) {
    if (transfer.row_bytes > element)
        axes_[rank_++] = {element, element, transfer.row_bytes / element, 1};
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        axes_[rank_++] = {transfer.dst.stride[axis], transfer.src.stride[axis],
                          transfer.extent[axis], 1};
    }
    dst_chain_ = find_chain(axes(), element, &TileAxis::dst);
    src_chain_ = find_chain(axes(), element, &TileAxis::src);
}

TileRun TileShape::run_along(const AxisChain &chain) const noexcept {
    TileRun run{element_, 0, false};
    while (run.length < chain.length && !run.cut) {
        const TileAxis &axis = axes_[chain.axis[run.length++]];
        run.bytes *= axis.size;
        run.cut = axis.size < axis.extent;
    }
    return run;
}

uint32_t TileShape::room_along(const TileAxis &axis, const TileLimits &limits) const noexcept {
    return std::max(std::min(limits.bytes / (bytes_ / axis.size), limits.size), axis.size);
}

void TileShape::resize(TileAxis &axis, uint32_t size) noexcept {
    bytes_ = bytes_ / axis.size * size;
    axis.size = size;
}

// Grows the tile along the axis at which the run ends. False if it cannot.
bool TileShape::lengthen(const AxisChain &chain, const TileRun &run,
                         const TileLimits &limits) noexcept {
    if (!run.cut)
        return false;
    TileAxis &axis = axes_[chain.axis[run.length - 1]];
    // Doubles; or takes the whole axis if that is near, so that the run can go on along the next.
    const uint64_t before = axis.size;
    const uint64_t wanted = axis.extent <= 3 * before ? axis.extent : 2 * before;
    resize(axis, static_cast<uint32_t>(std::min<uint64_t>(wanted, room_along(axis, limits))));
    return axis.size > before;
}

// Resizes the axis at which a side's run ends, so that the last tile along it overlaps little.
void TileShape::even_out(const AxisChain &chain, int64_t TileAxis::*stride,
                         const TileLimits &limits, bool may_grow) noexcept {
    const TileRun run = run_along(chain);
    if (!run.cut)
        return;
    TileAxis &axis = axes_[chain.axis[run.length - 1]];
    // Runs can be no better aligned than the slower axes' strides are.
    const uint64_t step = magnitude(axis.*stride);
    uint64_t bits = limits.alignment;
    for (const TileAxis &other : axes())
        bits |= magnitude(other.*stride) > step ? magnitude(other.*stride) : 0;
    const auto grain = static_cast<uint32_t>(lowest_set_bit(bits) / lowest_set_bit(bits | step));
    resize(axis, even_size(axis.extent, may_grow ? room_along(axis, limits) : axis.size, grain));
}

void TileShape::grow(const TileLimits &limits) noexcept {
    for (uint32_t axis = 0; axis < rank_; ++axis)
        axes_[axis].size = 1;
    bytes_ = element_;
    for (bool dst_grows = true, src_grows = true; dst_grows || src_grows;) {
        const TileRun dst = dst_run(), src = src_run();
        const bool dst_shorter =
            dst.bytes < limits.least_dst_run ||
            uint64_t{dst.bytes} * 16 <= uint64_t{src.bytes} * limits.dst_weight;
        if (dst_grows && (dst_shorter || !src_grows))
            dst_grows = lengthen(dst_chain_, dst, limits);
        else
            src_grows = lengthen(src_chain_, src, limits);
    }
    // What evening out one side frees, the other may take.
    even_out(src_chain_, &TileAxis::src, limits, false);
    even_out(dst_chain_, &TileAxis::dst, limits, true);
    even_out(src_chain_, &TileAxis::src, limits, true);
}

} // namespace pitchcopy
