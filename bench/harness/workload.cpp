#include "harness/workload.hpp"

#include <algorithm>

namespace pitchcopy::bench {
namespace {

uint64_t span(const View &view, uint64_t offset, int64_t Axis::*stride) {
    uint64_t end = offset + view.element_size;
    for (const Axis &axis : view.axes)
        end += (axis.extent - 1) * static_cast<uint64_t>(std::max<int64_t>(axis.*stride, 0));
    return end;
}

View view_of(const Shape &shape) {
    const auto axis = [](uint64_t extent, uint64_t src_stride, uint64_t dst_stride) {
        return Axis{extent, static_cast<int64_t>(src_stride), static_cast<int64_t>(dst_stride)};
    };
    return {
        shape.width,
        {axis(shape.height, shape.src_pitch, shape.dst_pitch),
         axis(shape.depth, shape.src_pitch * shape.src_height, shape.dst_pitch * shape.dst_height)},
        shape.src_offset,
        shape.dst_offset};
}

} // namespace

uint64_t View::elements() const {
    uint64_t count = 1;
    for (const Axis &axis : axes)
        count *= axis.extent;
    return count;
}

Workload workload_of(std::string name, std::vector<View> views) {
    Workload workload{std::move(name), std::move(views), {}};
    for (const View &view : workload.views) {
        workload.bytes += view.elements() * view.element_size;
        workload.src_span =
            std::max(workload.src_span, span(view, view.src_offset, &Axis::src_stride));
        workload.dst_span =
            std::max(workload.dst_span, span(view, view.dst_offset, &Axis::dst_stride));
    }
    return workload;
}

Workload workload_of(std::string name, std::vector<Shape> shapes) {
    std::vector<View> views(shapes.size());
    std::transform(shapes.begin(), shapes.end(), views.begin(), view_of);
    Workload workload = workload_of(std::move(name), std::move(views));
    workload.shapes = std::move(shapes);
    return workload;
}

Shape dense_shape(uint64_t width, uint64_t rows) {
    return {width, rows, 1, width, rows, width, rows, 0, 0};
}

} // namespace pitchcopy::bench
