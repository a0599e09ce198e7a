// Transposing a small matrix in vector registers, in the compiler's portable vector types.
#pragma once

#include "backends/host/isa/vector.hpp"

#include <utility>

namespace pitchcopy::host::PITCHCOPY_ISA {

// x86 shuffles are quick only within each 16 bytes of a register.
constexpr size_t lane_bytes = 16;

// Within each lane, the elements of the low or the high halves of two vectors, by turns.
template <size_t half, class Vector, size_t... index>
[[gnu::always_inline]] inline Vector zip(Vector one, Vector other, std::index_sequence<index...>) {
    constexpr size_t count = sizeof...(index), lane = count * lane_bytes / sizeof(Vector);
#define PITCHCOPY_ZIPPED                                                                           \
    (index / lane * lane + (half * lane + index % lane) / 2 + index % 2 * count)...
#ifdef __clang__
    return __builtin_shufflevector(one, other, PITCHCOPY_ZIPPED);
#else
    return __builtin_shuffle(one, other, Vector{PITCHCOPY_ZIPPED});
#endif
#undef PITCHCOPY_ZIPPED
}

template <class Element, size_t bytes>
struct VectorOf {
    typedef Element Type __attribute__((vector_size(bytes)));
};

// Fewer bytes than a lane's go to its low end.
template <class Vector, size_t bytes>
[[gnu::always_inline]] inline Vector load_vector(const char *src) {
    if constexpr (bytes < lane_bytes) {
        std::conditional_t<bytes == 8, uint64_t, uint32_t> low;
        std::memcpy(&low, src, bytes);
        return reinterpret_cast<Vector>(typename VectorOf<decltype(low), lane_bytes>::Type{low});
    } else {
        typedef char Bytes __attribute__((vector_size(bytes), aligned(1), may_alias));
        return reinterpret_cast<Vector>(*reinterpret_cast<const Bytes *>(src));
    }
}

template <size_t bytes, size_t at, class Vector>
[[gnu::always_inline]] inline void store_part(char *dst, const Vector &vector) {
    std::memcpy(dst, reinterpret_cast<const char *>(&vector) + at, bytes);
}

// Transposes as many rows as `row` counts, of as many elements as `column` counts. Row r is read at
// src + rows[r], and column c is written at dst + columns[c].
template <class Element, class Columns, class Rows, size_t... row, size_t... column>
[[gnu::always_inline]] inline void transpose_vectors(char *dst, Columns columns, const char *src,
                                                     Rows rows, std::index_sequence<row...>,
                                                     std::index_sequence<column...>) {
    constexpr size_t height = sizeof...(row), row_bytes = sizeof...(column) * sizeof(Element);
    constexpr size_t bytes = row_bytes < lane_bytes ? lane_bytes : row_bytes;
    using Vector = typename VectorOf<Element, bytes>::Type;
    constexpr std::make_index_sequence<bytes / sizeof(Element)> elements;

    // Zipping the first half of the rows with the second, log2(height) times, interleaves them all.
    Vector vectors[]{load_vector<Vector, row_bytes>(src + rows[row])...};
#pragma GCC unroll 4
    for (size_t done = 1; done < height; done *= 2) {
        const Vector zipped[]{
            zip<row % 2>(vectors[row / 2], vectors[(row + height) / 2], elements)...};
        ((vectors[row] = zipped[row]), ...);
    }
    // Each lane's columns now lie in that lane of the first vector, then of the second, and so on.
    constexpr size_t per_lane = lane_bytes / sizeof(Element), per_vector = per_lane / height;
    constexpr size_t column_bytes = height * sizeof(Element);
    (store_part<column_bytes, column / per_lane * lane_bytes + column % per_vector * column_bytes>(
         dst + columns[column], vectors[column % per_lane / per_vector]),
     ...);
}

// Stands in for a table of offsets that are evenly spaced.
struct EvenOffsets {
    ptrdiff_t stride;
    ptrdiff_t operator[](size_t index) const { return steps(index, stride); }
};

// Covers a block with squares of one lane to a side. The last along each axis steps back over its
// neighbour, so that there is no remainder.
template <class Element>
inline bool transpose_squares_of(const RowBlock block) {
    constexpr size_t side = lane_bytes / sizeof(Element);
    if (block.width != sizeof(Element) || block.inner.count < side || block.outer.count < side)
        return false;
    for (size_t inner = 0; inner < block.inner.count; inner += side) {
        for (size_t outer = 0; outer < block.outer.count; outer += side) {
            const RowBlock square = part_of(block, least(inner, block.inner.count - side), side,
                                            least(outer, block.outer.count - side), side);
            transpose_vectors<Element>(
                square.dst, EvenOffsets{block.outer.dst}, square.src, EvenOffsets{block.inner.src},
                std::make_index_sequence<side>(), std::make_index_sequence<side>());
        }
    }
    return true;
}

inline bool transpose_squares(const RowBlock &block) {
    return adjacent(block.inner.dst, block.width) && adjacent(block.outer.src, block.width) &&
           (transpose_squares_of<uint8_t>(block) || transpose_squares_of<uint16_t>(block) ||
            transpose_squares_of<uint32_t>(block) || transpose_squares_of<uint64_t>(block));
}

} // namespace pitchcopy::host::PITCHCOPY_ISA
