#include "assignment.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <span>
#include <string>

namespace pitchcopy::fortran {
namespace {

std::span<const CFI_dim_t> dimensions(const CFI_cdesc_t &array) {
    return {array.dim, static_cast<size_t>(array.rank)};
}

// gfortran 12 does not raise an empty section's extent to 0.
CFI_index_t extent_of(const CFI_dim_t &dimension) {
    return std::max<CFI_index_t>(dimension.extent, 0);
}

// Compilers number the types as they like, and may give several names one number.
const char *type_name(CFI_type_t type) {
    static constexpr struct {
        CFI_type_t type;
        const char *name;
    } names[] = {
        {CFI_type_int8_t, "integer"},
        {CFI_type_int16_t, "integer"},
        {CFI_type_int32_t, "integer"},
        {CFI_type_int64_t, "integer"},
        {CFI_type_float, "real"},
        {CFI_type_double, "real"},
        {CFI_type_float_Complex, "complex"},
        {CFI_type_double_Complex, "complex"},
        {CFI_type_char, "character"},
        {CFI_type_struct, "derived"},
    };
    for (const auto &each : names) {
        if (each.type == type)
            return each.name;
    }
    return "other";
}

std::string shape_text(const CFI_cdesc_t &array) {
    std::string text;
    for (const CFI_dim_t &dimension : dimensions(array))
        text.append(text.empty() ? "" : ", ").append(std::to_string(extent_of(dimension)));
    return text;
}

// A last extent of -1 marks an assumed-size array. gfortran 12 also gives it for a(3:1).
bool may_be_assumed_size(const CFI_cdesc_t &array) {
    return array.rank != 0 && dimensions(array).back().extent == -1;
}

bool is_surely_empty(const CFI_cdesc_t &array) {
    const std::span<const CFI_dim_t> known =
        dimensions(array).first(array.rank - (may_be_assumed_size(array) ? 1 : 0));
    return std::ranges::any_of(known, [](const CFI_dim_t &each) { return each.extent <= 0; });
}

void check_described(const CFI_cdesc_t &array, const char *name, bool empty) {
    if (array.base_addr == nullptr)
        fail(PC_ERR_INVALID_VALUE, "%s is not allocated or associated", name);
    if (may_be_assumed_size(array) && !empty)
        fail(PC_ERR_INVALID_VALUE,
             "%s is an assumed-size array, or a section such as a(3:1) that looks like one; give "
             "its last bound, as in a(:n), or a(3:2) if it is empty",
             name);
}

void check_conformance(const CFI_cdesc_t &dst, const CFI_cdesc_t &src) {
    if (dst.type != src.type || dst.elem_len != src.elem_len)
        fail(PC_ERR_INVALID_VALUE,
             "the types differ: dst is %s, of %zu bytes, and src is %s, of %zu bytes",
             type_name(dst.type), dst.elem_len, type_name(src.type), src.elem_len);
    if (src.rank != 0 &&
        !std::ranges::equal(dimensions(dst), dimensions(src), {}, extent_of, extent_of))
        fail(PC_ERR_INVALID_VALUE, "the shapes differ: dst is [%s], and src is [%s]",
             shape_text(dst).c_str(), shape_text(src).c_str());
}

// Describes a side that is not empty from its lowest byte, which it returns.
void *describe_side(const CFI_cdesc_t &array, int64_t *stride, uint64_t &offset, uint64_t &size) {
    size = array.elem_len;
    for (const CFI_dim_t &dimension : dimensions(array)) {
        const int64_t span = dimension.sm * (dimension.extent - 1);
        offset += span < 0 ? -span : 0;
        size += span < 0 ? -span : span;
        *stride++ = dimension.sm;
    }
    return static_cast<char *>(array.base_addr) - offset;
}

} // namespace

Assignment::Assignment(const CFI_cdesc_t &dst_array, const CFI_cdesc_t &src_array, uint32_t flags) {
    const bool empty = is_surely_empty(dst_array) || is_surely_empty(src_array);
    check_described(dst_array, "dst", empty);
    // An empty array constructor has no address.
    if (!is_surely_empty(dst_array))
        check_described(src_array, "src", empty);
    check_conformance(dst_array, src_array);

    params.struct_size = sizeof params;
    params.flags = flags | PC_ALLOW_EMPTY | PC_ALLOW_BROADCAST;
    params.extent = extent_;
    params.dst_stride = dst_stride_;
    params.src_stride = src_stride_;
    if (empty || dst_array.elem_len == 0) {
        params.element_size = params.rank = 1; // with an extent of 0
        return;
    }
    params.element_size = dst_array.elem_len;
    params.rank = dimensions(dst_array).size();
    std::ranges::transform(dimensions(dst_array), extent_, &CFI_dim_t::extent);
    dst = describe_side(dst_array, dst_stride_, params.dst_offset, params.dst_size);
    src = describe_side(src_array, src_stride_, params.src_offset, params.src_size);
}

} // namespace pitchcopy::fortran
