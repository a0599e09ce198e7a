// The body of the permute kernels, which reorder axes of any lengths. A machine header comes first.
//
// A tile is a box over as many axes as it takes to make long contiguous runs on both sides. A block
// copies the source's runs into shared memory in aligned words, then gathers the destination's runs
// from there, also as aligned words. All tiles have one shape, so a block works out the offsets
// within a tile once, and keeps them in tables in shared memory.
//
// `Element`, `Load` and `Store` are the bytes in an element, a loaded word and a stored word.
#pragma once

#include "gpu/kernels/addressing.hpp"
#include "gpu/kernels/permute_params.hpp"

#include <cstring>

namespace pitchcopy::kernels {

// In a stored word, unless the elements are so wide that each is stored alone.
constexpr uint32_t elements_per_word = 4;

// Takes one axis's index off `number`, which is left with those of the later axes.
PC_KERNEL_CODE uint32_t take_index(uint32_t &number, const Steps &steps) {
    return least(divide(number, steps.count) * steps.step, steps.last);
}

PC_KERNEL_CODE RunStart offsets_in_box(const BoxAxes &box, uint32_t number) {
    RunStart sum{};
    PC_ROLLED
    for (uint32_t axis = 0; axis < box.rank; ++axis) {
        const auto index = static_cast<int32_t>(take_index(number, box.axes[axis].steps));
        sum.global += index * box.axes[axis].global;
        sum.shared += index * box.axes[axis].shared;
    }
    return sum;
}

PC_KERNEL_CODE void put_tile_start(const PermuteParams &params, uint32_t tile, uint32_t slot) {
    uint64_t dst = params.dst, src = params.src;
    PC_ROLLED
    for (uint32_t axis = 0; axis < params.grid_rank; ++axis) {
        const int64_t index = take_index(tile, params.grid[axis].steps);
        dst += index * params.grid[axis].dst;
        src += index * params.grid[axis].src;
    }
    shared<8>(slot * sizeof(TileStart)) = dst;
    shared<8>(slot * sizeof(TileStart) + 8) = src;
}

PC_KERNEL_CODE TileStart get_tile_start(uint32_t slot) {
    return {shared<8>(slot * sizeof(TileStart)), shared<8>(slot * sizeof(TileStart) + 8)};
}

PC_KERNEL_CODE void list_runs(const BoxAxes &runs, uint32_t thread) {
    PC_ROLLED
    for (uint32_t run = thread; run < runs.count; run += block_threads) {
        const RunStart start = offsets_in_box(runs, run);
        shared<8>(runs.table + run * 8) = join(start.global, start.shared);
    }
}

PC_KERNEL_CODE RunStart get_run(const BoxAxes &runs, uint32_t run) {
    const uint64_t both = shared<8>(runs.table + run * 8);
    return {static_cast<int32_t>(both), static_cast<int32_t>(both >> 32)};
}

PC_KERNEL_CODE void list_elements(const PermuteParams &params, uint32_t thread) {
    PC_ROLLED
    for (uint32_t element = thread; element < params.elements.count; element += block_threads) {
        shared<2>(params.elements.table + element * 2) = static_cast<uint16_t>(
            params.first_element + offsets_in_box(params.elements, element).shared);
    }
}

// Where an element of the destination's first run lies in shared memory.
PC_KERNEL_CODE uint32_t element_position(const PermuteParams &params, uint32_t element) {
    return shared<2>(params.elements.table + element * 2);
}

// Which of its elements a word's thread gathers first. If all began with element 0, a warp would
// read every fourth of the source's runs at once, and those share banks.
template <uint32_t Load>
PC_KERNEL_CODE uint32_t first_gathered(uint32_t word) {
    return word * elements_per_word * Load / 128 % elements_per_word;
}

// For each number of elements that may come before a run's first aligned word, and for each word,
// lists its elements' positions in the order of gathering. One load then fetches them all.
template <uint32_t Load>
PC_KERNEL_CODE void list_words(const PermuteParams &params, uint32_t thread) {
    const uint32_t entries = params.write.words * elements_per_word;
    PC_ROLLED
    for (uint32_t entry = thread; entry < entries; entry += block_threads) {
        const uint32_t word = entry / elements_per_word;
        const uint32_t element =
            word * elements_per_word + (entry + first_gathered<Load>(word)) % elements_per_word;
        PC_ROLLED
        for (uint32_t head = 0; head < params.alignments; ++head) {
            shared<2>(params.word_table + (head * entries + entry) * 2) = static_cast<uint16_t>(
                element_position(params, least(head + element, params.elements.count - 1)));
        }
    }
}

// A thread takes the same word of every so many runs, so that what depends on the word alone is
// worked out once. `for_word(word)` gives the function that is then called with each run's start.
template <uint32_t Depth, class ForWord>
PC_KERNEL_CODE void each_word(const TileSide &side, uint32_t thread, ForWord for_word) {
    const uint32_t first_run = multiply_high(2 * thread, side.words_magic);
    const uint32_t runs = side.runs.count, step = side.runs_at_once;
    if (first_run >= step)
        return;
    PC_ROLLED
    for (uint32_t word = thread - first_run * side.words; word < side.words;
         word += block_threads) {
        const auto visit = for_word(word);
        uint32_t run = first_run;
        PC_ROLLED
        for (; Depth > 1 && run + (Depth - 1) * step < runs; run += Depth * step) {
            RunStart starts[Depth];
            PC_UNROLL
            for (uint32_t index = 0; index < Depth; ++index)
                starts[index] = get_run(side.runs, run + index * step);
            PC_UNROLL
            for (uint32_t index = 0; index < Depth; ++index)
                visit(starts[index]);
        }
        PC_ROLLED
        for (; run < runs; run += step)
            visit(get_run(side.runs, run));
    }
}

// Strides in shared memory equal the source's modulo `Load`, so aligned words stay aligned.
template <uint32_t Element, uint32_t Load, uint32_t Depth, class Copy>
PC_KERNEL_CODE void each_source_word(const PermuteParams &params, uint64_t src, uint32_t thread,
                                     Copy copy) {
    const uint32_t skew = Load == Element ? 0 : src % Load;
    each_word<Depth>(params.read, thread, [&](uint32_t word) {
        const uint64_t address = src + word * Load;
        const uint32_t position = params.data + skew + word * Load;
        const auto past_end = static_cast<int32_t>(word * Load - params.read.run_bytes);
        return [=](RunStart run) {
            const auto before =
                static_cast<int32_t>(Load == Element ? 0 : (skew + run.global) % Load);
            if (Load == Element || past_end < before)
                copy(position + run.shared - before, address + (run.global - before));
        };
    });
}

template <uint32_t Element, uint32_t Load>
PC_KERNEL_CODE void read_tile(const PermuteParams &params, uint64_t src, uint32_t thread) {
    if (Load == Element || (src >= params.safe_begin && src < params.safe_end)) {
        each_source_word<Element, Load, 4>(params, src, thread,
                                           [](uint32_t position, uint64_t address) {
                                               start_load_shared<Load>(position, address);
                                           });
        return;
    }
    each_source_word<Element, Load, 1>(
        params, src, thread, [&](uint32_t position, uint64_t address) {
            if (address >= params.readable_begin && address + Load <= params.readable_end)
                return start_load_shared<Load>(position, address);
            PC_ROLLED
            for (uint32_t at = 0; at < Load; at += Element) {
                if (address + at >= params.readable_begin && address + at < params.readable_end)
                    shared<Element>(position + at) = load<Element>(address + at);
            }
        });
}

// Gathers a word of four elements. `positions` has 16 bits for each, starting with element `first`,
// and `offset` is added to them all.
template <uint32_t Element>
PC_KERNEL_CODE Word<4 * Element> gather_word(uint64_t positions, uint32_t offset, uint32_t first) {
    uint32_t part[Element] = {};
    PC_UNROLL
    for (uint32_t index = 0; index < elements_per_word; ++index) {
        const auto pair = static_cast<uint32_t>(positions >> index / 2 * 32);
        const uint32_t value =
            shared<Element>((index % 2 == 0 ? pair & 0xffff : pair >> 16) + offset);
        part[index * Element / 4] += value << index * Element % 4 * 8;
    }
    // Rotates the bytes into place: by selects, since an index that is not constant would put the
    // array in local memory, and then by shifts.
    const uint32_t down = (0 - first) % elements_per_word * Element;
    uint32_t rotated[Element];
    PC_UNROLL
    for (uint32_t by = 1; by < Element; by *= 2) {
        PC_UNROLL
        for (uint32_t index = 0; index < Element; ++index)
            rotated[index] = (down & by * 4) != 0 ? part[(index + by) % Element] : part[index];
        memcpy(part, rotated, sizeof part);
    }
    PC_UNROLL
    for (uint32_t index = 0; index < Element; ++index)
        rotated[index] = funnel(part[index], part[(index + 1) % Element], down % 4 * 8);
    Word<4 * Element> word;
    memcpy(&word, rotated, sizeof word);
    return word;
}

// The elements of each run that come before its first aligned word, or after its last.
template <uint32_t Element, uint32_t Store>
PC_KERNEL_CODE void write_run_ends(const PermuteParams &params, uint64_t dst, uint32_t skew,
                                   uint32_t thread) {
    const uint32_t count = params.elements.count, slot = thread % elements_per_word;
    PC_ROLLED
    for (uint32_t number = thread / elements_per_word; number < params.write.runs.count;
         number += block_threads / elements_per_word) {
        const RunStart run = get_run(params.write.runs, number);
        const uint64_t start = dst + run.global;
        const auto write = [&](uint32_t element) {
            store<Element>(start + element * Element,
                           shared<Element>(element_position(params, element) + skew + run.shared));
        };
        const uint32_t head = (0 - static_cast<uint32_t>(start)) % Store / Element;
        if (slot < head)
            write(slot);
        if (slot < (count - head) % elements_per_word)
            write(count - 1 - slot);
    }
}

template <uint32_t Element, uint32_t Load, uint32_t Store>
PC_KERNEL_CODE void write_tile(const PermuteParams &params, TileStart tile, uint32_t thread) {
    const uint32_t skew = Load == Element ? 0 : tile.src % Load;
    if constexpr (Store == Element) {
        each_word<4>(params.write, thread, [&](uint32_t word) {
            const uint64_t address = tile.dst + word * Store;
            const uint32_t position = element_position(params, word) + skew;
            return [=](RunStart run) {
                store<Store>(address + static_cast<uint32_t>(run.global),
                             shared<Store>(position + run.shared));
            };
        });
    } else if (params.alignments == 1) {
        each_word<2>(params.write, thread, [&](uint32_t word) {
            const uint64_t address = tile.dst + word * Store;
            const uint32_t first = first_gathered<Load>(word);
            const uint64_t positions = shared<8>(params.word_table + word * elements_per_word * 2);
            return [=](RunStart run) {
                store<Store>(address + static_cast<uint32_t>(run.global),
                             gather_word<Element>(positions, skew + run.shared, first));
            };
        });
    } else {
        each_word<2>(params.write, thread, [&](uint32_t word) {
            const uint64_t address = tile.dst + word * Store;
            const uint32_t first = first_gathered<Load>(word);
            const uint32_t entry = params.word_table + word * elements_per_word * 2;
            const uint32_t table_bytes = params.write.words * elements_per_word * 2;
            const uint32_t spare = params.write.run_bytes - (word + 1) * Store;
            return [=](RunStart run) {
                const uint32_t head = (0 - static_cast<uint32_t>(tile.dst) - run.global) % Store;
                const Word<Store> value = gather_word<Element>(
                    shared<8>(entry + head / Element * table_bytes), skew + run.shared, first);
                if (head <= spare)
                    store<Store>(address + (run.global + head), value);
            };
        });
        write_run_ends<Element, Store>(params, tile.dst, skew, thread);
    }
}

// Blocks share out the tiles, so any number of blocks is right.
template <uint32_t Element, uint32_t Load = permute_load_bytes(Element),
          uint32_t Store = permute_store_bytes(Element)>
PC_KERNEL_CODE void run_permute(const PermuteParams &params) {
    constexpr uint32_t last_thread = block_threads - 1;
    each_thread([&](uint32_t thread) {
        list_runs(params.read.runs, thread);
        if (thread == last_thread)
            put_tile_start(params, block_index(), 0);
    });
    barrier();
    PC_ROLLED
    for (uint32_t tile = block_index(), slot = 0; tile < params.tiles;
         tile += block_count(), slot ^= 1) {
        const bool first = tile == block_index();
        each_thread([&](uint32_t thread) {
            read_tile<Element, Load>(params, get_tile_start(slot).src, thread);
            // The time that the loads take is free for arithmetic.
            if (first) {
                list_runs(params.write.runs, thread);
                list_elements(params, thread);
            }
            if (thread == last_thread && tile + block_count() < params.tiles)
                put_tile_start(params, tile + block_count(), slot ^ 1);
        });
        if (Store > Element && first) {
            barrier();
            each_thread([&](uint32_t thread) { list_words<Load>(params, thread); });
        }
        finish_shared_loads();
        barrier();
        each_thread([&](uint32_t thread) {
            write_tile<Element, Load, Store>(params, get_tile_start(slot), thread);
        });
        barrier();
    }
}

} // namespace pitchcopy::kernels
