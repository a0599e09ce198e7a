// Planes to interleaved pixels and back, as loops that the compiler turns into shuffles.
#pragma once

#include "backends/host/isa/vector.hpp"

namespace pitchcopy::host::PITCHCOPY_ISA {

template <size_t bytes, size_t channels>
[[gnu::noinline]] void to_pixels(char *__restrict pixels, const char *__restrict first,
                                 ptrdiff_t plane, size_t count) {
    for (size_t pixel = 0; pixel < count; ++pixel)
        for (size_t channel = 0; channel < channels; ++channel)
            std::memcpy(pixels + (pixel * channels + channel) * bytes,
                        first + steps(channel, plane) + pixel * bytes, bytes);
}

// A pointer for each plane tells the compiler that they do not overlap. Spare ones are null.
template <size_t bytes, size_t channels>
[[gnu::noinline]] void to_planes(char *__restrict first, char *__restrict second,
                                 char *__restrict third, char *__restrict fourth,
                                 const char *__restrict pixels, size_t count) {
    for (size_t at = 0; at < count; ++at) {
        const char *pixel = pixels + at * channels * bytes;
        std::memcpy(first + at * bytes, pixel, bytes);
        std::memcpy(second + at * bytes, pixel + bytes, bytes);
        if constexpr (channels > 2)
            std::memcpy(third + at * bytes, pixel + 2 * bytes, bytes);
        if constexpr (channels > 3)
            std::memcpy(fourth + at * bytes, pixel + 3 * bytes, bytes);
    }
}

template <size_t bytes, size_t channels>
inline bool interleave_channels(const RowBlock &block) {
    const Axis &inner = block.inner, &outer = block.outer;
    if (inner.count == channels && adjacent(outer.dst, channels * bytes)) {
        to_pixels<bytes, channels>(block.dst, block.src, inner.src, outer.count);
        return true;
    }
    if (outer.count == channels && adjacent(inner.src, channels * bytes)) {
        const auto plane = [&](size_t channel) {
            return channel < channels ? block.dst + steps(channel, outer.dst) : nullptr;
        };
        to_planes<bytes, channels>(plane(0), plane(1), plane(2), plane(3), block.src, inner.count);
        return true;
    }
    return false;
}

template <size_t bytes>
inline bool interleave_elements(const RowBlock &block) {
    return block.width == bytes &&
           (interleave_channels<bytes, 2>(block) || interleave_channels<bytes, 3>(block) ||
            interleave_channels<bytes, 4>(block));
}

inline bool interleave_block(const RowBlock &block) {
    return adjacent(block.inner.dst, block.width) && adjacent(block.outer.src, block.width) &&
           (interleave_elements<1>(block) || interleave_elements<2>(block) ||
            interleave_elements<4>(block));
}

} // namespace pitchcopy::host::PITCHCOPY_ISA
