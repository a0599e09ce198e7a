#include "core/indexing.hpp"

#include <algorithm>
#include <bit>

namespace pitchcopy {

BlockSet::BlockSet(uint64_t limit, uint64_t count) {
    const uint64_t slots = std::bit_ceil(2 * count + 2);
    const uint64_t bitmap_words = limit / 64 + 1;
    if (bitmap_words > slots)
        hash_bits_ = std::countr_zero(slots);
    words_.resize(std::min(bitmap_words, slots));
}

bool BlockSet::insert_hashed(uint64_t block) {
    // Block numbers often step evenly, and one multiplication would keep some such steps in a heap.
    constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = block * golden_ratio;
    hash = (hash ^ hash >> 32) * golden_ratio;
    for (uint64_t probe = hash >> (64 - hash_bits_);; ++probe) {
        uint64_t &slot = words_[probe & (words_.size() - 1)];
        if (slot == block + 1)
            return false;
        if (slot == 0) {
            slot = block + 1;
            return true;
        }
    }
}

ResolvedIndices::ResolvedIndices(const pc_indexing &indexing)
    : indexing_(indexing), written_(indexing.dst.limit, indexing.count) {
    dst_offsets.reserve(indexing.count);
    src_offsets.reserve(indexing.count);
}

void ResolvedIndices::resolve(const void *dst_values, const void *src_values,
                              int64_t count) noexcept {
    const auto pairs =
        static_cast<uint64_t>(std::clamp<int64_t>(count, 0, static_cast<int64_t>(indexing_.count)));
    const bool dst_by_position = (indexing_.flags & index_dst_by_position) != 0;
    const bool src_by_position = (indexing_.flags & index_src_by_position) != 0;
    dst_offsets.clear();
    src_offsets.clear();
    rejected = 0;
    written_.clear();
    for (uint64_t pair = 0; pair < pairs; ++pair) {
        const int64_t dst = block_at(indexing_.dst, dst_values, pair, indexing_.flags);
        const int64_t src = block_at(indexing_.src, src_values, pair, indexing_.flags);
        if (dst == padding_index || src == padding_index)
            continue;
        // Every pair gets its block of scratch memory: a kernel may make the second half.
        if (dst == bad_index || src == bad_index) {
            ++rejected;
        } else if (dst_by_position || written_.insert(static_cast<uint64_t>(dst))) {
            dst_offsets.push_back((dst_by_position ? pair : static_cast<uint64_t>(dst)) *
                                  static_cast<uint64_t>(indexing_.dst.stride));
            src_offsets.push_back((src_by_position ? pair : static_cast<uint64_t>(src)) *
                                  static_cast<uint64_t>(indexing_.src.stride));
        }
    }
}

} // namespace pitchcopy
