// What one block of each kernel does. Blocks share the rounds, so any number of them is right.
#pragma once

#include "cuda/kernels/shifted.hpp"
#include "cuda/kernels/tile.hpp"
#include "cuda/kernels/words.hpp"

namespace pitchcopy::kernels {

template <class Round>
PC_KERNEL_CODE void each_round(const Single &single, Round copy) {
    const Task task{single.work, single.axes, &single.tile, nullptr};
    PC_ROLLED
    for (uint32_t round = block_index(); round < single.rounds; round += block_count())
        copy(task, round);
}

template <uint32_t Unit, uint32_t Depth, class Offset>
PC_KERNEL_CODE void run_words(const Single &single) {
    each_round(single, [](const Task &task, uint32_t round) {
        copy_words<Unit, Depth, Offset>(task, round);
    });
}

template <uint32_t Depth, class Offset>
PC_KERNEL_CODE void run_shifted(const Single &single) {
    each_round(single,
               [](const Task &task, uint32_t round) { copy_shifted<Depth, Offset>(task, round); });
}

template <uint32_t Unit>
PC_KERNEL_CODE void run_tile(const Single &single) {
    each_round(single, [](const Task &task, uint32_t round) { copy_tile<Unit>(task, round); });
}

template <uint32_t Unit>
PC_KERNEL_CODE void copy_in_units(const Task &task, uint32_t round) {
    if (task.work.body == Body::tile)
        copy_tile<Unit>(task, round);
    else
        copy_words<Unit, batch_words_depth(Unit), int64_t>(task, round);
}

PC_KERNEL_CODE void copy_record(const unsigned char *record, uint32_t round) {
    const auto &work = *reinterpret_cast<const Work *>(record);
    const auto *axes = reinterpret_cast<const Axis *>(&work + 1);
    const unsigned char *offsets = record + offsets_in_record(work.rank, work.body == Body::tile);
    const Task task{work, axes, reinterpret_cast<const Tile *>(axes + work.rank),
                    work.indexed ? reinterpret_cast<const Offsets *>(offsets) : nullptr};
    if (work.body == Body::shifted)
        copy_shifted<shifted_depth, int64_t>(task, round);
    else if (work.unit == 16)
        copy_in_units<16>(task, round);
    else if (work.unit == 8)
        copy_in_units<8>(task, round);
    else if (work.unit == 4)
        copy_in_units<4>(task, round);
    else if (work.unit == 2)
        copy_in_units<2>(task, round);
    else
        copy_in_units<1>(task, round);
}

PC_KERNEL_CODE const unsigned char *table_bytes(const InlineTable &table) {
    return table.bytes;
}

template <class Table>
PC_KERNEL_CODE void run_batch(const Table &table) {
    const unsigned char *bytes = table_bytes(table);
    const auto *directory = reinterpret_cast<const Entry *>(bytes + table.head.directory);
    PC_ROLLED
    for (uint64_t round = block_index(); round < table.head.rounds; round += block_count()) {
        uint64_t low = 0;
        for (uint64_t high = table.head.entries; high - low > 1;) {
            const uint64_t middle = (low + high) / 2;
            const bool reached = directory[middle].first_round <= round;
            low = reached ? middle : low;
            high = reached ? high : middle;
        }
        const Entry entry = directory[low];
        copy_record(bytes + entry.record, static_cast<uint32_t>(round - entry.first_round));
    }
}

} // namespace pitchcopy::kernels
