#include "pieces.hpp"

#include <algorithm>
#include <array>
#include <cinttypes>

#include "core/saturate.hpp"
#include "gpu/pitched_calls.hpp"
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

// One dimension of a pitched call, of which each piece takes `step` indices.
struct Loop {
    uint64_t extent = 1;
    uint64_t step = 1;
    int64_t dst_stride = 0, src_stride = 0;

    uint64_t turns() const { return (extent - 1) / step + 1; }
};

// The pitched calls that a transfer needs, and how each is cut to fit HIP's fields.
struct Cut {
    gpu::PitchedCall call;
    std::array<Loop, 3> loops; // by Dimension
};

// They can be too long only beside an array, whose axes keep their meaning whatever the other
// side's strides are.
bool strides_fit(const pc_transfer &transfer, uint32_t axis, uint64_t max_stride) {
    const auto fits = [&](const pc_side &side) {
        return is_array(side) || magnitude(side.stride[axis]) <= max_stride;
    };
    return axis != gpu::PitchedCall::no_axis && fits(transfer.dst) && fits(transfer.src);
}

Loop loop_over(const pc_transfer &transfer, uint32_t axis, bool whole) {
    if (axis == gpu::PitchedCall::no_axis)
        return {};
    const uint64_t extent = transfer.extent[axis];
    return {extent, whole ? std::min(extent, max_field) : 1, transfer.dst.stride[axis],
            transfer.src.stride[axis]};
}

Cut cut_of(const pc_transfer &transfer) {
    const gpu::PitchedCall call = gpu::largest_pitched_call(transfer, max_pitch, max_field);
    const uint64_t width = transfer.row_bytes;
    const Loop along_row{width, has_array(transfer) ? width : std::min(width, max_pitch), 1, 1};
    const bool spans_rows = strides_fit(transfer, call.row_axis, max_pitch);
    const bool spans_slices = spans_rows && strides_fit(transfer, call.slice_axis, max_field);
    return {call,
            {along_row, loop_over(transfer, call.row_axis, spans_rows),
             loop_over(transfer, call.slice_axis, spans_slices)}};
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

    const gpu::PitchedCall &call() const { return cut_.call; }
    void walk(const Box &box) const { walk(box, slices + 1); }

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
        if (is_host(*box.src.side))
            result.kind = is_host(*box.dst.side) ? hipMemcpyHostToHost : hipMemcpyHostToDevice;
        else
            result.kind = is_host(*box.dst.side) ? hipMemcpyDeviceToHost : hipMemcpyDeviceToDevice;
        return result;
    }

    Cut cut_;
    const PieceSink &sink_;
    uint64_t unit_; // of widths and x positions: a texel if there is an array, else a byte
};

Corner corner_at(const pc_side &side, uint64_t address) {
    return {&side, address, {side.origin[0], side.origin[1], side.origin[2]}};
}

} // namespace

void for_each_piece(const pc_transfer &transfer, const PieceSink &sink) {
    const Cutter cutter(transfer, sink);
    gpu::for_each_pitched_call(transfer, cutter.call(), [&](uint64_t dst, uint64_t src) {
        cutter.walk({corner_at(transfer.dst, dst), corner_at(transfer.src, src), {}});
    });
}

uint64_t count_pieces(const pc_transfer &transfer) {
    const Cut cut = cut_of(transfer);
    uint64_t count = gpu::count_calls(transfer, cut.call);
    for (const Loop &loop : cut.loops)
        count *= loop.turns();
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
        nodes = saturated_sum(nodes, count_pieces(transfer));
    }
    if (nodes > max_nodes)
        fail(PC_ERR_NOT_SUPPORTED, 0,
             "the copy needs %" PRIu64 " HIP graph nodes, past the limit of %" PRIu64, nodes,
             max_nodes);
    return nodes;
}

} // namespace pitchcopy::hip
