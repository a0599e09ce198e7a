// What the host tells a kernel: plain structs, passed by value or read from a table in device
// memory, and the list of kernels. Compiled for the host and the device alike.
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

// A task is the part of a copy that this many threads move at a time. Usually they are one block.
constexpr uint32_t block_threads = 256;
// Where the caller caps the number of blocks, a wide block holds four such groups of threads.
constexpr uint32_t wide_block_threads = 4 * block_threads;
constexpr uint32_t max_axes = 8;

// A CopyDescriptor covers no more, so that its items are counted in 31 bits. Offsets keep all 64.
constexpr uint64_t max_descriptor_bytes = uint64_t{1} << 30;

// A kernel's depth: how many loads a thread keeps in flight in a large copy.
constexpr uint32_t vectorized_depth(uint32_t unit) {
    return unit == 16 ? 2 : unit == 8 ? 4 : 8;
}
// A batch's blocks are fewer to a multiprocessor, and each first looks up its record.
constexpr uint32_t batch_vectorized_depth(uint32_t unit) {
    return unit >= 8 ? 4 : 8;
}
constexpr uint32_t realigned_depth = 2;
constexpr uint32_t indexed_depth = 4;
constexpr uint32_t indexed_task_items = block_threads * indexed_depth;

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

// Copies of one shape. An item is what one thread moves with one load: a word, or for the tile
// body a whole block's tile. Items are numbered row by row, then axis by axis, then copy by copy.
struct CopyDescriptor {
    uint64_t dst, src;
    uint64_t readable_begin, readable_end; // a wide load stays inside these
    Divisor per_row;                       // items
    uint32_t items;
    uint32_t row_bytes;
    Body body;
    uint8_t unit; // divides every address, stride and row: 1, 2, 4, 8 or 16
    uint8_t rank;
    bool has_offsets;    // whether it is many copies, each with its own Offsets
    uint32_t offsets_at; // in a table: where those begin, counted in Offsets from its start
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

// A table describes many copies to one launch. It holds records, each a CopyDescriptor, its axes
// and its Tile if it has one; arrays of Offsets, which records may share; and last a directory with
// an Entry for each record.
struct Entry {
    uint64_t first_task;
    uint64_t record; // bytes from the table's start
};

struct TableHead {
    uint64_t tasks;
    uint64_t entries;
    uint64_t directory; // bytes from the table's start
    // Added to every record's addresses, so that one table serves any slot of any staging ring.
    uint64_t dst_base, src_base;
};

constexpr uint64_t record_bytes(uint32_t rank, bool tiled) {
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
    alignas(16) unsigned char bytes[4096 - 48];
};

// One side of an indexed copy; pc_index_list has the same fields.
struct IndexList {
    uint64_t values; // 0 stands for 0, 1, 2, ...
    int64_t stride;
    uint64_t limit;
    uint32_t value_size;
    bool by_position; // pair i uses block i, though its value is still checked
};

// Items are numbered word by word within a block, then buffer by buffer, then pair by pair.
struct IndexedCopy {
    CopyDescriptor desc; // the shape of one block; its `items` are one pair's, in all buffers
    Axis axes[max_axes];
    IndexList dst, src;
    Divisor per_block; // items
    Divisor buffers;
    uint32_t first_pair, pairs; // this launch's part of the indices
    uint32_t flags;             // PC_INDEX_
    uint32_t count_size;
    uint64_t count_address;    // 0, or where the number of pairs is
    uint64_t rejected_address; // 0, or the counter of pairs that are out of range
};

// The arguments of the indexed kernels. A launch is quicker with a short one.
template <uint32_t Buffers>
struct IndexedParams {
    IndexedCopy copy;
    Offsets buffers[Buffers]; // each buffer's block 0
};
constexpr uint32_t few_buffers = 4, many_buffers = 232;
using FewBuffers = IndexedParams<few_buffers>;
using ManyBuffers = IndexedParams<many_buffers>;
static_assert(sizeof(InlineTable) <= 4096 && sizeof(ManyBuffers) <= 4096);

// Each kernel: its name, its argument, its most threads a block, and its body in entries.hpp.
// "Shallow" ones keep one load in flight for each thread, "deep" ones several, and "far" ones have
// 64-bit offsets. kernel_for, in launch_config.cpp, counts on the order of those and of the tiles.
// clang-format off
#define PC_KERNELS_OF_UNIT(X, unit)                                                                \
    X(vectorized##unit##_shallow, KernelParams, 256, (run_vectorized<unit, 1, int32_t>))           \
    X(vectorized##unit##_deep, KernelParams, 256,                                                  \
      (run_vectorized<unit, vectorized_depth(unit), int32_t>))                                     \
    X(vectorized##unit##_far, KernelParams, 256,                                                   \
      (run_vectorized<unit, vectorized_depth(unit), int64_t>))                                     \
    X(tile##unit, KernelParams, 256, run_tile<unit>)
#define PC_KERNELS(X)                                                                              \
    PC_KERNELS_OF_UNIT(X, 1) PC_KERNELS_OF_UNIT(X, 2) PC_KERNELS_OF_UNIT(X, 4)                     \
    PC_KERNELS_OF_UNIT(X, 8) PC_KERNELS_OF_UNIT(X, 16)                                             \
    X(realigned_shallow, KernelParams, 256, (run_realigned<1, int32_t>))                           \
    X(realigned_deep, KernelParams, 256, (run_realigned<realigned_depth, int32_t>))                \
    X(realigned_far, KernelParams, 256, (run_realigned<realigned_depth, int64_t>))                 \
    X(permute1, PermuteParams, 256, run_permute<1>)                                                \
    X(permute2, PermuteParams, 256, run_permute<2>)                                                \
    X(permute4, PermuteParams, 256, run_permute<4>)                                                \
    X(permute8, PermuteParams, 256, run_permute<8>)                                                \
    X(permute16, PermuteParams, 256, run_permute<16>)                                              \
    X(single_wide, KernelParams, 1024, run_single_wide)                                            \
    X(batch_inline, InlineTable, 256, (run_batch<InlineTable, false>))                             \
    X(batch_inline_wide, InlineTable, 1024, (run_batch<InlineTable, true>))                        \
    X(batch_stored, StoredTable, 256, (run_batch<StoredTable, false>))                             \
    X(batch_stored_wide, StoredTable, 1024, (run_batch<StoredTable, true>))                        \
    X(indexed_few, FewBuffers, 1024, run_indexed<few_buffers>)                                     \
    X(indexed_many, ManyBuffers, 1024, run_indexed<many_buffers>)

enum class Kernel : uint32_t {
#define PC_ENUMERATOR(name, Argument, threads, body) name,
    PC_KERNELS(PC_ENUMERATOR)
#undef PC_ENUMERATOR
    count
};
// clang-format on

} // namespace pitchcopy::kernels
