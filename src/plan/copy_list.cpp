#include "plan/copy_list.hpp"

#include "plan/reserve_more.hpp"

#include <cstring>

namespace pitchcopy {
namespace {

bool alike(const Side &left, const Side &right, uint32_t rank) {
    return std::equal(left.stride, left.stride + rank, right.stride) &&
           std::memcmp(&left.place, &right.place, sizeof(Place)) == 0;
}

bool alike(const Transfer &left, const Transfer &right) {
    return left.form == right.form && left.rank == right.rank &&
           left.row_bytes == right.row_bytes && !has_array(left) &&
           std::equal(left.extent, left.extent + left.rank, right.extent) &&
           alike(left.dst, right.dst, left.rank) && alike(left.src, right.src, left.rank);
}

void append_offsets(LargeVector<uint64_t> &offsets, const Region &region, uint64_t begin,
                    uint64_t end, uint64_t shift) {
    if (region.offsets.empty()) {
        offsets.push_back(shift);
        return;
    }
    const std::span<const uint64_t> given = region.offsets.subspan(begin, end - begin);
    offsets.insert(offsets.end(), given.begin(), given.end());
    if (shift == 0)
        return;
    for (uint64_t &offset : std::span(offsets).last(given.size()))
        offset += shift;
}

} // namespace

void CopyList::reserve(uint64_t more_appends, uint64_t more_copies) {
    reserve_more(transfers_, more_appends);
    reserve_more(first_indices_, more_appends);
    reserve_offsets(dst_offsets_, more_copies);
    reserve_offsets(src_offsets_, more_copies);
}

void CopyList::reserve_offsets(LargeVector<uint64_t> &offsets, uint64_t more) {
    const size_t capacity = offsets.capacity();
    reserve_more(offsets, more);
    if (offsets.capacity() == capacity)
        return;
    uint64_t first_copy = 0;
    for (size_t each = 0; each < transfers_.size(); ++each) {
        if (first_indices_[each] == PC_NO_INDEX)
            continue;
        point_at_offsets(transfers_[each], first_copy);
        first_copy += transfers_[each].count;
    }
}

void CopyList::point_at_offsets(Transfer &transfer, uint64_t first_copy) const noexcept {
    if (transfer.count > 1) {
        transfer.dst.offsets = dst_offsets_.data() + first_copy;
        transfer.src.offsets = src_offsets_.data() + first_copy;
    }
}

void CopyList::append(const Request &request, uint64_t begin, uint64_t end,
                      uint64_t index) noexcept {
    const Transfer &shape = request.transfer;
    if (transfers_.empty() || first_indices_.back() == PC_NO_INDEX ||
        first_indices_.back() + transfers_.back().count != index ||
        !alike(transfers_.back(), shape)) {
        Transfer &fresh = transfers_.emplace_back(shape);
        fresh.count = 0;
        fresh.dst.address += request.dst.offset(begin);
        fresh.src.address += request.src.offset(begin);
        first_indices_.push_back(index);
    }
    Transfer &last = transfers_.back();
    append_offsets(dst_offsets_, request.dst, begin, end, shape.dst.address - last.dst.address);
    append_offsets(src_offsets_, request.src, begin, end, shape.src.address - last.src.address);
    last.count += end - begin;
    point_at_offsets(last, dst_offsets_.size() - last.count);
}

void CopyList::append_group(std::span<const Transfer> transfers) noexcept {
    transfers_.insert(transfers_.end(), transfers.begin(), transfers.end());
    first_indices_.resize(transfers_.size(), PC_NO_INDEX);
}

void CopyList::clear() noexcept {
    transfers_.clear();
    first_indices_.clear();
    dst_offsets_.clear();
    src_offsets_.clear();
}

void CopyList::number(std::vector<NumberedCopies> &numbered, bool writes, bool reads) const {
    for (size_t each = 0; each < transfers_.size(); ++each) {
        if (first_indices_[each] != PC_NO_INDEX)
            numbered.push_back({&transfers_[each], first_indices_[each], writes, reads});
    }
}

} // namespace pitchcopy
