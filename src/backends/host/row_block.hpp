// What the innermost copy loops work on: rows of one width, repeated along two axes. Plain values
// that own nothing, for any thread. "Line" in this folder always means a 64-byte cache line.
#pragma once

#include <cstddef>

namespace pitchcopy::host {

constexpr size_t line_bytes = 64;

// How many rows lie along an axis, and its stride in bytes on each side.
struct Axis {
    size_t count;
    ptrdiff_t dst, src;
};

constexpr Axis no_axis{1, 0, 0};

// The inner axis never steps backwards in the destination.
struct RowBlock {
    char *dst;
    const char *src;
    size_t width;
    Axis inner, outer;
};

// These are inlined even without optimisation. The linker keeps one copy of an inline function, and
// might choose one that was compiled for an instruction set that the CPU lacks.

// The product is unsigned, or GCC would not turn it into an addition in a loop.
[[gnu::always_inline]] inline ptrdiff_t steps(size_t count, ptrdiff_t stride) {
    return static_cast<ptrdiff_t>(count * static_cast<size_t>(stride));
}

[[gnu::always_inline]] inline size_t distance(ptrdiff_t stride) {
    return static_cast<size_t>(stride < 0 ? -stride : stride);
}

[[gnu::always_inline]] inline bool adjacent(ptrdiff_t stride, size_t bytes) {
    return stride == static_cast<ptrdiff_t>(bytes);
}

[[gnu::always_inline]] inline size_t least(size_t one, size_t other) {
    return one < other ? one : other;
}

[[gnu::always_inline]] inline size_t most(size_t one, size_t other) {
    return one < other ? other : one;
}

[[gnu::always_inline]] inline size_t divide_up(size_t total, size_t part) {
    return (total + part - 1) / part;
}

// The bytes from `address` up to the next line's start; 0 at a line's start.
[[gnu::always_inline]] inline size_t to_line(const char *address) {
    return (0 - reinterpret_cast<size_t>(address)) % line_bytes;
}

// Into the L2 cache: it takes more misses at once than L1, and has sets enough for rows that are a
// power of two apart.
[[gnu::always_inline]] inline void prefetch_source(const char *address) {
    __builtin_prefetch(address, 0, 2);
}

[[gnu::always_inline]] inline void prefetch_destination(const char *address) {
    __builtin_prefetch(address, 1, 3);
}

// The rows from (`inner`, `outer`) on, at most `inners` by `outers` of them.
[[gnu::always_inline]] inline RowBlock part_of(const RowBlock &block, size_t inner, size_t inners,
                                               size_t outer, size_t outers) {
    return {block.dst + steps(inner, block.inner.dst) + steps(outer, block.outer.dst),
            block.src + steps(inner, block.inner.src) + steps(outer, block.outer.src),
            block.width,
            {least(inners, block.inner.count - inner), block.inner.dst, block.inner.src},
            {least(outers, block.outer.count - outer), block.outer.dst, block.outer.src}};
}

} // namespace pitchcopy::host
