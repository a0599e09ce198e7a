// The kernels' entry points: which tasks a block takes, and which body moves them. Blocks step
// through the tasks, so a launch is right with any number of blocks. Device code that also compiles
// for the host; a machine header comes before it.
#pragma once

#include "gpu/kernels/indexed.hpp"
#include "gpu/kernels/permute.hpp"
#include "gpu/kernels/realigned.hpp"
#include "gpu/kernels/tile.hpp"
#include "gpu/kernels/vectorized.hpp"

namespace pitchcopy::kernels {

template <class Copy>
PC_KERNEL_CODE void each_task(const KernelParams &params, Copy copy) {
    const CopyView view{params.desc, params.axes, &params.tile, nullptr};
    PC_ROLLED
    for (uint32_t task = block_index(); task < params.tasks; task += block_count())
        copy(view, task);
}

template <uint32_t Unit, uint32_t Depth, class Offset>
PC_KERNEL_CODE void run_vectorized(const KernelParams &params) {
    each_task(params, [](const CopyView &view, uint32_t task) {
        copy_vectorized<Unit, Depth, Offset>(view, task);
    });
}

template <uint32_t Depth, class Offset>
PC_KERNEL_CODE void run_realigned(const KernelParams &params) {
    each_task(params, [](const CopyView &view, uint32_t task) {
        copy_realigned<Depth, Offset>(view, task);
    });
}

template <uint32_t Unit>
PC_KERNEL_CODE void run_tile(const KernelParams &params) {
    each_task(params, [](const CopyView &view, uint32_t task) { copy_tile<Unit>(view, task); });
}

// Calls `use` with a WordSize<1>, <2>, <4>, <8> or <16>, to turn a run-time word size into a
// constant.
template <uint32_t Bytes>
struct WordSize {
    static constexpr uint32_t bytes = Bytes;
};
template <class Use>
PC_KERNEL_CODE void with_unit(uint32_t bytes, Use use) {
    if (bytes == 16)
        use(WordSize<16>{});
    else if (bytes == 8)
        use(WordSize<8>{});
    else if (bytes == 4)
        use(WordSize<4>{});
    else if (bytes == 2)
        use(WordSize<2>{});
    else
        use(WordSize<1>{});
}

// One task of a copy whose body is known only at run time. A wide block is never given a tile.
template <bool Wide>
PC_KERNEL_CODE void copy_any(const CopyView &view, uint32_t task) {
    if (view.desc.body == Body::realigned)
        return copy_realigned<realigned_depth, int64_t>(view, task);
    with_unit(view.desc.unit, [&](auto unit) {
        constexpr uint32_t bytes = decltype(unit)::bytes;
        if (!Wide && view.desc.body == Body::tile)
            copy_tile<bytes>(view, task);
        else
            copy_vectorized<bytes, batch_vectorized_depth(bytes), int64_t>(view, task);
    });
}

PC_KERNEL_CODE void run_single_wide(const KernelParams &params) {
    const CopyView view{params.desc, params.axes, nullptr, nullptr};
    PC_ROLLED
    for (uint32_t task = group_index(); task < params.tasks; task += group_count())
        copy_any<true>(view, task);
}

template <bool Wide>
PC_KERNEL_CODE void copy_record(const TableHead &head, const unsigned char *table, uint64_t record,
                                uint32_t task) {
    const auto *stored = reinterpret_cast<const CopyDescriptor *>(table + record);
    CopyDescriptor desc = *stored;
    desc.dst += head.dst_base;
    desc.src += head.src_base;
    desc.readable_begin += head.src_base;
    desc.readable_end += head.src_base;
    const auto *axes = reinterpret_cast<const Axis *>(stored + 1);
    const Offsets *offsets = reinterpret_cast<const Offsets *>(table) + desc.offsets_at;
    copy_any<Wide>({desc, axes, reinterpret_cast<const Tile *>(axes + desc.rank),
                    desc.has_offsets ? offsets : nullptr},
                   task);
}

PC_KERNEL_CODE const unsigned char *table_bytes(const InlineTable &table) {
    return table.bytes;
}

// Each task finds its record by a binary search of the directory.
template <class Table, bool Wide>
PC_KERNEL_CODE void run_batch(const Table &table) {
    const unsigned char *bytes = table_bytes(table);
    const auto *directory = reinterpret_cast<const Entry *>(bytes + table.head.directory);
    const uint32_t step = Wide ? group_count() : block_count();
    PC_ROLLED
    for (uint64_t task = Wide ? group_index() : block_index(); task < table.head.tasks;
         task += step) {
        uint64_t low = 0;
        for (uint64_t high = table.head.entries; high - low > 1;) {
            const uint64_t middle = (low + high) / 2;
            const bool reached = directory[middle].first_task <= task;
            low = reached ? middle : low;
            high = reached ? high : middle;
        }
        const Entry entry = directory[low];
        copy_record<Wide>(table.head, bytes, entry.record,
                          static_cast<uint32_t>(task - entry.first_task));
    }
}

template <uint32_t Buffers>
PC_KERNEL_CODE void run_indexed(const IndexedParams<Buffers> &params) {
    const uint32_t items = pairs_to_copy(params.copy) * params.copy.desc.items;
    const uint32_t tasks = (items + indexed_task_items - 1) / indexed_task_items;
    with_unit(params.copy.desc.unit, [&](auto unit) {
        PC_ROLLED
        for (uint32_t task = group_index(); task < tasks; task += group_count())
            copy_indexed<decltype(unit)::bytes>(params.copy, params.buffers, items, task);
    });
}

} // namespace pitchcopy::kernels
