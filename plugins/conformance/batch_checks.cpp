// Lists, indexed copies, many axes, overlap and deferred copies. Where a back end may lack a
// feature, it must either copy right or give PC_ERR_NOT_SUPPORTED and write nothing.
#include <algorithm>
#include <cstring>

#include "shape.hpp"

namespace conformance {
namespace {

// Makes a call that needs an optional feature. If that is refused, `dst` must be as it was.
void call_or_skip(Buffer &dst, const char *what, const std::function<pc_status(pc_error *)> &call) {
    pc_error error{};
    const pc_status status = call(&error);
    if (status == PC_ERR_NOT_SUPPORTED)
        dst.verify(std::string("after a refusal of ") + what);
    skip_if_unsupported(status, error);
    expect_status(status, PC_OK, error, what);
}

struct Sides {
    Sides(Target where, Kind to, Kind from, size_t size)
        : target(where), random(size), dst(where, to, size, random),
          src(where, from, size, random) {}

    Target target;
    Random random;
    Buffer dst, src;
    pc_options options = target.options();
};

void flat_list(Sides sides) {
    // The first two adjoin, and the next two have one size.
    const size_t to[] = {0, 100, 700, 300, 900, 1000}, from[] = {50, 150, 1, 1, 0, 999};
    const size_t sizes[] = {100, 33, 64, 64, 0, 1};
    std::vector<void *> dsts;
    std::vector<const void *> srcs;
    for (size_t i = 0; i < std::size(sizes); ++i) {
        dsts.push_back(sides.dst.data() + to[i]);
        srcs.push_back(sides.src.data() + from[i]);
        std::memcpy(&sides.dst.model[to[i]], &sides.src.model[from[i]], sizes[i]);
    }
    EXPECT_OK(pc_memcpy_batch, dsts.data(), srcs.data(), sizes, dsts.size(), 0U, &sides.options);
    sides.dst.verify("a flat list");
}

void strided_list(Sides sides) {
    std::vector<pc_memcpynd_params> params;
    for (size_t at = 0; at < sides.dst.model.size(); at += shape_room) {
        const Shape shape = random_shape(Form::strided, sides.random).moved(at, 0);
        shape.apply(sides.dst.model.data(), sides.src.model.data());
        params.push_back(shape.params);
    }
    const std::vector<void *> dsts(params.size(), sides.dst.data());
    const std::vector<const void *> srcs(params.size(), sides.src.data());
    EXPECT_OK(pc_memcpy_batchnd, dsts.data(), srcs.data(), params.data(), params.size(), 0U,
              &sides.options);
    sides.dst.verify("a strided list");
}

// Reverses the order of ten axes of extent 2, of which none merge.
void many_axes(Sides sides) {
    constexpr size_t rank = 10;
    uint64_t extent[rank];
    int64_t src_stride[rank], dst_stride[rank];
    for (size_t axis = 0; axis < rank; ++axis) {
        extent[axis] = 2;
        src_stride[axis] = dst_stride[rank - 1 - axis] = int64_t{1} << axis;
    }
    const pc_strided_params params{sizeof params, 0, 1, rank,      extent,    src_stride,
                                   dst_stride,    0, 0, 1 << rank, 1 << rank, PC_MEMORY_AUTO,
                                   PC_MEMORY_AUTO};
    EXPECT_OK(pc_memcpy_strided, sides.dst.data(), sides.src.data(), &params, &sides.options);
    for (size_t from = 0; from < size_t{1} << rank; ++from) {
        int64_t to = 0;
        for (size_t axis = 0; axis < rank; ++axis)
            to += (from >> axis & 1) != 0 ? dst_stride[axis] : 0;
        sides.dst.model[static_cast<size_t>(to)] = sides.src.model[from];
    }
    sides.dst.verify("ten axes in reverse");
}

constexpr size_t indexed_layers = 2, indexed_blocks = 3;
constexpr size_t indexed_bytes = indexed_layers * indexed_blocks * shape_room;

void upload(Target target, Buffer &buffer, const void *bytes) {
    const pc_memcpy2d_params params = flat(buffer.model.size());
    const pc_options options = target.options();
    std::memcpy(buffer.model.data(), bytes, buffer.model.size());
    EXPECT_OK(pc_memcpy2d, buffer.data(), bytes, &params, &options);
}

// The layers are interleaved. Pair 1 is padding; pair 3, on the device alone, is out of range.
void indexed(Sides sides, Kind values) {
    constexpr int64_t stride = indexed_layers * shape_room;
    const int32_t to[] = {2, -1, 0, INT32_MAX};
    const int64_t from[] = {1, 0, 1, 0};
    const bool on_device = values == Kind::device;
    Buffer to_values(sides.target, values, sizeof to, sides.random);
    Buffer from_values(sides.target, values, sizeof from, sides.random);
    Buffer counter(sides.target, Kind::device, sizeof(uint64_t), sides.random);
    uint64_t rejected = 40;
    upload(sides.target, to_values, to);
    upload(sides.target, from_values, from);
    upload(sides.target, counter, &rejected);

    pc_indexed_params indices{};
    indices.struct_size = sizeof indices;
    indices.flags = PC_INDEX_SKIP_NEGATIVE;
    indices.dst = {to_values.data(), sizeof to[0], PC_MEMORY_AUTO, stride, indexed_blocks};
    indices.src = {from_values.data(), sizeof from[0], PC_MEMORY_AUTO, stride, indexed_blocks};
    indices.count = on_device ? 4 : 3;
    indices.rejected = reinterpret_cast<uint64_t *>(counter.data());
    Shape block = random_shape(Form::strided, sides.random);
    block.params.dst_size = block.params.src_size = indexed_bytes - shape_room;
    void *const dsts[] = {sides.dst.data(), sides.dst.data() + shape_room};
    const void *const srcs[] = {sides.src.data(), sides.src.data() + shape_room};
    const auto copy = [&](pc_error *error) {
        return pc_memcpy_indexed(dsts, srcs, indexed_layers, &block.params, &indices,
                                 &sides.options, error);
    };
    if (on_device)
        call_or_skip(sides.dst, "device indices", copy);
    else
        expect_ok("pc_memcpy_indexed", copy);

    for (size_t layer = 0; layer < indexed_layers; ++layer) {
        for (const size_t pair : {0, 2})
            block.apply(
                &sides.dst.model[layer * shape_room + static_cast<size_t>(to[pair] * stride)],
                &sides.src.model[layer * shape_room + static_cast<size_t>(from[pair] * stride)]);
    }
    sides.dst.verify(block.text());
    rejected += on_device ? 1 : 0;
    std::memcpy(counter.model.data(), &rejected, sizeof rejected);
    counter.verify("the count of rejected pairs");
}

void deferred(Sides sides) {
    const Stream stream(sides.target);
    const Shape shape = random_shape(Form::three_d, sides.random);
    shape.copy(sides.dst, sides.src, stream.options(PC_FLAG_ASYNC | PC_FLAG_DEFERRED));
    stream.synchronize();
    sides.dst.verify(shape.text());
}

void overlapping(Target target, Kind kind) {
    constexpr size_t size = 100000, shift = 37;
    Random random(size);
    Buffer buffer(target, kind, size + shift, random);
    pc_memcpy2d_params params = flat(size);
    params.flags = PC_ALLOW_OVERLAP;
    const pc_options options = target.options();
    for (const size_t to : {shift, size_t{0}}) {
        call_or_skip(buffer, "PC_ALLOW_OVERLAP", [&](pc_error *error) {
            return pc_memcpy2d(buffer.data() + to, buffer.data() + shift - to, &params, &options,
                               error);
        });
        std::memmove(&buffer.model[to], &buffer.model[shift - to], size);
        buffer.verify("a shift within one buffer");
    }
}

} // namespace

void check_batches(Report &report, Target target) {
    constexpr Kind every_kind[] = {Kind::pageable, Kind::pinned, Kind::device};
    for (const Kind from : every_kind) {
        for (const Kind to : every_kind) {
            const std::string name = std::string(name_of(from)) + " to " + name_of(to);
            const auto sides = [&](size_t size) { return Sides(target, to, from, size); };
            report.check(name + ": flat list", [&] { flat_list(sides(1001)); });
            report.check(name + ": strided list", [&] { strided_list(sides(4 * shape_room)); });
            report.check(name + ": many axes", [&] { many_axes(sides(1024)); });
            report.check(name + ": host indices",
                         [&] { indexed(sides(indexed_bytes), Kind::pageable); });
            report.check(name + ": device indices",
                         [&] { indexed(sides(indexed_bytes), Kind::device); });
            report.check(name + ": deferred", [&] { deferred(sides(shape_room)); });
        }
        report.check(std::string("overlap in ") + name_of(from) + " memory",
                     [&] { overlapping(target, from); });
    }
}

} // namespace conformance
