#include "core/many_axes.hpp"

#include "core/check.hpp"
#include "core/overlap/overlap.hpp"
#include "core/params.hpp"

#include <bitset>
#include <cinttypes>

namespace pitchcopy {
namespace {

using AxisSet = std::bitset<PC_MAX_STRIDED_RANK>;

// A side's fastest axes stay inside until they make a run of this many bytes, so that both sides
// are read and written by whole cache lines; but no more than so many of them.
constexpr uint64_t wanted_run_bytes = 256;
constexpr int most_fast_axes = PC_MAX_RANK / 2;

// The first axis outside `chosen` with the least cost. There is one.
template <class Cost>
size_t cheapest_axis(std::span<const StridedAxis> axes, const AxisSet &chosen, Cost cost) {
    size_t best = axes.size();
    for (size_t axis = 0; axis < axes.size(); ++axis) {
        if (!chosen[axis] && (best == axes.size() || cost(axes[axis]) < cost(axes[best])))
            best = axis;
    }
    return best;
}

AxisSet fast_axes(std::span<const StridedAxis> axes, int64_t StridedAxis::*stride, uint64_t run) {
    AxisSet chosen;
    for (int taken = 0; taken < most_fast_axes && run < wanted_run_bytes; ++taken) {
        // Less 1, so that a broadcast axis comes last.
        const size_t axis = cheapest_axis(
            axes, chosen, [&](const StridedAxis &each) { return magnitude(each.*stride) - 1; });
        chosen.set(axis);
        run *= axes[axis].extent;
    }
    return chosen;
}

// Each side's fast axes, and then the longest, which leave the fewest offsets.
AxisSet inner_axes(std::span<const StridedAxis> axes, uint64_t row_bytes) {
    AxisSet chosen = fast_axes(axes, &StridedAxis::dst, row_bytes) |
                     fast_axes(axes, &StridedAxis::src, row_bytes);
    while (chosen.count() < PC_MAX_RANK)
        chosen.set(
            cheapest_axis(axes, chosen, [](const StridedAxis &each) { return ~each.extent; }));
    return chosen;
}

bool strides_nest(std::span<const StridedAxis> axes, uint64_t covered) {
    for (const StridedAxis &axis : axes) {
        if (magnitude(axis.dst) < covered)
            return false;
        covered += magnitude(axis.dst) * (axis.extent - 1);
    }
    return true;
}

// The offsets of every index along the axes, the first axis fastest. The side's address moves down
// by what negative strides span, so that no offset is negative.
std::vector<uint64_t> offsets_along(std::span<const StridedAxis> axes, int64_t StridedAxis::*stride,
                                    uint64_t count, Side &side) {
    uint64_t below = 0;
    for (const StridedAxis &axis : axes)
        below += axis.*stride < 0 ? magnitude(axis.*stride) * (axis.extent - 1) : 0;
    side.address -= below;
    std::vector<uint64_t> offsets(count);
    offsets[0] = below;
    uint64_t filled = 1;
    for (const StridedAxis &axis : axes) {
        for (uint64_t next = filled; next < filled * axis.extent; ++next)
            offsets[next] = offsets[next - filled] + static_cast<uint64_t>(axis.*stride);
        filled *= axis.extent;
    }
    return offsets;
}

// The region goes from covering the whole copy to covering what lies at one offset.
void narrow_to_one_offset(Region &region, const Transfer &transfer, const Side &side,
                          std::span<const uint64_t> offsets) {
    const ByteRange inner = byte_range(transfer, side);
    const int64_t end = region.touched.begin + (inner.end - inner.begin);
    region.offsets = offsets;
    region.highest_offset = static_cast<uint64_t>(region.touched.end - end);
    region.touched.end = end;
}

[[noreturn]] void refuse_many_axes(Overlap overlap, const char *found, const char *question) {
    if (overlap == Overlap::found)
        fail(PC_ERR_OVERLAP, "%s", found);
    fail(PC_ERR_NOT_SUPPORTED, "whether %s could not be decided within the limit of work",
         question);
}

} // namespace

ManyAxes::ManyAxes(const pc_strided_params &params) : request_(describe(params)), room_{} {
    if (request_.empty)
        return;
    check_size(request_.src);
    check_size(request_.dst);
    check_no_zero_stride({params.extent, params.rank}, params.dst_stride);
    for (size_t axis = 0; axis < params.rank; ++axis)
        room_[axis] = {params.extent[axis], params.dst_stride[axis], params.src_stride[axis]};
    Transfer &transfer = request_.transfer;
    const std::span<StridedAxis> axes = simplify_axes(transfer, {room_.data(), params.rank});
    if (axes.size() <= PC_MAX_RANK) {
        set_axes(transfer, axes);
        return;
    }

    writes_nest_ = strides_nest(axes, transfer.row_bytes);
    const AxisSet inside = inner_axes(axes, transfer.row_bytes);
    std::array<StridedAxis, PC_MAX_RANK> inner{};
    size_t inner_count = 0, outer_count = 0;
    for (size_t axis = 0; axis < axes.size(); ++axis)
        (inside[axis] ? inner[inner_count++] : axes[outer_count++]) = axes[axis];
    set_axes(transfer, inner);
    outer_ = axes.first(outer_count);
    for (const StridedAxis &axis : outer_)
        request_.count *= axis.extent;
    if (request_.count > max_offsets)
        fail(PC_ERR_NOT_SUPPORTED,
             "%zu axes do not merge, and the %zu outer ones have %" PRIu64
             " indices together, past the limit of %" PRIu64 " (2^26)",
             axes.size(), outer_count, request_.count, max_offsets);
}

void ManyAxes::make_offsets() {
    if (!dst_offsets_.empty())
        return;
    Transfer &transfer = request_.transfer;
    dst_offsets_ = offsets_along(outer_, &StridedAxis::dst, request_.count, transfer.dst);
    src_offsets_ = offsets_along(outer_, &StridedAxis::src, request_.count, transfer.src);
    narrow_to_one_offset(request_.dst, transfer, transfer.dst, dst_offsets_);
    narrow_to_one_offset(request_.src, transfer, transfer.src, src_offsets_);
}

Transfer ManyAxes::with_offsets() {
    make_offsets();
    Transfer transfer = request_.transfer;
    transfer.count = request_.count;
    transfer.dst.offsets = dst_offsets_.data();
    transfer.src.offsets = src_offsets_.data();
    return transfer;
}

void ManyAxes::check_layout() {
    if (writes_nest_)
        return;
    const auto span = static_cast<uint64_t>(request_.dst.end() - request_.dst.begin());
    Overlap overlap = bytes_per_copy(request_.transfer) * request_.count > span
                          ? Overlap::found
                          : writes_twice(request_.transfer);
    if (overlap == Overlap::none) {
        Transfer transfer = with_offsets();
        transfer.dst.address = 0; // destination strides are positive, so this is the lowest byte
        const NumberedCopies writes = writes_of(transfer, 0);
        overlap = find_clash({&writes, 1}).overlap;
    }
    if (overlap != Overlap::none)
        refuse_many_axes(
            overlap, "dst_stride makes the destination overlap itself, so a byte is written twice",
            "dst_stride makes the destination overlap itself");
}

void ManyAxes::check_copies(void *dst, const void *src) {
    set_pointer(request_.src, src);
    set_pointer(request_.dst, dst);
    check_layout();
    check_no_wrap(request_.src);
    check_no_wrap(request_.dst);
    request_.transfer.src.address += request_.src.pointer;
    request_.transfer.dst.address += request_.dst.pointer;
    const Transfer transfer = with_offsets();
    if (!request_.dst.range().meets(request_.src.range()))
        return;
    if (lands_on_itself(request_, 0) && dst_offsets_ == src_offsets_) {
        request_.copies_onto_themselves = request_.count;
        return;
    }
    const NumberedCopies sides[] = {{.transfer = &transfer,
                                     .first_index = 0,
                                     .writes = true,
                                     .reads = false,
                                     .one_number = true},
                                    {.transfer = &transfer,
                                     .first_index = 1,
                                     .writes = false,
                                     .reads = true,
                                     .one_number = true}};
    const Overlap overlap = find_clash(sides).overlap;
    request_.overlaps = overlap != Overlap::none;
    if (request_.overlaps && !request_.allow_overlap)
        refuse_many_axes(overlap,
                         "src and dst overlap, so a byte is both read and written; to copy as "
                         "memmove does, set PC_ALLOW_OVERLAP",
                         "src and dst overlap");
}

} // namespace pitchcopy
