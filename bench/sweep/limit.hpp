// The least time that the hardware allows a copy.
#pragma once

#include "harness/rig.hpp"

namespace pitchcopy::bench {

inline constexpr uint64_t sector_bytes = 32;

// The sectors that one side of a view touches, in a buffer that starts at a sector. The side's
// axes must nest: each stride is at least the span of all smaller ones.
uint64_t sectors_touched(const View &view, uint64_t offset, int64_t Axis::*stride);

// Measured on dense copies, by the driver or by pitchcopy, whichever is faster.
class Limits {
public:
    Limits(Rig &rig, const Workload &large_dense, const std::vector<Direction> &directions,
           bool paced);

    // The launch floor, plus the longest of: each memory's sectors over its bandwidth, and the
    // bytes copied over the link's.
    double limit_us(const View &view, Direction direction) const;
    std::string description() const;

private:
    struct Speed {
        double floor_us, bytes_per_us;
    };
    std::map<std::string, Speed> speeds_;
};

} // namespace pitchcopy::bench
