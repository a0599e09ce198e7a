#include "harness/catalog.hpp"

#include "shapes_csv.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <sstream>

namespace pitchcopy::bench {
namespace {

// Smaller extents, with the gaps between rows as they were.
Shape reduced(Shape shape) {
    const uint64_t cut = shape.width - std::min<uint64_t>(shape.width, 256 + shape.width % 16);
    shape.width -= cut;
    shape.src_pitch -= cut;
    shape.dst_pitch -= cut;
    shape.depth = std::min<uint64_t>(shape.depth, 3);
    shape.height = std::min<uint64_t>(shape.height, 10);
    shape.src_height = std::min(shape.src_height, shape.height + 2);
    shape.dst_height = std::min(shape.dst_height, shape.height + 2);
    return shape;
}

// Lays the pieces densely, one after another, in the destination.
std::vector<Shape> packed(std::vector<Shape> pieces) {
    uint64_t offset = 0;
    for (Shape &piece : pieces) {
        piece.dst_pitch = piece.width;
        piece.dst_height = piece.height;
        piece.dst_offset = offset;
        offset += piece.width * piece.height * piece.depth;
    }
    return pieces;
}

std::vector<Shape> reversed(std::vector<Shape> pieces) {
    for (Shape &piece : pieces) {
        std::swap(piece.src_pitch, piece.dst_pitch);
        std::swap(piece.src_height, piece.dst_height);
        std::swap(piece.src_offset, piece.dst_offset);
    }
    return pieces;
}

// The faces, edges and corners of a grid of doubles: its ghost cells at `inset` 0, and the cells
// just within them at 1.
std::vector<Shape> halo(uint64_t cells, uint64_t inset) {
    const uint64_t side = cells + 2, pitch = side * sizeof(double);
    const uint64_t origin[3] = {inset, 1, side - 1 - inset}, extent[3] = {1, cells, 1};
    std::vector<Shape> pieces;
    for (int i = 0; i < 27; ++i) {
        const int x = i % 3, y = i / 3 % 3, z = i / 9;
        if (x == 1 && y == 1 && z == 1)
            continue;
        const uint64_t offset = (origin[z] * side + origin[y]) * pitch + origin[x] * sizeof(double);
        pieces.push_back(
            {extent[x] * sizeof(double), extent[y], extent[z], pitch, side, 0, 0, offset, 0});
    }
    return packed(pieces);
}

std::vector<Shape> blocks(uint64_t width, uint64_t height, uint64_t pitch,
                          const std::vector<uint64_t> &offsets) {
    std::vector<Shape> pieces;
    pieces.reserve(offsets.size());
    for (const uint64_t offset : offsets)
        pieces.push_back({width, height, 1, pitch, height, 0, 0, offset, 0});
    return packed(pieces);
}

// `count` different numbers below `slots`, the same on every platform.
std::vector<uint64_t> scattered(uint64_t count, uint64_t slots) {
    std::mt19937_64 random(slots);
    std::vector<uint64_t> numbers(slots);
    std::iota(numbers.begin(), numbers.end(), uint64_t{0});
    for (uint64_t i = 0; i < count; ++i)
        std::swap(numbers[i], numbers[i + random() % (slots - i)]);
    numbers.resize(count);
    return numbers;
}

std::vector<Shape> crops(uint64_t count, uint64_t side, uint64_t columns, uint64_t rows) {
    constexpr uint64_t pixel = 3;
    std::mt19937_64 random(count);
    std::vector<uint64_t> offsets(count);
    for (uint64_t &offset : offsets) {
        const uint64_t y = random() % (rows - side + 1);
        offset = (y * columns + random() % (columns - side + 1)) * pixel;
    }
    return blocks(side * pixel, side, columns * pixel, offsets);
}

std::vector<Shape> kv_pages(uint64_t count, uint64_t block_bytes) {
    const uint64_t slots = 8 * count;
    std::vector<uint64_t> offsets = scattered(count, slots);
    for (uint64_t &offset : offsets)
        offset *= block_bytes;
    return blocks(block_bytes, 2, slots * block_bytes, offsets);
}

std::vector<Shape> tiles(uint64_t count, uint64_t pitch) {
    constexpr uint64_t width = 128, height = 32;
    const uint64_t across = pitch / width;
    std::vector<uint64_t> offsets = scattered(count, 16 * count);
    for (uint64_t &offset : offsets)
        offset = offset / across * height * pitch + offset % across * width;
    return blocks(width, height, pitch, offsets);
}

} // namespace

std::vector<Workload> named_shapes(Scale scale) {
    std::vector<Workload> workloads;
    std::istringstream lines(shapes_csv);
    std::string line;
    std::getline(lines, line);
    while (std::getline(lines, line)) {
        std::replace(line.begin(), line.end(), ',', ' ');
        std::string name;
        Shape shape = {};
        std::istringstream(line) >> name >> shape.width >> shape.height >> shape.depth >>
            shape.src_pitch >> shape.src_height >> shape.dst_pitch >> shape.dst_height >>
            shape.src_offset >> shape.dst_offset;
        workloads.push_back(workload_of(name, {scale == Scale::full ? shape : reduced(shape)}));
    }
    return workloads;
}

std::vector<Workload> named_views(Scale scale) {
    const bool full = scale == Scale::full;
    const int64_t n = full ? 8192 : 48, w = full ? 3840 : 80, h = full ? 2160 : 18;
    const auto axis = [](int64_t extent, int64_t src_stride, int64_t dst_stride) {
        return Axis{static_cast<uint64_t>(extent), src_stride, dst_stride};
    };
    const auto view = [](const char *name, uint64_t element_size, std::vector<Axis> axes,
                         int64_t src_offset = 0) {
        return workload_of(
            name, {View{element_size, std::move(axes), static_cast<uint64_t>(src_offset)}});
    };
    return {
        view("transpose_f32", 4, {axis(n, 4 * n, 4), axis(n, 4, 4 * n)}),
        view("transpose_u8", 1, {axis(n, n, 1), axis(n, 1, n)}),
        view("hwc_to_chw", 1, {axis(w, 3, 1), axis(h, 3 * w, w), axis(3, 1, w * h)}),
        view("chw_to_hwc", 1, {axis(3, w * h, 1), axis(w, 1, 3), axis(h, w, 3 * w)}),
        view("vertical_flip", 4, {axis(w, 4, 4), axis(h, -4 * w, 4 * w)}, 4 * w * (h - 1)),
        view("horizontal_flip", 4, {axis(w, -4, 4), axis(h, 4 * w, 4 * w)}, 4 * (w - 1)),
        view("every_second", 4, {axis(n / 2, 8, 4), axis(n / 2, 8 * n, 2 * n)}),
    };
}

std::vector<Workload> named_batches(Scale scale) {
    const bool full = scale == Scale::full;
    const uint64_t cells = full ? 256 : 6;
    return {
        workload_of("halo26", halo(cells, 1)),
        workload_of("halo26_unpack", reversed(halo(cells, 0))),
        workload_of("crops", full ? crops(256, 224, 3840, 2160) : crops(8, 14, 80, 45)),
        workload_of("kv_pages", full ? kv_pages(2048, 32 * KiB) : kv_pages(16, 256)),
        workload_of("tiles", full ? tiles(4096, 16384) : tiles(8, 1024)),
    };
}

} // namespace pitchcopy::bench
