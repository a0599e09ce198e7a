// A copy as the command line describes it. Regions are plain values, which any thread may use.
#pragma once

#include "harness/arguments.hpp"
#include "harness/workload.hpp"

#include <optional>

namespace pitchcopy::tool {

// A pitch or slice height that is left out is the least that holds the region.
struct RegionSide {
    std::optional<uint64_t> pitch, height;
    uint64_t x = 0, y = 0, z = 0;
    uint64_t size = PC_SIZE_UNKNOWN;
};

struct Region {
    uint64_t element_size = 1, width = 0, height = 1;
    std::optional<uint64_t> depth;
    RegionSide src, dst;

    bool is_3d() const { return depth || src.height || dst.height || src.z || dst.z; }
};

// Adds the options that describe a copy, and parses them all. Returns nothing without --width.
std::optional<Region> parse_with_region(bench::Arguments &arguments);

pc_memcpy2d_params params_2d(const Region &region);
pc_memcpy3d_params params_3d(const Region &region);

// Throws the library's refusal. The layout is filled either way.
void check(const Region &region, pc_layout &layout);
// Checks it first.
bench::Shape shape_of(const Region &region);

} // namespace pitchcopy::tool
