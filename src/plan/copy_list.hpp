// Copies in the order added. Neighbours of one shape and pair of places share a transfer, so that
// each costs only its two offsets.
#pragma once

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

    void clear() noexcept;

    std::span<const Transfer> transfers() const noexcept { return transfers_; }
    uint64_t copies() const noexcept { return dst_offsets_.size(); }
    void number(std::vector<NumberedCopies> &numbered, bool writes) const;

private:
    void reserve_offsets(std::vector<uint64_t> &offsets, uint64_t more);
    void point_at_offsets(Transfer &transfer, uint64_t first_copy) const noexcept;

    std::vector<Transfer> transfers_;     // each with its first copy's addresses
    std::vector<uint64_t> first_indices_; // one a transfer
    std::vector<uint64_t> dst_offsets_, src_offsets_;
};

} // namespace pitchcopy
