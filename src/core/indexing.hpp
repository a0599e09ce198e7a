// What an index means: the rules of pc_memcpy_indexed, for the front end and for a back end that
// has downloaded device indices. Any thread may call the functions; each object belongs to one.
#pragma once

#include "core/index_rules.hpp"
#include "core/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace pitchcopy {

// Flags of pc_indexing that only OverlapSplit sets, and no plugin sees. That side's index is still
// checked, and can skip the pair, but pair i uses block i: the side is dense scratch memory.
inline constexpr uint32_t index_dst_by_position = 1U << 30;
inline constexpr uint32_t index_src_by_position = 1U << 31;

// `values` is host memory, of any alignment.
inline int64_t index_value(const void *values, uint32_t value_size, uint64_t position) {
    const char *at = static_cast<const char *>(values) + position * value_size;
    if (value_size == sizeof(int32_t)) {
        int32_t narrow = 0;
        std::memcpy(&narrow, at, sizeof narrow);
        return narrow;
    }
    int64_t wide = 0;
    std::memcpy(&wide, at, sizeof wide);
    return wide;
}

// The block at a position of a list whose values are in host memory, or
// padding_index or bad_index.
inline int64_t block_at(const pc_index_list &list, const void *values, uint64_t position,
                        uint32_t flags) {
    if (list.address == 0)
        return position < list.limit ? static_cast<int64_t>(position) : bad_index;
    return block_of(index_value(values, list.value_size, position), list.limit, flags);
}

// Finds repeats among up to `count` block numbers below `limit`, in memory linear in the count.
class BlockSet {
public:
    BlockSet(uint64_t limit, uint64_t count);

    // False if the block was there already.
    bool insert(uint64_t block) {
        if (hash_bits_ != 0)
            return insert_hashed(block);
        uint64_t &word = words_[block / 64];
        const uint64_t bit = uint64_t{1} << block % 64;
        const bool fresh = (word & bit) == 0;
        word |= bit;
        return fresh;
    }

    void clear() noexcept { std::fill(words_.begin(), words_.end(), 0); }

private:
    bool insert_hashed(uint64_t block);

    // A bitmap; or, where that would be larger, a hash table of 1 + each block, with 0 for none.
    std::vector<uint64_t> words_;
    int hash_bits_ = 0;
};

// Downloaded indices as offsets from block 0. All its memory is taken when it is made, so that it
// can be filled, again and again, where failure could not be reported.
class ResolvedIndices {
public:
    explicit ResolvedIndices(const pc_indexing &indexing);

    // Takes the first `count` pairs, clamped to between 0 and indexing.count. Of the pairs with one
    // destination, the first is kept. The values are host copies of the lists, and are ignored for
    // a list whose address is 0.
    void resolve(const void *dst_values, const void *src_values, int64_t count) noexcept;

    std::vector<uint64_t> dst_offsets, src_offsets; // for pc_side::offsets; they may be empty
    uint64_t rejected = 0;                          // pairs with an index out of range

private:
    pc_indexing indexing_;
    BlockSet written_;
};

} // namespace pitchcopy
