// What one block of each kernel does. Blocks share the tasks, so any number of them is right.
#pragma once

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

template <uint32_t Unit>
PC_KERNEL_CODE void copy_in_units(const CopyView &view, uint32_t task) {
    if (view.desc.body == Body::tile)
        copy_tile<Unit>(view, task);
    else
        copy_vectorized<Unit, batch_vectorized_depth(Unit), int64_t>(view, task);
}

PC_KERNEL_CODE void copy_record(const unsigned char *record, uint32_t task) {
    const auto &desc = *reinterpret_cast<const CopyDescriptor *>(record);
    const auto *axes = reinterpret_cast<const Axis *>(&desc + 1);
    const unsigned char *offsets = record + offsets_in_record(desc.rank, desc.body == Body::tile);
    const CopyView view{desc, axes, reinterpret_cast<const Tile *>(axes + desc.rank),
                        desc.indexed ? reinterpret_cast<const Offsets *>(offsets) : nullptr};
    if (desc.body == Body::realigned)
        copy_realigned<realigned_depth, int64_t>(view, task);
    else if (desc.unit == 16)
        copy_in_units<16>(view, task);
    else if (desc.unit == 8)
        copy_in_units<8>(view, task);
    else if (desc.unit == 4)
        copy_in_units<4>(view, task);
    else if (desc.unit == 2)
        copy_in_units<2>(view, task);
    else
        copy_in_units<1>(view, task);
}

PC_KERNEL_CODE const unsigned char *table_bytes(const InlineTable &table) {
    return table.bytes;
}

template <class Table>
PC_KERNEL_CODE void run_batch(const Table &table) {
    const unsigned char *bytes = table_bytes(table);
    const auto *directory = reinterpret_cast<const Entry *>(bytes + table.head.directory);
    PC_ROLLED
    for (uint64_t task = block_index(); task < table.head.tasks; task += block_count()) {
        uint64_t low = 0;
        for (uint64_t high = table.head.entries; high - low > 1;) {
            const uint64_t middle = (low + high) / 2;
            const bool reached = directory[middle].first_task <= task;
            low = reached ? middle : low;
            high = reached ? high : middle;
        }
        const Entry entry = directory[low];
        copy_record(bytes + entry.record, static_cast<uint32_t>(task - entry.first_task));
    }
}

} // namespace pitchcopy::kernels
