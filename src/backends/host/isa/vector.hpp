// Moves of a fixed size, in the widest registers of the instruction set being compiled.
#pragma once

#include "backends/host/row_block.hpp"

#include <cstdint>
#include <cstring>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace pitchcopy::host::PITCHCOPY_ISA {

#if defined(__AVX512F__)
constexpr size_t vector_bytes = 64;
#elif defined(__AVX2__)
constexpr size_t vector_bytes = 32;
#else
constexpr size_t vector_bytes = 16;
#endif

template <size_t bytes>
inline void move_bytes(char *dst, const char *src) {
    if constexpr (bytes <= 16) {
        std::memcpy(dst, src, bytes);
    } else if constexpr (bytes <= vector_bytes) {
        // Left to itself, the compiler would split these into moves of 16 bytes.
        typedef char Vector __attribute__((vector_size(bytes), aligned(1), may_alias));
        *reinterpret_cast<Vector *>(dst) = *reinterpret_cast<const Vector *>(src);
    } else {
        move_bytes<bytes / 2>(dst, src);
        move_bytes<bytes / 2>(dst + bytes / 2, src + bytes / 2);
    }
}

// `dst` is the start of a line.
inline void stream_line(char *dst, const char *src) {
    for (size_t at = 0; at < line_bytes; at += vector_bytes) {
#if defined(__AVX512F__)
        _mm512_stream_si512(reinterpret_cast<__m512i *>(dst + at), _mm512_loadu_si512(src + at));
#elif defined(__AVX2__)
        _mm256_stream_si256(reinterpret_cast<__m256i *>(dst + at),
                            _mm256_loadu_si256(reinterpret_cast<const __m256i *>(src + at)));
#elif defined(__x86_64__)
        _mm_stream_si128(reinterpret_cast<__m128i *>(dst + at),
                         _mm_loadu_si128(reinterpret_cast<const __m128i *>(src + at)));
#else
        move_bytes<vector_bytes>(dst + at, src + at);
#endif
    }
}

} // namespace pitchcopy::host::PITCHCOPY_ISA
