#include "sweep/random_shape.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <stdexcept>

namespace pitchcopy::bench {
namespace {

constexpr uint64_t largest_alignment = 512;

// The standard distributions differ between libraries; the engine does not.
class Dice {
public:
    Dice(uint64_t seed, uint64_t index) {
        std::seed_seq words{seed, seed >> 32, index};
        engine_.seed(words);
    }

    uint64_t below(uint64_t limit) { return engine_() % limit; }

    uint64_t log_uniform(uint64_t least, uint64_t most) {
        const double fraction = std::ldexp(static_cast<double>(engine_() >> 11), -53);
        const auto low = static_cast<double>(least), high = static_cast<double>(most + 1);
        return std::clamp(static_cast<uint64_t>(low * std::pow(high / low, fraction)), least, most);
    }

private:
    std::mt19937_64 engine_;
};

// The room around one side's rows. The gap counts units of the shape's alignment.
struct Padding {
    uint64_t gap = 0, spare_rows = 0, offset = 0;
};

Padding random_padding(Dice &dice, uint64_t alignment) {
    const uint64_t gap = dice.below(2) ? dice.log_uniform(1, 64) : dice.log_uniform(64, 16 * KiB);
    return {(gap + alignment - 1) / alignment, dice.below(4) ? dice.log_uniform(1, 64) : 0,
            dice.below(2) * dice.below(largest_alignment / alignment) * alignment};
}

// Returns false if there was nothing left to give up.
bool tighten(Padding &padding) {
    if (padding.gap <= 1 && padding.spare_rows == 0)
        return false;
    padding.gap = (padding.gap + 1) / 2;
    padding.spare_rows /= 2;
    return true;
}

} // namespace

void check_ranges(const ShapeRanges &ranges) {
    if (ranges.min_row < 1 || ranges.min_row > ranges.max_row)
        throw std::runtime_error("--min-row must be from 1 to --max-row");
    if (ranges.min_bytes < 1 || ranges.min_bytes > ranges.max_bytes)
        throw std::runtime_error("--min-bytes must be from 1 to --max-bytes");
    if (ranges.min_row > ranges.max_bytes)
        throw std::runtime_error("--min-row must be at most --max-bytes");
    if (ranges.max_bytes > ranges.max_span || ranges.max_span > 64 * GiB)
        throw std::runtime_error("--max-span must be from --max-bytes to 64 GiB");
}

Shape random_shape(uint64_t seed, uint64_t index, const ShapeRanges &ranges) {
    Dice dice(seed, index);
    uint64_t width = dice.log_uniform(ranges.min_row, std::min(ranges.max_row, ranges.max_bytes));
    uint64_t alignment = std::bit_floor(dice.log_uniform(1, std::min(width, largest_alignment)));
    while (width - width % alignment < ranges.min_row)
        alignment /= 2;
    width -= width % alignment;

    const uint64_t rows =
        dice.log_uniform(std::max(ranges.min_bytes, width), ranges.max_bytes) / width;
    uint64_t depth = rows >= 4 && dice.below(5) < 2 ? dice.log_uniform(2, rows / 2) : 1;
    uint64_t height = rows / depth;

    enum Layout { pack, unpack, both_pitched, layouts };
    const uint64_t layout = dice.below(layouts);
    Padding src = layout == unpack ? Padding{} : random_padding(dice, alignment);
    Padding dst = layout == pack ? Padding{} : random_padding(dice, alignment);
    if (depth == 1)
        src.spare_rows = dst.spare_rows = 0;

    const auto pitch = [&](const Padding &side) { return width + side.gap * alignment; };
    const auto fits = [&](const Padding &side) {
        return (height + side.spare_rows) * depth <= ranges.max_span / pitch(side);
    };
    for (Padding *side : {&src, &dst}) {
        while (!fits(*side) && height * depth > 1) {
            if (!tighten(*side))
                (depth > height ? depth : height) /= 2;
        }
    }
    return {width,
            height,
            depth,
            pitch(src),
            height + src.spare_rows,
            pitch(dst),
            height + dst.spare_rows,
            src.offset,
            dst.offset};
}

} // namespace pitchcopy::bench
