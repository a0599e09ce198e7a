// How a back end runs a job with PC_JOB_OVERLAPS: as two jobs without, one after the other. The
// first copies every source into dense scratch memory, and the second from there to the
// destinations. The back end owns the scratch memory. Any thread may read a finished split.
#pragma once

#include "core/transfer.hpp"

#include <deque>
#include <vector>

namespace pitchcopy {

// At most the bytes copied: a broadcast source is held once.
uint64_t scratch_bytes(std::span<const Transfer> transfers) noexcept;

class OverlapSplit {
public:
    // `scratch` is a multiple of 16. The halves point at the transfers' own offsets and index
    // values, which must outlive them. Transfers that shared offsets or an indexing still do.
    OverlapSplit(std::span<const Transfer> transfers, uint64_t scratch, const Place &place);
    OverlapSplit(const OverlapSplit &) = delete;
    OverlapSplit &operator=(const OverlapSplit &) = delete;

    std::span<const Transfer> reads() const noexcept { return reads_; }
    std::span<const Transfer> writes() const noexcept { return writes_; }

private:
    void add(const Transfer &whole, const Transfer *previous, uint64_t address, const Place &place);

    std::vector<Transfer> reads_, writes_;
    std::vector<std::vector<uint64_t>> scratch_offsets_;
    std::deque<pc_indexing> indexings_;
};

} // namespace pitchcopy
