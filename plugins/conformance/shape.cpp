#include "shape.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace conformance {
namespace {

uint64_t below(uint64_t limit, Random &random) {
    return random() % limit;
}

// Lays the axes out one inside another, and returns the bytes that they span. Only a strided shape
// has its axes shuffled and flipped, or gaps that are not whole rows.
uint64_t lay_out(const Shape &shape, int64_t *stride, uint64_t &offset, Random &random) {
    const pc_memcpynd_params &params = shape.params;
    const bool strided = shape.form == Form::strided;
    std::vector<uint64_t> order(params.rank);
    std::iota(order.begin(), order.end(), 0);
    if (strided)
        std::shuffle(order.begin(), order.end(), random);

    const uint64_t start = offset = below(2, random) ? 0 : below(64, random);
    uint64_t span = params.element_size;
    for (const uint64_t axis : order) {
        const uint64_t gap = below(2, random) ? 0 : below(9, random);
        const uint64_t step = span + (strided || axis == 1 ? gap : axis == 2 ? gap * stride[1] : 0);
        stride[axis] = static_cast<int64_t>(step);
        if (strided && below(4, random) == 0) {
            stride[axis] = -stride[axis];
            offset += step * (params.extent[axis] - 1);
        }
        span = step * params.extent[axis];
    }
    return start + span;
}

template <typename Params>
Params pitched(const pc_memcpynd_params &from) {
    Params params{};
    params.struct_size = sizeof params;
    params.element_size = from.element_size;
    params.width = from.extent[0];
    params.height = from.extent[1];
    params.dst_pitch = from.dst_stride[1];
    params.src_pitch = from.src_stride[1];
    params.dst_size = params.src_size = PC_SIZE_UNKNOWN;
    return params;
}

pc_memcpy3d_params as_3d(const pc_memcpynd_params &from) {
    auto params = pitched<pc_memcpy3d_params>(from);
    params.depth = from.extent[2];
    params.dst_height = from.dst_stride[2] / from.dst_stride[1];
    params.src_height = from.src_stride[2] / from.src_stride[1];
    return params;
}

} // namespace

Shape random_shape(Form form, Random &random) {
    constexpr uint64_t element_sizes[] = {1, 2, 3, 4, 8, 16, 20};
    // A back end may need a driver call for each element of a strided shape.
    const uint64_t max_elements = form == Form::strided ? 400 : shape_room;
    for (;;) {
        Shape shape{form, {}};
        pc_memcpynd_params &params = shape.params;
        params.struct_size = sizeof params;
        params.element_size = element_sizes[below(std::size(element_sizes), random)];
        params.rank = form == Form::two_d ? 2 : form == Form::three_d ? 3 : below(9, random);
        params.dst_size = params.src_size = PC_SIZE_UNKNOWN;
        uint64_t elements = 1;
        for (uint64_t axis = 0; axis < params.rank; ++axis)
            elements *= params.extent[axis] = 1 + below(params.rank > 3 ? 3 : 48 >> axis, random);
        if (elements > max_elements ||
            lay_out(shape, params.dst_stride, params.dst_offset, random) > shape_room ||
            lay_out(shape, params.src_stride, params.src_offset, random) > shape_room)
            continue;
        if (form == Form::strided && params.rank > 0 && below(4, random) == 0) {
            params.flags = PC_ALLOW_BROADCAST;
            params.src_stride[below(params.rank, random)] = 0;
        }
        return shape;
    }
}

Shape Shape::moved(uint64_t dst_offset, uint64_t src_offset) const {
    Shape result = *this;
    result.params.dst_offset += dst_offset;
    result.params.src_offset += src_offset;
    return result;
}

std::string Shape::text() const {
    std::string result = "elements of " + std::to_string(params.element_size) + " bytes";
    for (uint64_t axis = 0; axis < params.rank; ++axis)
        result += ", " + std::to_string(params.extent[axis]) + " at strides " +
                  std::to_string(params.src_stride[axis]) + " to " +
                  std::to_string(params.dst_stride[axis]);
    return result;
}

void Shape::copy(Buffer &dst, Buffer &src, const pc_options &options) const {
    unsigned char *to = dst.data() + params.dst_offset, *from = src.data() + params.src_offset;
    if (form == Form::two_d) {
        const auto plane = pitched<pc_memcpy2d_params>(params);
        EXPECT_OK(pc_memcpy2d, to, from, &plane, &options);
    } else if (form == Form::three_d) {
        const pc_memcpy3d_params volume = as_3d(params);
        EXPECT_OK(pc_memcpy3d, to, from, &volume, &options);
    } else {
        EXPECT_OK(pc_memcpynd, dst.data(), src.data(), &params, &options);
    }
    apply(dst.model.data(), src.model.data());
}

void Shape::add_to(pc_plan *plan, Buffer &dst, Buffer &src) const {
    EXPECT_OK(pc_plan_addnd, plan, dst.data(), src.data(), &params);
}

void Shape::apply(unsigned char *dst, const unsigned char *src) const {
    uint64_t elements = 1;
    for (uint64_t axis = 0; axis < params.rank; ++axis)
        elements *= params.extent[axis];
    for (uint64_t element = 0; element < elements; ++element) {
        uint64_t to = params.dst_offset, from = params.src_offset, rest = element;
        for (uint64_t axis = 0; axis < params.rank; rest /= params.extent[axis++]) {
            to += rest % params.extent[axis] * params.dst_stride[axis];
            from += rest % params.extent[axis] * params.src_stride[axis];
        }
        std::memcpy(dst + to, src + from, params.element_size);
    }
}

} // namespace conformance
