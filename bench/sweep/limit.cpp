#include "sweep/limit.hpp"

#include "harness/contenders.hpp"
#include "harness/text.hpp"

#include <cstdlib>

namespace pitchcopy::bench {
namespace {

double best_dense_us(Rig &rig, const Workload &dense, Direction direction, bool paced) {
    rig.load(dense);
    std::optional<double> best;
    const std::vector<Result> results =
        measure(rig, direction, {dense_contender(), {"pitchcopy", single_copy}}, {15, {}, paced});
    for (const Result &result : results)
        if (result.time())
            best = std::min(best.value_or(result.median_us), result.median_us);
    if (!best)
        throw std::runtime_error("a dense copy failed: " + results.front().problem);
    return *best;
}

} // namespace

uint64_t sectors_touched(const View &view, uint64_t offset, int64_t Axis::*stride) {
    std::vector<Axis> axes = view.axes;
    std::sort(axes.begin(), axes.end(), [&](const Axis &a, const Axis &b) {
        return std::abs(a.*stride) < std::abs(b.*stride);
    });

    // sectors[r] is for the block so far when it starts r bytes into a sector. Along an axis, the
    // blocks' starts repeat after at most 32 steps, so no axis needs more than that many.
    using Table = std::array<uint64_t, sector_bytes>;
    Table sectors;
    uint64_t length = view.element_size;
    for (uint64_t r = 0; r < sector_bytes; ++r)
        sectors[r] = (r + length - 1) / sector_bytes + 1;
    for (const Axis &axis : axes) {
        const auto step = static_cast<uint64_t>(std::abs(axis.*stride));
        const auto repeats = [](uint64_t count, uint64_t i) {
            return (count - i + sector_bytes - 1) / sector_bytes;
        };
        Table outer = {};
        for (uint64_t r = 0; r < sector_bytes; ++r) {
            for (uint64_t i = 0; i < std::min(axis.extent, sector_bytes); ++i) {
                const uint64_t start = r + i * step;
                outer[r] += sectors[start % sector_bytes] * repeats(axis.extent, i);
                if ((start + length - 1) / sector_bytes == (start + step) / sector_bytes)
                    outer[r] -= repeats(axis.extent - 1, i);
            }
        }
        sectors = outer;
        length += (axis.extent - 1) * step;
        if (axis.*stride < 0)
            offset -= (axis.extent - 1) * step;
    }
    return sectors[offset % sector_bytes];
}

Limits::Limits(Rig &rig, const Workload &large_dense, const std::vector<Direction> &directions,
               bool paced) {
    const Workload tiny = workload_of("tiny", {dense_shape(sector_bytes, 1)});
    const auto learn = [&](Direction direction) {
        if (speeds_.contains(direction.name))
            return;
        const double floor_us = best_dense_us(rig, tiny, direction, paced);
        const double large_us = best_dense_us(rig, large_dense, direction, paced);
        // The mock's two times can come in either order.
        const double moving_us = std::max(large_us - floor_us, large_us / 2);
        speeds_[direction.name] = {floor_us, static_cast<double>(large_dense.bytes) / moving_us};
    };
    for (const Direction &direction : directions) {
        learn(fastest_form(direction));
        for (const Memory memory : {direction.src, direction.dst})
            learn(memory == Memory::device ? d2d : h2h);
    }
}

double Limits::limit_us(const View &view, Direction direction) const {
    const auto memory_us = [&](Memory memory, uint64_t sectors) {
        // A dense copy within one memory moves each byte twice.
        const Speed &speed = speeds_.at(memory == Memory::device ? d2d.name : h2h.name);
        return static_cast<double>(sectors * sector_bytes) / (2 * speed.bytes_per_us);
    };
    const double read_us =
        memory_us(direction.src, sectors_touched(view, view.src_offset, &Axis::src_stride));
    const double write_us =
        memory_us(direction.dst, sectors_touched(view, view.dst_offset, &Axis::dst_stride));
    const Speed &speed = speeds_.at(fastest_form(direction).name);
    if (direction.src == direction.dst)
        return speed.floor_us + read_us + write_us;
    const auto bytes = static_cast<double>(view.elements() * view.element_size);
    return speed.floor_us + std::max({read_us, write_us, bytes / speed.bytes_per_us});
}

std::string Limits::description() const {
    std::string text = "floor and dense rate:";
    for (const auto &[name, speed] : speeds_)
        text += formatted("  %s %.1f us %.1f GB/s", name.c_str(), speed.floor_us,
                          speed.bytes_per_us / 1000);
    return text;
}

} // namespace pitchcopy::bench
