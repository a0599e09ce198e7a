#include "pieces.hpp"

#include <algorithm>
#include <array>
#include <cinttypes>

#include "locate.hpp"

namespace pitchcopy::hip {
namespace {

// HIP narrows widths, heights, pitches, and the product of pitch and slice height, to 32 bits
// without a word.
constexpr uint64_t max_field = UINT32_MAX;
// Later versions refuse a pitch from INT32_MAX up. A lone row's width is its pitch too.
constexpr uint64_t max_pitch = (uint64_t{1} << 31) - 256;
// HIP walks a chain of nodes by recursion.
constexpr uint64_t max_nodes = 4096;

enum Dimension { bytes, rows, slices };

bool is_array(const pc_side &side) {
    return side.place.kind == PC_KIND_ARRAY;
}

// One of a transfer's dimensions, of which each piece takes `step` indices.
struct Loop {
    uint64_t extent = 1;
    uint64_t step = 1;
    int64_t dst_stride = 0, src_stride = 0;

    uint64_t turns() const { return (extent - 1) / step + 1; }
};

// The first three loops are the box's dimensions; the others take one index at a time.
struct Cut {
    std::array<Loop, 3 + PC_MAX_RANK> loops;
    uint32_t size = 3;
};

bool can_be_rows(const pc_transfer &transfer, uint32_t axis) {
    const auto fits = [&](const pc_side &side) {
        const auto pitch = static_cast<uint64_t>(side.stride[axis]);
        return is_array(side) || (transfer.row_bytes <= pitch && pitch <= max_pitch);
    };
    return fits(transfer.dst) && fits(transfer.src);
}

bool can_be_slices(const pc_transfer &transfer, uint32_t row_axis, uint32_t axis) {
    const auto fits = [&](const pc_side &side) {
        const auto pitch = static_cast<uint64_t>(side.stride[row_axis]);
        const auto slice = static_cast<uint64_t>(side.stride[axis]);
        return is_array(side) || (slice <= max_field && slice % pitch == 0 &&
                                  slice / pitch >= transfer.extent[row_axis]);
    };
    return axis != row_axis && fits(transfer.dst) && fits(transfer.src);
}

Loop loop_over(const pc_transfer &transfer, uint32_t axis, bool whole) {
    const uint64_t extent = transfer.extent[axis];
    return {extent, whole ? std::min(extent, max_field) : 1, transfer.dst.stride[axis],
            transfer.src.stride[axis]};
}

// An array's axes keep their meaning, whether or not the linear side lets a piece span them.
Cut cut_for_array(const pc_transfer &transfer) {
    const bool whole_rows = can_be_rows(transfer, 0);
    return {{Loop{transfer.row_bytes, transfer.row_bytes, 1, 1}, loop_over(transfer, 0, whole_rows),
             loop_over(transfer, 1, whole_rows && can_be_slices(transfer, 0, 1))}};
}

// Any two axes may serve as rows and slices; the pair that spans most makes the fewest calls.
Cut cut_linear(const pc_transfer &transfer) {
    constexpr uint32_t none = PC_MAX_RANK;
    uint32_t row_axis = none, slice_axis = none;
    uint64_t most = 1;
    const auto consider = [&](uint32_t row, uint32_t slice) {
        const uint64_t spanned =
            transfer.extent[row] * (slice == none ? 1 : transfer.extent[slice]);
        if (spanned > most) {
            most = spanned;
            row_axis = row;
            slice_axis = slice;
        }
    };
    for (uint32_t row = 0; row < transfer.rank; ++row) {
        if (!can_be_rows(transfer, row))
            continue;
        consider(row, none);
        for (uint32_t slice = 0; slice < transfer.rank; ++slice)
            if (can_be_slices(transfer, row, slice))
                consider(row, slice);
    }

    Cut cut{{Loop{transfer.row_bytes, std::min(transfer.row_bytes, max_pitch), 1, 1}}};
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        const uint32_t slot = axis == row_axis ? 1 : axis == slice_axis ? 2 : cut.size++;
        cut.loops[slot] = loop_over(transfer, axis, slot <= slices);
    }
    return cut;
}

Cut cut_of(const pc_transfer &transfer) {
    return is_array(transfer.dst) || is_array(transfer.src) ? cut_for_array(transfer)
                                                            : cut_linear(transfer);
}

// Where a piece starts on one side.
struct Corner {
    const pc_side *side;
    uint64_t address;
    std::array<uint64_t, 3> origin;

    void advance(uint32_t loop, uint64_t by, int64_t stride) {
        if (is_array(*side))
            origin[loop] += by;
        else
            address += by * static_cast<uint64_t>(stride);
    }
};

struct Box {
    Corner dst, src;
    std::array<uint64_t, 3> extent;
};

class Cutter {
public:
    Cutter(const pc_transfer &transfer, const PieceSink &sink)
        : cut_(cut_of(transfer)), sink_(sink),
          unit_(is_array(transfer.dst)   ? texel_bytes(transfer.dst.place)
                : is_array(transfer.src) ? texel_bytes(transfer.src.place)
                                         : 1) {}

    void walk(const Box &box) const { walk(box, cut_.size); }

private:
    Box advanced(Box box, uint32_t loop, uint64_t by) const {
        box.dst.advance(loop, by, cut_.loops[loop].dst_stride);
        box.src.advance(loop, by, cut_.loops[loop].src_stride);
        return box;
    }

    void walk(const Box &box, uint32_t loops_left) const {
        if (loops_left == 0)
            return emit(box);
        const uint32_t index = loops_left - 1;
        const Loop &loop = cut_.loops[index];
        for (uint64_t at = 0; at < loop.extent; at += loop.step) {
            Box inner = advanced(box, index, at);
            if (index <= slices)
                inner.extent[index] = std::min(loop.step, loop.extent - at);
            walk(inner, index);
        }
    }

    // HIP judges a whole side by its first byte, and refuses one that starts in pinned memory and
    // leaves it. Returns how many bytes of such a side are pinned, or 0 for any other.
    uint64_t pinned_start(const Box &box, const Corner &corner, int64_t Loop::*stride) const {
        if (!is_pageable(*corner.side))
            return 0;
        const pc_place place = place_of(corner.address);
        uint64_t span = box.extent[bytes];
        for (const Dimension dimension : {rows, slices})
            span += (box.extent[dimension] - 1) * (cut_.loops[dimension].*stride);
        const uint64_t pinned = place.end - corner.address;
        return place.kind != PC_KIND_PAGEABLE && pinned < span ? pinned : 0;
    }

    void emit(Box box) const {
        const uint64_t pinned = std::max(pinned_start(box, box.dst, &Loop::dst_stride),
                                         pinned_start(box, box.src, &Loop::src_stride));
        const Dimension split = box.extent[slices] > 1 ? slices
                                : box.extent[rows] > 1 ? rows
                                                       : bytes;
        if (pinned == 0 || (split == bytes && pinned % unit_ != 0))
            return sink_(parameters(box));
        const uint64_t first = split == bytes ? pinned : box.extent[split] / 2;
        Box rest = advanced(box, split, first);
        rest.extent[split] -= first;
        box.extent[split] = first;
        emit(box);
        emit(rest);
    }

    void describe(const Box &box, const Corner &corner, int64_t Loop::*stride, hipArray_t &array,
                  hipPos &position, hipPitchedPtr &linear) const {
        if (is_array(*corner.side)) {
            array = reinterpret_cast<hipArray_t>(corner.address);
            position = {corner.origin[bytes] / unit_, corner.origin[rows], corner.origin[slices]};
            return;
        }
        const bool has_slices = box.extent[slices] > 1;
        const uint64_t pitch =
            has_slices || box.extent[rows] > 1 ? cut_.loops[rows].*stride : box.extent[bytes];
        // Height 0 lets HIP work out the size of a lone slice, which it does in 64 bits.
        const uint64_t height = has_slices ? cut_.loops[slices].*stride / pitch
                                : pitch * box.extent[rows] > max_field ? 0
                                                                       : box.extent[rows];
        // xsize serves only a bounds check that refuses a short last slice, and 0 skips it.
        linear = {reinterpret_cast<void *>(corner.address), pitch, 0, height};
    }

    hipMemcpy3DParms parameters(const Box &box) const {
        hipMemcpy3DParms result{};
        describe(box, box.dst, &Loop::dst_stride, result.dstArray, result.dstPos, result.dstPtr);
        describe(box, box.src, &Loop::src_stride, result.srcArray, result.srcPos, result.srcPtr);
        result.extent = {box.extent[bytes] / unit_, box.extent[rows], box.extent[slices]};
        if (on_host(*box.src.side))
            result.kind = on_host(*box.dst.side) ? hipMemcpyHostToHost : hipMemcpyHostToDevice;
        else
            result.kind = on_host(*box.dst.side) ? hipMemcpyDeviceToHost : hipMemcpyDeviceToDevice;
        return result;
    }

    Cut cut_;
    const PieceSink &sink_;
    uint64_t unit_; // of widths and x positions: a texel if there is an array, else a byte
};

Corner corner_of(const pc_side &side, uint64_t copy) {
    return {&side,
            side.address + (side.offsets ? side.offsets[copy] : 0),
            {side.origin[0], side.origin[1], side.origin[2]}};
}

} // namespace

void for_each_piece(const pc_transfer &transfer, const PieceSink &sink) {
    const Cutter cutter(transfer, sink);
    for (uint64_t copy = 0; copy < transfer.count; ++copy)
        cutter.walk({corner_of(transfer.dst, copy), corner_of(transfer.src, copy), {}});
}

uint64_t count_pieces(const pc_transfer &transfer) {
    uint64_t count = transfer.count;
    for (const Loop &loop : cut_of(transfer).loops)
        if (__builtin_mul_overflow(count, loop.turns(), &count))
            return UINT64_MAX;
    return count;
}

void check_arrays(const pc_job &job) {
    for (uint64_t i = 0; i < job.count; ++i) {
        const pc_side &dst = pc_job_transfer(&job, i)->dst, &src = pc_job_transfer(&job, i)->src;
        if (is_array(dst) && is_array(src) && texel_bytes(dst.place) != texel_bytes(src.place))
            fail(PC_ERR_NOT_SUPPORTED, 0,
                 "HIP cannot copy from an array of %" PRIu64 "-byte texels to one of %" PRIu64,
                 texel_bytes(src.place), texel_bytes(dst.place));
    }
}

uint64_t check_recordable(const pc_job &job) {
    check_arrays(job);
    uint64_t nodes = 0;
    for (uint64_t i = 0; i < job.count; ++i) {
        const pc_transfer &transfer = *pc_job_transfer(&job, i);
        if (is_pageable(transfer.dst) && is_pageable(transfer.src))
            fail(PC_ERR_NOT_SUPPORTED, 0,
                 "a HIP graph cannot copy from pageable to pageable memory");
        nodes = saturating_add(nodes, count_pieces(transfer));
    }
    if (nodes > max_nodes)
        fail(PC_ERR_NOT_SUPPORTED, 0,
             "the copy needs %" PRIu64 " HIP graph nodes, past the limit of %" PRIu64, nodes,
             max_nodes);
    return nodes;
}

} // namespace pitchcopy::hip
