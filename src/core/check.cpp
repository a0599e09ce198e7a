#include "core/check.hpp"

#include "core/overlap/overlap.hpp"
#include "core/simplify.hpp"
#include "core/text.hpp"

#include <cinttypes>
#include <optional>

namespace pitchcopy {
namespace {

void index_region(Region &region, std::span<const uint64_t> offsets) {
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    for (const uint64_t offset : offsets) {
        lowest = std::min(lowest, offset);
        highest = std::max(highest, offset);
    }
    region.offsets = offsets;
    region.lowest_offset = lowest;
    region.highest_offset = highest;
    if (Wide{region.touched.end} + highest <= INT64_MAX)
        return;
    const uint64_t copy = region.first_outside(INT64_MIN, INT64_MAX).copy;
    region.refuse(copy, failure(PC_ERR_INVALID_VALUE,
                                "%s_offsets[%" PRIu64 "] %" PRIu64 " makes the %s overflow 63 bits",
                                region.role->field, copy, offsets[copy], region.role->noun));
}

[[noreturn, gnu::cold]] void refuse_size(const Region &region) {
    const OutOfBounds outside = region.first_outside(0, region.size);
    const Role &role = *region.role;
    if (outside.begin < 0)
        region.refuse(outside.copy,
                      failure(PC_ERR_OUT_OF_BOUNDS,
                              "a negative %s_stride leads %" PRIu64 " bytes below the %s pointer; "
                              "raise %s_offset, or set %s_size to PC_SIZE_UNKNOWN",
                              role.field, static_cast<uint64_t>(-outside.begin), role.noun,
                              role.field, role.field));
    region.refuse(outside.copy,
                  failure(PC_ERR_OUT_OF_BOUNDS,
                          "%s_size %" PRIu64 " is less than the %" PRIu64
                          " bytes that the %s needs (%" PRIu64 " short)%s",
                          role.field, region.size, static_cast<uint64_t>(outside.end), role.noun,
                          static_cast<uint64_t>(outside.end - region.size),
                          region.size == 0 ? "; if it is not known, say PC_SIZE_UNKNOWN" : ""));
}

[[noreturn, gnu::cold]] void refuse_wrap(const Region &region) {
    const OutOfBounds outside =
        region.first_outside(-Wide{region.pointer}, UINT64_MAX - region.pointer);
    region.refuse(outside.copy,
                  failure(PC_ERR_INVALID_VALUE,
                          "the %s overflows the address space: bytes %" PRId64 " to %" PRId64
                          " from %s 0x%" PRIx64,
                          region.role->noun, static_cast<int64_t>(outside.begin),
                          static_cast<int64_t>(outside.end), region.role->field, region.pointer));
}

[[noreturn, gnu::cold]] void refuse_strides(const Transfer &transfer, Overlap overlap) {
    const bool found = overlap == Overlap::found;
    Failure refusal = failure(found ? PC_ERR_OVERLAP : PC_ERR_NOT_SUPPORTED, "dst_stride");
    Text text(refusal.error.message);
    text.add("%s: runs of %" PRIu64 " bytes",
             found ? "dst_stride makes the destination overlap itself, so a byte is written twice"
                   : "whether dst_stride makes the destination overlap itself could not be "
                     "decided within the limit of work",
             transfer.row_bytes);
    for (uint32_t axis = 0; axis < transfer.rank; ++axis)
        text.add(", %" PRIu64 " at stride %" PRId64, transfer.extent[axis],
                 transfer.dst.stride[axis]);
    fail(refusal);
}

[[gnu::noinline]] void check_array_boxes(Request &request) {
    const Transfer &transfer = request.transfer;
    if (!is_array(transfer.dst) || !is_array(transfer.src) ||
        transfer.dst.address != transfer.src.address)
        return;
    const uint64_t *dst = transfer.dst.origin;
    const uint64_t *src = transfer.src.origin;
    const uint64_t box[] = {transfer.row_bytes, transfer.extent[0], transfer.extent[1]};
    for (int axis = 0; axis < 3; ++axis) {
        if (dst[axis] >= src[axis] + box[axis] || src[axis] >= dst[axis] + box[axis])
            return;
    }
    if (lands_on_itself(request, 0))
        request.copies_onto_themselves = 1;
    else if (request.allow_overlap)
        request.overlaps = true;
    else
        fail(PC_ERR_OVERLAP,
             "src and dst overlap in one array: a box of %" PRIu64 " bytes x %" PRIu64 " x %" PRIu64
             " from (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ") to (%" PRIu64 ", %" PRIu64 ", %" PRIu64
             ")",
             box[0], box[1], box[2], src[0], src[1], src[2], dst[0], dst[1], dst[2]);
}

uint64_t first_byte(const Region &region, uint64_t copy) {
    return region.pointer + static_cast<uint64_t>(region.touched.begin) + region.offset(copy);
}

uint64_t span_of(const Region &region) {
    return static_cast<uint64_t>(region.touched.end - region.touched.begin);
}

void check_reads_against_writes(Request &request, uint64_t copy) {
    Transfer transfer = request.transfer;
    transfer.dst.address += request.dst.offset(copy);
    transfer.src.address += request.src.offset(copy);
    const Overlap overlap = reads_what_it_writes(transfer);
    if (overlap == Overlap::none)
        return;
    if (request.allow_overlap) {
        request.overlaps = true;
        return;
    }
    const bool found = overlap == Overlap::found;
    request.dst.refuse(
        copy, failure(found ? PC_ERR_OVERLAP : PC_ERR_NOT_SUPPORTED,
                      "%s: the source spans %" PRIu64 " bytes from 0x%" PRIx64
                      ", and the destination %" PRIu64 " from 0x%" PRIx64
                      "; to copy as memmove does, set PC_ALLOW_OVERLAP",
                      found ? "src and dst overlap, so a byte is both read and written"
                            : "whether src and dst overlap could not be decided within the limit "
                              "of work",
                      span_of(request.src), first_byte(request.src, copy), span_of(request.dst),
                      first_byte(request.dst, copy)));
}

[[gnu::noinline]] void check_linear_overlap(Request &request) {
    const Region &dst = request.dst;
    const Region &src = request.src;
    // The answer depends on the distance alone, which neighbouring copies often share.
    std::optional<uint64_t> cleared_distance;
    for (uint64_t copy = 0; copy < request.count; ++copy) {
        const uint64_t to = first_byte(dst, copy);
        const uint64_t from = first_byte(src, copy);
        if (to + span_of(dst) <= from || from + span_of(src) <= to || cleared_distance == to - from)
            continue;
        if (lands_on_itself(request, copy)) {
            ++request.copies_onto_themselves;
        } else if (!request.overlaps) {
            check_reads_against_writes(request, copy);
            cleared_distance = to - from;
        }
    }
}

// The checks that depend on where the pointers lie.
void check_addresses(Request &request) {
    check_no_wrap(request.src);
    check_no_wrap(request.dst);
    request.transfer.src.address += request.src.pointer;
    request.transfer.dst.address += request.dst.pointer;
    if (has_array(request.transfer))
        check_array_boxes(request);
    else if (request.dst.range().meets(request.src.range()))
        check_linear_overlap(request);
}

} // namespace

void check_size(const Region &region) {
    if (region.size != PC_SIZE_UNKNOWN &&
        (region.begin() < 0 || static_cast<uint64_t>(region.end()) > region.size))
        refuse_size(region);
}

void set_pointer(Region &region, const void *pointer) {
    if (pointer == nullptr)
        fail(PC_ERR_INVALID_VALUE, "%s, the %s, is NULL", region.role->field, region.role->noun);
    region.pointer = reinterpret_cast<uintptr_t>(pointer);
}

// A region ends past its pointer, and spans less than 2^64 bytes.
void check_no_wrap(const Region &region) {
    const AddressRange range = region.range();
    if (range.end < region.pointer || (region.begin() < 0 && range.begin > region.pointer))
        refuse_wrap(region);
}

void check_no_zero_stride(std::span<const uint64_t> extents, const int64_t *dst_strides) {
    for (size_t axis = 0; axis < extents.size(); ++axis) {
        if (dst_strides[axis] == 0 && extents[axis] > 1)
            fail(PC_ERR_OVERLAP,
                 "dst_stride[%zu] is 0 with extent %" PRIu64 ", so a byte is written twice", axis,
                 extents[axis]);
    }
}

void simplify_and_check_writes(Transfer &transfer) {
    if (has_array(transfer))
        return;
    // A pitch that holds its row, and a slice that holds its rows, already keep rows apart.
    const bool strided = transfer.form == PC_FORM_ND;
    if (strided)
        check_no_zero_stride({transfer.extent, transfer.rank}, transfer.dst.stride);
    simplify(transfer);
    if (const Overlap overlap = strided ? writes_twice(transfer) : Overlap::none;
        overlap != Overlap::none)
        refuse_strides(transfer, overlap);
}

void index_copies(Request &request, std::span<const uint64_t> dst_offsets,
                  std::span<const uint64_t> src_offsets) {
    request.count = dst_offsets.size();
    if (!fits_63_bits(saturated_product(request.count, bytes_per_copy(request.transfer))))
        fail(PC_ERR_INVALID_VALUE, "count %" PRIu64 " times %" PRIu64 " bytes overflows 63 bits",
             request.count, bytes_per_copy(request.transfer));
    index_region(request.src, src_offsets);
    index_region(request.dst, dst_offsets);
}

void check_layout(Request &request) {
    if (request.empty)
        return;
    check_size(request.src);
    check_size(request.dst);
    simplify_and_check_writes(request.transfer);
}

[[gnu::hot, gnu::flatten]] void check_copies(Request &request, void *dst, const void *src) {
    set_pointer(request.src, src);
    set_pointer(request.dst, dst);
    check_layout(request);
    check_addresses(request);
}

void check_at_other_pointers(Request &request, void *dst, const void *src) {
    request.transfer.src.address -= request.src.pointer;
    request.transfer.dst.address -= request.dst.pointer;
    request.transfer.src.place = request.transfer.dst.place = {};
    request.copies_onto_themselves = 0;
    request.overlaps = false;
    set_pointer(request.src, src);
    set_pointer(request.dst, dst);
    check_addresses(request);
}

bool lands_on_itself(const Request &request, uint64_t copy) noexcept {
    const Side &dst = request.transfer.dst;
    const Side &src = request.transfer.src;
    return dst.address + request.dst.offset(copy) == src.address + request.src.offset(copy) &&
           is_array(dst) == is_array(src) && std::equal(dst.origin, dst.origin + 3, src.origin) &&
           std::equal(dst.stride, dst.stride + request.transfer.rank, src.stride);
}

} // namespace pitchcopy
