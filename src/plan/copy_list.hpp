// The transfers of a plan or list, in the order added. Neighbours of one shape and pair of places
// share a transfer, so that each costs only its two offsets. Changing it needs exclusive use.
#pragma once

#include "core/huge_pages.hpp"
#include "core/overlap/overlap.hpp"
#include "core/request.hpp"

#include <vector>

namespace pitchcopy {

class CopyList {
public:
    // May move the transfers, but changes no copy.
    void reserve(uint64_t more_appends, uint64_t more_copies);

    // Adds the request's copies [begin, end), for which there is room. `index` is the plan's number
    // for the first of them.
    void append(const Request &request, uint64_t begin, uint64_t end, uint64_t index) noexcept;

    // Adds a CopyGroup's transfers, for which there is room. They keep their own offsets.
    void append_group(std::span<const Transfer> transfers) noexcept;

    void clear() noexcept;

    std::span<const Transfer> transfers() const noexcept { return transfers_; }

    // Adds every transfer but the groups', with the sides that are to take part.
    void number(std::vector<NumberedCopies> &numbered, bool writes, bool reads) const;

private:
    void reserve_offsets(LargeVector<uint64_t> &offsets, uint64_t more);
    void point_at_offsets(Transfer &transfer, uint64_t first_copy) const noexcept;

    LargeVector<Transfer> transfers_;     // each with its first copy's addresses
    LargeVector<uint64_t> first_indices_; // one a transfer; PC_NO_INDEX for a group's
    LargeVector<uint64_t> dst_offsets_, src_offsets_;
};

} // namespace pitchcopy
