// The 2D and 3D forms. A 2D copy is a box of one slice, which has no stated height.
#include "core/params.hpp"
#include "core/text.hpp"

#include <cinttypes>

namespace pitchcopy {
namespace {

struct PitchedSide {
    const Role &role;
    pc_memory memory;
    uint64_t size, pitch, slice_height;
    uint64_t x, y, z;

    bool is_array() const { return memory == PC_MEMORY_ARRAY; }
    uint64_t slice_stride() const { return saturated_product(pitch, slice_height); }
};

struct PitchedCopy {
    uint32_t form, flags;
    uint64_t element_size, width, height, depth;
    PitchedSide src, dst;

    uint64_t row_bytes() const { return saturated_product(width, element_size); }
    uint64_t bytes() const {
        return saturated_product(saturated_product(row_bytes(), height), depth);
    }
};

PitchedCopy pitched_copy_of(const pc_memcpy2d_params &p) {
    const PitchedSide src{source, p.src_memory, p.src_size, p.src_pitch, 0, p.src_x, p.src_y, 0};
    const PitchedSide dst{destination, p.dst_memory, p.dst_size, p.dst_pitch,
                          0,           p.dst_x,      p.dst_y,    0};
    return {PC_FORM_2D, p.flags, p.element_size, p.width, p.height, 1, src, dst};
}

PitchedCopy pitched_copy_of(const pc_memcpy3d_params &p) {
    const PitchedSide src{source,       p.src_memory, p.src_size, p.src_pitch,
                          p.src_height, p.src_x,      p.src_y,    p.src_z};
    const PitchedSide dst{destination,  p.dst_memory, p.dst_size, p.dst_pitch,
                          p.dst_height, p.dst_x,      p.dst_y,    p.dst_z};
    return {PC_FORM_3D, p.flags, p.element_size, p.width, p.height, p.depth, src, dst};
}

uint64_t offset_of(const PitchedCopy &copy, const PitchedSide &side, uint64_t x, uint64_t y,
                   uint64_t z) {
    const uint64_t in_slice =
        saturated_sum(saturated_product(x, copy.element_size), saturated_product(y, side.pitch));
    return saturated_sum(in_slice, saturated_product(z, side.slice_stride()));
}

uint64_t begin_of(const PitchedCopy &copy, const PitchedSide &side) {
    return offset_of(copy, side, side.x, side.y, side.z);
}

uint64_t end_of(const PitchedCopy &copy, const PitchedSide &side) {
    return saturated_sum(begin_of(copy, side),
                         offset_of(copy, side, copy.width, copy.height - 1, copy.depth - 1));
}

void check_origin(const PitchedSide &side, char axis, uint64_t origin, uint64_t extent,
                  uint64_t unit) {
    if (!fits_63_bits(saturated_product(saturated_sum(origin, extent), unit)))
        fail(PC_ERR_INVALID_VALUE,
             "%s_%c %" PRIu64 " with an extent of %" PRIu64 " overflows 63 bits", side.role.field,
             axis, origin, extent);
}

void check_pitch(const PitchedCopy &copy, const PitchedSide &side) {
    const char *field = side.role.field;
    const uint64_t needed = (side.x + copy.width) * copy.element_size;
    if (!fits_63_bits(side.pitch))
        fail(PC_ERR_INVALID_VALUE,
             "%s_pitch %" PRIu64 " (%" PRId64 " as a signed number) is not below 2^63; for a "
             "negative stride, use pc_memcpynd",
             field, side.pitch, static_cast<int64_t>(side.pitch));
    if (side.pitch < needed)
        fail(PC_ERR_INVALID_VALUE,
             "%s_pitch %" PRIu64 " is less than the %" PRIu64
             " bytes that a row needs (%s_x %" PRIu64 " + width %" PRIu64 ", element_size %" PRIu64
             ")",
             field, side.pitch, needed, field, side.x, copy.width, copy.element_size);
}

void check_slice(const PitchedCopy &copy, const PitchedSide &side) {
    const char *field = side.role.field;
    if (side.slice_height < side.y + copy.height)
        fail(PC_ERR_INVALID_VALUE,
             "%s_height %" PRIu64 " is less than the %" PRIu64
             " rows that a slice needs (%s_y %" PRIu64 " + height %" PRIu64 ")",
             field, side.slice_height, side.y + copy.height, field, side.y, copy.height);
    if (!fits_63_bits(side.slice_stride()))
        fail(PC_ERR_INVALID_VALUE,
             "%s_pitch %" PRIu64 " times %s_height %" PRIu64 " overflows 63 bits", field,
             side.pitch, field, side.slice_height);
}

[[noreturn]] void refuse_far_end(const PitchedCopy &copy, const PitchedSide &side) {
    const char *field = side.role.field;
    Failure refusal = failure(PC_ERR_INVALID_VALUE,
                              "the %s's end overflows 63 bits: %s_pitch %" PRIu64 ", %s_y %" PRIu64
                              ", height %" PRIu64,
                              side.role.noun, field, side.pitch, field, side.y, copy.height);
    if (copy.form == PC_FORM_3D)
        refusal = failure(
            PC_ERR_INVALID_VALUE, "%s, %s_height %" PRIu64 ", %s_z %" PRIu64 ", depth %" PRIu64,
            refusal.error.message, field, side.slice_height, field, side.z, copy.depth);
    fail(refusal);
}

void describe_side(const PitchedCopy &copy, const PitchedSide &given, Side &side, Region &region) {
    region.role = &given.role;
    region.memory = given.memory;
    region.size = given.is_array() ? PC_SIZE_UNKNOWN : given.size;
    check_origin(given, 'x', given.x, copy.width, copy.element_size);
    check_origin(given, 'y', given.y, copy.height, 1);
    check_origin(given, 'z', given.z, copy.depth, 1);
    if (given.is_array()) {
        side.place.kind = PC_KIND_ARRAY;
        side.origin[0] = given.x * copy.element_size;
        side.origin[1] = given.y;
        side.origin[2] = given.z;
        return;
    }

    check_pitch(copy, given);
    if (copy.form == PC_FORM_3D)
        check_slice(copy, given);
    const uint64_t end = end_of(copy, given);
    if (!fits_63_bits(end))
        refuse_far_end(copy, given);
    side.address = begin_of(copy, given);
    side.stride[0] = static_cast<int64_t>(given.pitch);
    // Beside an array the slice axis survives in 2D too, so its stride must be a plausible one.
    side.stride[1] =
        saturated_offset(saturated_product(given.pitch, std::max(given.slice_height, copy.height)));
    region.touched = {static_cast<int64_t>(side.address), static_cast<int64_t>(end)};
}

Request describe_pitched(const PitchedCopy &copy) {
    check_common_fields(copy.flags, copy.element_size, copy.src.memory, copy.dst.memory);
    Request request{};
    request.allow_overlap = (copy.flags & PC_ALLOW_OVERLAP) != 0;
    request.empty = copy.bytes() == 0;
    if (request.empty) {
        check_empty_is_allowed(copy.flags,
                               copy.width == 0 ? "width" : (copy.height == 0 ? "height" : "depth"));
        return request;
    }
    if (!fits_63_bits(copy.bytes()))
        fail(PC_ERR_INVALID_VALUE,
             "element_size %" PRIu64 " times width %" PRIu64 ", height %" PRIu64
             " and depth %" PRIu64 " overflows 63 bits",
             copy.element_size, copy.width, copy.height, copy.depth);

    Transfer &transfer = request.transfer;
    transfer.form = copy.form;
    transfer.rank = 2;
    transfer.row_bytes = copy.row_bytes();
    transfer.extent[0] = copy.height;
    transfer.extent[1] = copy.depth;
    transfer.count = 1;
    describe_side(copy, copy.src, transfer.src, request.src);
    describe_side(copy, copy.dst, transfer.dst, request.dst);
    return request;
}

void measure_side(const PitchedCopy &copy, const PitchedSide &side, int64_t &begin, int64_t &end,
                  uint64_t &slice_stride) {
    if (copy.bytes() == 0 || side.is_array())
        return;
    begin = saturated_offset(begin_of(copy, side));
    end = saturated_offset(end_of(copy, side));
    slice_stride = side.slice_stride();
}

pc_layout measure_pitched(const PitchedCopy &copy) {
    pc_layout layout{};
    layout.bytes = copy.bytes();
    measure_side(copy, copy.src, layout.src_begin, layout.src_end, layout.src_slice_stride);
    measure_side(copy, copy.dst, layout.dst_begin, layout.dst_end, layout.dst_slice_stride);

    const bool sliced = copy.form == PC_FORM_3D;
    Text text(layout.text);
    text.add("%s[%" PRIu64 "x%" PRIu64, sliced ? "3D" : "2D", copy.row_bytes(), copy.height);
    if (sliced)
        text.add("x%" PRIu64, copy.depth);
    text.add(", src_pitch=%" PRIu64 ", dst_pitch=%" PRIu64, copy.src.pitch, copy.dst.pitch);
    if (sliced)
        text.add(", src_h=%" PRIu64 ", dst_h=%" PRIu64, copy.src.slice_height,
                 copy.dst.slice_height);
    text.add("]");
    return layout;
}

} // namespace

[[gnu::hot, gnu::flatten]] Request describe(const pc_memcpy2d_params &params) {
    return describe_pitched(pitched_copy_of(params));
}

[[gnu::hot, gnu::flatten]] Request describe(const pc_memcpy3d_params &params) {
    return describe_pitched(pitched_copy_of(params));
}

pc_layout measure(const pc_memcpy2d_params &params) noexcept {
    return measure_pitched(pitched_copy_of(params));
}

pc_layout measure(const pc_memcpy3d_params &params) noexcept {
    return measure_pitched(pitched_copy_of(params));
}

} // namespace pitchcopy
