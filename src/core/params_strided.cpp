// The ND and strided forms. The first is read as the second, with pointers to its own arrays.
#include "core/params.hpp"
#include "core/text.hpp"

#include <cinttypes>
#include <cstdio>

namespace pitchcopy {
namespace {

struct View {
    const Role &role;
    pc_memory memory;
    uint64_t size, offset;
    const int64_t *stride;
};

View src_of(const pc_strided_params &params) {
    return {source, params.src_memory, params.src_size, params.src_offset, params.src_stride};
}

View dst_of(const pc_strided_params &params) {
    return {destination, params.dst_memory, params.dst_size, params.dst_offset, params.dst_stride};
}

uint32_t axes_of(const pc_strided_params &params) {
    return static_cast<uint32_t>(params.rank);
}

// Axes past PC_MAX_RANK are left out.
pc_strided_params as_strided(const pc_memcpynd_params &p) {
    return {sizeof(pc_strided_params),
            p.flags,
            p.element_size,
            std::min<uint64_t>(p.rank, PC_MAX_RANK),
            p.extent,
            p.src_stride,
            p.dst_stride,
            p.src_offset,
            p.dst_offset,
            p.src_size,
            p.dst_size,
            p.src_memory,
            p.dst_memory};
}

const char *missing_array(const pc_strided_params &params) {
    if (params.rank == 0)
        return nullptr;
    if (params.extent == nullptr)
        return "extent";
    if (params.src_stride == nullptr)
        return "src_stride";
    return params.dst_stride == nullptr ? "dst_stride" : nullptr;
}

uint64_t bytes_of(const pc_strided_params &params) {
    uint64_t bytes = params.element_size;
    for (const uint64_t extent : std::span(params.extent, axes_of(params)))
        bytes = saturated_product(bytes, extent);
    return bytes;
}

// How far a view spreads from its first element's first byte.
struct Spread {
    uint64_t below, above;
};

Spread spread_of(const pc_strided_params &params, const View &view) {
    Spread spread{0, params.element_size};
    for (uint32_t axis = 0; axis < axes_of(params); ++axis) {
        uint64_t &end = view.stride[axis] < 0 ? spread.below : spread.above;
        end = saturated_sum(
            end, saturated_product(magnitude(view.stride[axis]), params.extent[axis] - 1));
    }
    return spread;
}

ByteRange byte_range_of(const View &view, const Spread &spread) {
    return {saturated_offset(Wide{view.offset} - spread.below),
            saturated_offset(Wide{view.offset} + spread.above)};
}

void add_extents(Text &text, const pc_strided_params &params) {
    for (uint32_t axis = 0; axis < axes_of(params); ++axis)
        text.add("%s%" PRIu64, axis > 0 ? "x" : "", params.extent[axis]);
    if (params.rank == 0)
        text.add("1");
}

void add_strides(Text &text, const pc_strided_params &params, const View &view) {
    text.add(", %s_stride=(", view.role.field);
    for (uint32_t axis = 0; axis < axes_of(params); ++axis)
        text.add("%s%" PRId64, axis > 0 ? "," : "", view.stride[axis]);
    text.add(")");
}

// `view` is null when the bytes copied are what overflows.
[[noreturn]] void refuse_overflow(const pc_strided_params &params, const View *view) {
    Failure refusal = failure(PC_ERR_INVALID_VALUE, "overflow");
    Text text(refusal.error.message);
    text.add("the %s overflows 63 bits: element_size=%" PRIu64 ", extent=",
             view != nullptr ? view->role.noun : "number of bytes", params.element_size);
    add_extents(text, params);
    if (view != nullptr) {
        text.add(", %s_offset=%" PRIu64, view->role.field, view->offset);
        add_strides(text, params, *view);
    }
    fail(refusal);
}

void check_axes(const pc_strided_params &params) {
    if (params.rank > PC_MAX_STRIDED_RANK)
        fail(PC_ERR_NOT_SUPPORTED, "rank %" PRIu64 " is past the limit of %u (PC_MAX_STRIDED_RANK)",
             params.rank, PC_MAX_STRIDED_RANK);
    if (const char *missing = missing_array(params))
        fail(PC_ERR_INVALID_VALUE, "%s is NULL, with rank %" PRIu64, missing, params.rank);
}

void check_axes(const pc_memcpynd_params &params) {
    if (params.rank > PC_MAX_RANK)
        fail(PC_ERR_NOT_SUPPORTED, "rank %" PRIu64 " is past the limit of %u (PC_MAX_RANK)",
             params.rank, PC_MAX_RANK);
    for (auto axis = static_cast<uint32_t>(params.rank); axis < PC_MAX_RANK; ++axis) {
        if (params.extent[axis] != 0 || params.src_stride[axis] != 0 ||
            params.dst_stride[axis] != 0)
            fail(PC_ERR_INVALID_VALUE,
                 "entries past rank %" PRIu64 " must be 0, but extent[%u] is %" PRIu64
                 ", src_stride[%u] %" PRId64 " and dst_stride[%u] %" PRId64,
                 params.rank, axis, params.extent[axis], axis, params.src_stride[axis], axis,
                 params.dst_stride[axis]);
    }
}

void check_empty(const pc_strided_params &params) {
    uint32_t axis = 0;
    while (params.extent[axis] != 0)
        ++axis;
    char field[24];
    std::snprintf(field, sizeof field, "extent[%u]", axis);
    check_empty_is_allowed(params.flags, field);
}

void check_no_broadcast(const pc_strided_params &params) {
    for (uint32_t axis = 0; axis < params.rank; ++axis) {
        if (params.src_stride[axis] == 0 && params.extent[axis] > 1)
            fail(PC_ERR_INVALID_VALUE,
                 "src_stride[%u] is 0 with extent %" PRIu64
                 "; repeating an element needs PC_ALLOW_BROADCAST",
                 axis, params.extent[axis]);
    }
}

void describe_side(const pc_strided_params &params, const View &view, Side &side, Region &region) {
    const Spread spread = spread_of(params, view);
    if (!fits_63_bits(saturated_sum(std::max(view.offset, spread.below), spread.above)))
        refuse_overflow(params, &view);
    side.address = view.offset;
    region.role = &view.role;
    region.memory = view.memory;
    region.size = view.size;
    region.touched = byte_range_of(view, spread);
}

void measure_side(const pc_strided_params &params, const View &view, int64_t &begin, int64_t &end) {
    const ByteRange touched = byte_range_of(view, spread_of(params, view));
    begin = touched.begin;
    end = touched.end;
}

Request describe_views(const pc_strided_params &params) {
    if (params.src_memory == PC_MEMORY_ARRAY || params.dst_memory == PC_MEMORY_ARRAY)
        fail(PC_ERR_INVALID_VALUE, "%s_memory is PC_MEMORY_ARRAY, which only 2D and 3D copies take",
             params.src_memory == PC_MEMORY_ARRAY ? source.field : destination.field);

    Request request{};
    const uint64_t bytes = bytes_of(params);
    request.allow_overlap = (params.flags & PC_ALLOW_OVERLAP) != 0;
    request.empty = bytes == 0;
    if (request.empty) {
        check_empty(params);
        return request;
    }
    if (!fits_63_bits(bytes))
        refuse_overflow(params, nullptr);
    if ((params.flags & PC_ALLOW_BROADCAST) == 0)
        check_no_broadcast(params);

    Transfer &transfer = request.transfer;
    transfer.form = PC_FORM_ND;
    transfer.rank = params.rank <= PC_MAX_RANK ? axes_of(params) : 0;
    transfer.row_bytes = params.element_size;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        transfer.extent[axis] = params.extent[axis];
        transfer.src.stride[axis] = params.src_stride[axis];
        transfer.dst.stride[axis] = params.dst_stride[axis];
    }
    transfer.count = 1;
    describe_side(params, src_of(params), transfer.src, request.src);
    describe_side(params, dst_of(params), transfer.dst, request.dst);
    return request;
}

} // namespace

[[gnu::hot, gnu::flatten]] Request describe(const pc_memcpynd_params &params) {
    check_common_fields(params.flags, params.element_size, params.src_memory, params.dst_memory);
    check_axes(params);
    return describe_views(as_strided(params));
}

Request describe(const pc_strided_params &params) {
    check_common_fields(params.flags, params.element_size, params.src_memory, params.dst_memory);
    check_axes(params);
    return describe_views(params);
}

pc_layout measure(const pc_memcpynd_params &params) noexcept {
    return measure(as_strided(params));
}

pc_layout measure(const pc_strided_params &params) noexcept {
    pc_layout layout{};
    if (params.rank > PC_MAX_STRIDED_RANK || missing_array(params) != nullptr)
        return layout;
    layout.bytes = bytes_of(params);
    if (layout.bytes != 0) {
        measure_side(params, src_of(params), layout.src_begin, layout.src_end);
        measure_side(params, dst_of(params), layout.dst_begin, layout.dst_end);
    }
    Text text(layout.text);
    text.add("ND[");
    add_extents(text, params);
    text.add(", element_size=%" PRIu64, params.element_size);
    add_strides(text, params, src_of(params));
    add_strides(text, params, dst_of(params));
    text.add("]");
    return layout;
}

} // namespace pitchcopy
