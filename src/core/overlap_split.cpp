#include "core/overlap_split.hpp"

#include "core/indexing.hpp"
#include "core/saturate.hpp"
#include "core/simplify.hpp"

#include <array>
#include <bit>

namespace pitchcopy {
namespace {

constexpr int widest_word_bits = 4; // 16 bytes

// An array's side has no strides, and its axes are real ones.
bool is_broadcast(const Transfer &transfer, uint32_t axis) {
    return transfer.src.stride[axis] == 0 && !has_array(transfer);
}

uint64_t scratch_per_copy(const Transfer &transfer) {
    uint64_t bytes = transfer.row_bytes;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis)
        bytes *= is_broadcast(transfer, axis) ? 1 : transfer.extent[axis];
    return bytes;
}

uint64_t scratch_for(const Transfer &transfer) {
    return scratch_per_copy(transfer) *
           (transfer.indexing != nullptr ? transfer.indexing->count : transfer.count);
}

// How many low bits of the transfer's scratch size are zero, up to a widest word's.
size_t alignment_class(const Transfer &transfer) {
    return static_cast<size_t>(std::min(std::countr_zero(scratch_for(transfer)), widest_word_bits));
}

} // namespace

uint64_t scratch_bytes(std::span<const Transfer> transfers) noexcept {
    uint64_t bytes = 0;
    for (const Transfer &transfer : transfers)
        bytes = saturated_sum(bytes, scratch_for(transfer));
    return bytes;
}

OverlapSplit::OverlapSplit(std::span<const Transfer> transfers, uint64_t scratch,
                           const Place &place) {
    // Sizes that are multiples of 16 come first, then those of 8, and so on. Each transfer is then
    // as well aligned as its size, with no padding.
    std::array<uint64_t, widest_word_bits + 1> next{};
    for (const Transfer &transfer : transfers) {
        for (size_t later = 0; later < alignment_class(transfer); ++later)
            next[later] += scratch_for(transfer);
    }
    reads_.reserve(transfers.size());
    writes_.reserve(transfers.size());
    const Transfer *previous = nullptr;
    for (const Transfer &transfer : transfers) {
        uint64_t &offset = next[alignment_class(transfer)];
        add(transfer, previous, scratch + offset, place);
        offset += scratch_for(transfer);
        previous = &transfer;
    }
}

void OverlapSplit::add(const Transfer &whole, const Transfer *previous, uint64_t address,
                       const Place &place) {
    Transfer read = whole, write = whole;
    Side scratch{};
    scratch.address = address;
    scratch.place = place;
    uint64_t bytes = whole.row_bytes;
    for (uint32_t axis = 0; axis < whole.rank; ++axis) {
        if (is_broadcast(whole, axis)) {
            read.extent[axis] = 1;
        } else {
            scratch.stride[axis] = static_cast<int64_t>(bytes);
            bytes *= whole.extent[axis];
        }
    }

    if (whole.src.offsets != nullptr) {
        if (previous == nullptr || previous->src.offsets != whole.src.offsets ||
            previous->count != whole.count || scratch_per_copy(*previous) != bytes) {
            std::vector<uint64_t> &offsets = scratch_offsets_.emplace_back(whole.count);
            for (uint64_t copy = 0; copy < whole.count; ++copy)
                offsets[copy] = copy * bytes;
        }
        scratch.offsets = scratch_offsets_.back().data();
    }
    if (whole.indexing != nullptr) {
        if (previous == nullptr || previous->indexing != whole.indexing) {
            pc_indexing &gather = indexings_.emplace_back(*whole.indexing);
            gather.flags |= index_dst_by_position;
            gather.dst.stride = static_cast<int64_t>(bytes);
            gather.rejected_address = 0;
            gather.rejected_place = {};
            pc_indexing &scatter = indexings_.emplace_back(*whole.indexing);
            scatter.flags |= index_src_by_position;
            scatter.src.stride = static_cast<int64_t>(bytes);
        }
        read.indexing = &indexings_[indexings_.size() - 2];
        write.indexing = &indexings_.back();
    }

    read.dst = write.src = scratch;
    for (Transfer *half : {&read, &write}) {
        if (!has_array(*half))
            simplify(*half);
    }
    reads_.push_back(read);
    writes_.push_back(write);
}

} // namespace pitchcopy
