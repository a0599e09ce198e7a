// Several narrow rows at a time, by one shuffle of bytes.
#pragma once

#include "backends/host/isa/each_row.hpp"
#include "backends/host/isa/vector.hpp"

namespace pitchcopy::host::PITCHCOPY_ISA {

#ifdef __AVX2__

// The rows that one vector holds on both sides, and where their bytes lie in it. A source that runs
// backwards has its first row at the vector's end.
struct Shuffle {
    size_t rows;
    ptrdiff_t first_row;
    alignas(64) char source_of[64];
};

inline size_t rows_in_vector(const RowBlock &block, size_t bytes) {
    const size_t stride = most(distance(block.inner.src), distance(block.inner.dst));
    if (stride == 0 || 2 * stride + block.width > bytes ||
        block.inner.count * block.outer.count < threshold::shuffled_rows)
        return 0;
    return (bytes - block.width) / stride + 1;
}

inline Shuffle make_shuffle(const RowBlock &block, size_t rows, size_t bytes) {
    Shuffle shuffle{
        rows, static_cast<ptrdiff_t>(block.inner.src < 0 ? bytes - block.width : 0), {}};
    for (size_t byte = 0; byte < block.width; ++byte) {
        char *to = shuffle.source_of + byte;
        const ptrdiff_t from = shuffle.first_row + static_cast<ptrdiff_t>(byte);
        for (size_t row = 0; row < rows; ++row)
            to[steps(row, block.inner.dst)] = static_cast<char>(from + steps(row, block.inner.src));
    }
    return shuffle;
}

// May lie outside the region, so it is reckoned as a number. Prefetches never fault.
inline const char *well_after(const char *address, ptrdiff_t stride) {
    const size_t lead = threshold::prefetch_bytes / 2;
    return reinterpret_cast<const char *>(reinterpret_cast<uintptr_t>(address) +
                                          (stride < 0 ? 0 - lead : lead));
}

#endif

#if defined(__AVX512VBMI__)

inline uint64_t row_mask(size_t width, size_t rows, ptrdiff_t first, ptrdiff_t stride) {
    uint64_t mask = 0;
    for (size_t row = 0; row < rows; ++row)
        mask |= ((uint64_t{1} << width) - 1) << (first + steps(row, stride));
    return mask;
}

// Both sides are masked, so only the rows' own bytes are read or written.
inline bool shuffle_rows(const RowBlock block) {
    const size_t rows = least(rows_in_vector(block, 64), block.inner.count);
    if (rows < 4)
        return false;
    const Shuffle shuffle = make_shuffle(block, rows, 64);
    const __m512i table = _mm512_loadu_si512(shuffle.source_of);
    const uint64_t loaded = row_mask(block.width, rows, shuffle.first_row, block.inner.src);
    const uint64_t stored = row_mask(block.width, rows, 0, block.inner.dst);
    const auto below = static_cast<uintptr_t>(shuffle.first_row);
    const auto move = [&](Row row) {
        const auto *window = reinterpret_cast<char *>(reinterpret_cast<uintptr_t>(row.src) - below);
        const __m512i bytes = _mm512_maskz_loadu_epi8(loaded, window);
        _mm512_mask_storeu_epi8(row.dst, stored,
                                _mm512_maskz_permutexvar_epi8(stored, table, bytes));
    };
    const size_t last = block.inner.count - rows;
    for (size_t outer = 0; outer < block.outer.count; ++outer) {
        const Row first = row_at(block, 0, outer);
        for (size_t inner = 0; inner < last; inner += rows) {
            const Row row = stepped(first, block.inner, inner);
            prefetch_source(well_after(row.src, block.inner.src));
            move(row);
        }
        move(stepped(first, block.inner, last));
    }
    return true;
}

#elif defined(__AVX2__)

// The bytes between rows may be another thread's. Their values are dropped, but ThreadSanitizer
// cannot know that.
#if defined(__SANITIZE_THREAD__)
#define PITCHCOPY_EXACT_READS
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define PITCHCOPY_EXACT_READS
#endif
#endif

// With no masks, this only packs: what a store spills lands on rows that are yet to be written. The
// last rows go singly, so that nothing is touched past them on either side.
inline bool shuffle_rows(const RowBlock block) {
    const size_t rows = rows_in_vector(block, 16), stride = distance(block.inner.src);
    if (rows == 0 || stride == 0 || !adjacent(block.inner.dst, block.width))
        return false;
#ifdef PITCHCOPY_EXACT_READS
    if (stride > block.width)
        return false;
#endif
    const size_t spanned = divide_up(16 - block.width, least(stride, block.width)) + 1;
    if (block.inner.count < 8 * spanned)
        return false;
    const Shuffle shuffle = make_shuffle(block, rows, 16);
    const __m128i table = _mm_loadu_si128(reinterpret_cast<const __m128i *>(shuffle.source_of));
    const ptrdiff_t below = shuffle.first_row;
    for (size_t outer = 0; outer < block.outer.count; ++outer) {
        const Row first = row_at(block, 0, outer);
        size_t inner = 0;
        for (; inner + spanned <= block.inner.count; inner += rows) {
            const Row row = stepped(first, block.inner, inner);
            prefetch_source(well_after(row.src, block.inner.src));
            const auto bytes = _mm_loadu_si128(reinterpret_cast<const __m128i *>(row.src - below));
            _mm_storeu_si128(reinterpret_cast<__m128i *>(row.dst), _mm_shuffle_epi8(bytes, table));
        }
        for (; inner < block.inner.count; ++inner) {
            const Row row = stepped(first, block.inner, inner);
            std::memcpy(row.dst, row.src, block.width);
        }
    }
    return true;
}

#else

inline bool shuffle_rows(const RowBlock &) {
    return false;
}

#endif

} // namespace pitchcopy::host::PITCHCOPY_ISA
