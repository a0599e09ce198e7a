// What a benchmark copies, apart from the memory that it is copied between.
#pragma once

#include <pitchcopy.h>

#include <string>
#include <vector>

namespace pitchcopy::bench {

inline constexpr uint64_t KiB = 1024, MiB = 1024 * KiB, GiB = 1024 * MiB;

// A pitched copy, in bytes, in the column order of shapes.csv.
struct Shape {
    uint64_t width, height, depth;
    uint64_t src_pitch, src_height;
    uint64_t dst_pitch, dst_height;
    uint64_t src_offset, dst_offset;
};

struct Axis {
    uint64_t extent;
    int64_t src_stride, dst_stride;

    bool operator==(const Axis &) const = default;
};

// A strided copy. The first axis is the plain loop's innermost.
struct View {
    uint64_t element_size;
    std::vector<Axis> axes;
    uint64_t src_offset = 0, dst_offset = 0;

    uint64_t elements() const;
};

struct Workload {
    std::string name;
    std::vector<View> views;   // one for each copy
    std::vector<Shape> shapes; // the same copies, if the driver has a form for them
    uint64_t bytes = 0;
    uint64_t src_span = 0, dst_span = 0; // the size that each buffer needs
};

Workload workload_of(std::string name, std::vector<View> views);
Workload workload_of(std::string name, std::vector<Shape> shapes);

// `rows` adjacent rows.
Shape dense_shape(uint64_t width, uint64_t rows);

} // namespace pitchcopy::bench
