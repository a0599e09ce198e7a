// Chooses the tile in which a copy that reorders axes is moved, on the GPU or on the host.
//
// A tile is a box: so many indices of each axis. On each side it is a set of contiguous runs, and
// memory is fast only when those are long. Short axes are taken whole, and the run goes on along
// the next. Pure arithmetic on plain values, which any thread may call.
#pragma once

#include "core/transfer.hpp"

#include <array>

namespace pitchcopy {

struct TileAxis {
    int64_t dst, src; // strides in bytes
    uint64_t extent;
    uint32_t size; // how many indices a tile takes
};

// A transfer's axes, and one more for the elements of a row.
constexpr uint32_t max_tile_axes = PC_MAX_RANK + 1;

// One of a tile's contiguous runs on one side.
struct TileRun {
    uint32_t bytes;
    uint32_t length; // how many axes of that side's chain it spans
    bool cut;        // whether it takes only part of the last of them
};

// The axes along which a side is contiguous, fastest first: each steps over all those before it.
// In the source they may step backwards.
struct AxisChain {
    uint32_t length = 0;
    std::array<uint8_t, max_tile_axes> axis{};
};

struct TileLimits {
    uint32_t bytes;      // in a tile
    uint32_t dst_weight; // the length wanted of a destination run, in sixteenths of a source run
    uint32_t alignment;  // in bytes; runs that can start on a multiple of it do
    uint32_t size = UINT32_MAX; // along any one axis
    // Whatever `dst_weight` says, the destination's run grows first until it has this many bytes.
    uint32_t least_dst_run = 0;
};

class TileShape {
public:
    // A tile of one element. `element` divides the row, and is the whole row or divides every
    // stride. The axes keep their order, after one for the row if that has several elements.
    TileShape(const Transfer &transfer, uint32_t element) noexcept;

    // Starts afresh from one element, and lengthens both sides' runs as far as the limits allow.
    // Sizes nearly divide their extents, since a tile at the edge costs as much as any other.
    void grow(const TileLimits &limits) noexcept;

    uint32_t element() const noexcept { return element_; }
    std::span<const TileAxis> axes() const noexcept { return {axes_.data(), rank_}; }
    const AxisChain &dst_chain() const noexcept { return dst_chain_; }
    const AxisChain &src_chain() const noexcept { return src_chain_; }
    TileRun dst_run() const noexcept { return run_along(dst_chain_); }
    TileRun src_run() const noexcept { return run_along(src_chain_); }
    uint32_t bytes() const noexcept { return bytes_; }

private:
    TileRun run_along(const AxisChain &chain) const noexcept;
    uint32_t room_along(const TileAxis &axis, const TileLimits &limits) const noexcept;
    void resize(TileAxis &axis, uint32_t size) noexcept;
    bool lengthen(const AxisChain &chain, const TileRun &run, const TileLimits &limits) noexcept;
    void even_out(const AxisChain &chain, int64_t TileAxis::*stride, const TileLimits &limits,
                  bool may_grow) noexcept;

    uint32_t element_, bytes_, rank_ = 0;
    std::array<TileAxis, max_tile_axes> axes_;
    AxisChain dst_chain_, src_chain_;
};

// A size of at most `most` that covers `extent` in few steps with little overlap. It is a multiple
// of `grain` if that costs little.
uint32_t even_size(uint64_t extent, uint32_t most, uint32_t grain) noexcept;

} // namespace pitchcopy
