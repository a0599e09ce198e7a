// What the host tells a kernel. Compiled for the host and the device alike.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define PC_KERNEL_CODE __device__ __forceinline__
#define PC_UNROLL _Pragma("unroll")
#define PC_ROLLED _Pragma("unroll 1")
#else
#define PC_KERNEL_CODE inline
#define PC_UNROLL
#define PC_ROLLED
#endif

namespace pitchcopy::kernels {

constexpr uint32_t block_threads = 256;
constexpr uint32_t max_axes = 8;

// A CopyDescriptor covers no more, so that its items are counted in 31 bits. Offsets keep all 64.
constexpr uint64_t max_descriptor_bytes = uint64_t{1} << 30;

// How many items a thread keeps in flight in a large copy.
constexpr uint32_t vectorized_depth(uint32_t unit) {
    return unit == 16 ? 2 : unit == 8 ? 4 : 8;
}
// A batch's blocks are fewer to a multiprocessor, and each first looks up its record.
constexpr uint32_t batch_vectorized_depth(uint32_t unit) {
    return unit >= 8 ? 4 : 8;
}
constexpr uint32_t realigned_depth = 2;

constexpr uint32_t tile_shared_bytes = 24 << 10;
constexpr uint32_t tile_loads = 6; // 16-byte words a thread
// Eight gathered bytes a thread spread over the banks better than sixteen.
constexpr uint32_t tile_store_bytes(uint32_t unit) {
    return unit == 1 ? 8 : 16;
}

// Division of a number below 2^31 by multiplication.
struct Divisor {
    uint32_t value, magic;
};

struct Axis {
    int64_t dst, src;
    Divisor extent;
};

struct alignas(16) Offsets {
    uint64_t dst, src;
};

enum class Body : uint8_t { vectorized, realigned, tile };

// Copies of one shape, as items numbered row by row, then axis by axis, then copy by copy. A task
// is the items that one block takes at a time.
struct CopyDescriptor {
    uint64_t dst, src;
    uint64_t readable_begin, readable_end; // a wide load stays inside these
    Divisor per_row;                       // items
    uint32_t items;
    uint32_t row_bytes;
    Body body;
    uint8_t unit; // divides every address, stride and row: 1, 2, 4, 8 or 16
    uint8_t rank;
    bool indexed;
};

struct TileAxis {
    int64_t dst, src;
    uint32_t extent, size;
    int32_t shared; // the stride in shared memory: `src`, but for the axis that steps by lines
    uint32_t steps_lines;
};

// A tile is read as lines of whole 16-byte words, gaps and all, and written along `a`, with all of
// `c` inside each step. Its CopyDescriptor's items are tiles: per_row along `a`, then `b_tiles`.
struct Tile {
    TileAxis c, a, b;
    Divisor b_tiles, c_units;
    Divisor loads_per_line, stores_per_line;
    int64_t line_stride;
    uint32_t line_pitch; // in shared memory
    uint16_t wraps;      // a bit at each multiple of `c`'s size
    uint16_t dense;      // whether the destination has no gaps along `c` and `a`
};

// The argument of a kernel for one copy.
struct KernelParams {
    CopyDescriptor desc;
    uint32_t tasks;
    Tile tile;
    Axis axes[max_axes];
};

// A table is records, each a CopyDescriptor, its axes, its Tile if it has one, and its Offsets if
// it has them; then a directory of them.
struct Entry {
    uint64_t first_task;
    uint64_t record; // bytes from the table's start
};

struct TableHead {
    uint64_t tasks;
    uint64_t entries;
    uint64_t directory; // bytes from the table's start
};

constexpr uint64_t offsets_in_record(uint32_t rank, bool tiled) {
    return (sizeof(CopyDescriptor) + rank * sizeof(Axis) + (tiled ? sizeof(Tile) : 0) + 15) / 16 *
           16;
}

// The arguments of the batch kernels. 4 KiB is the most that every driver passes.
struct StoredTable {
    TableHead head;
    const unsigned char *bytes;
};

struct InlineTable {
    TableHead head;
    alignas(16) unsigned char bytes[4096 - 32];
};

// Each kernel: its name, its argument, and the function in entries.hpp that is its body.
// clang-format off
#define PC_KERNELS_OF_UNIT(X, unit)                                                                \
    X(vectorized##unit##_shallow, KernelParams, (run_vectorized<unit, 1, int32_t>))                                \
    X(vectorized##unit##_deep, KernelParams, (run_vectorized<unit, vectorized_depth(unit), int32_t>))                   \
    X(vectorized##unit##_far, KernelParams, (run_vectorized<unit, vectorized_depth(unit), int64_t>))                    \
    X(tile##unit, KernelParams, run_tile<unit>)
#define PC_KERNELS(X)                                                                              \
    PC_KERNELS_OF_UNIT(X, 1) PC_KERNELS_OF_UNIT(X, 2) PC_KERNELS_OF_UNIT(X, 4)                     \
    PC_KERNELS_OF_UNIT(X, 8) PC_KERNELS_OF_UNIT(X, 16)                                             \
    X(realigned_shallow, KernelParams, (run_realigned<1, int32_t>))                                          \
    X(realigned_deep, KernelParams, (run_realigned<realigned_depth, int32_t>))                                 \
    X(realigned_far, KernelParams, (run_realigned<realigned_depth, int64_t>))                                  \
    X(batch_inline, InlineTable, run_batch<InlineTable>)                                           \
    X(batch_stored, StoredTable, run_batch<StoredTable>)

enum class Kernel : uint32_t {
#define PC_ENUMERATOR(name, Argument, body) name,
    PC_KERNELS(PC_ENUMERATOR)
#undef PC_ENUMERATOR
    count
};
// clang-format on

} // namespace pitchcopy::kernels
