// The unsigned type of each width that a thread can move at once.
#pragma once

#include <cstdint>

namespace pitchcopy::kernels {

struct alignas(16) Quad {
    uint32_t part[4];
};

// clang-format off
template <uint32_t Bytes> struct WordOf;
template <> struct WordOf<1> { using Type = uint8_t; };
template <> struct WordOf<2> { using Type = uint16_t; };
template <> struct WordOf<4> { using Type = uint32_t; };
template <> struct WordOf<8> { using Type = unsigned long long; };
template <> struct WordOf<16> { using Type = Quad; };
// clang-format on

template <uint32_t Bytes>
using Word = typename WordOf<Bytes>::Type;

} // namespace pitchcopy::kernels
