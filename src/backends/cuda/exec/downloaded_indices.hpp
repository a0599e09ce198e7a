// One indexed copy whose device indices the host must read, because a side is pageable or no kernel
// can run. This holds the host's copies of the indices, the count and the counter of rejected
// pairs, and turns them into ordinary transfers with offsets.
//
// One thread uses it at a time: the caller, or a graph's host node at each replay.
#pragma once

#include "core/indexing.hpp"
#include "core/owned_transfers.hpp"

namespace pitchcopy::cuda {

class DownloadedIndices {
public:
    // `buffers` are the transfers that share one pc_indexing. They are copied.
    explicit DownloadedIndices(std::span<const Transfer> buffers);

    // Appends the copies that bring what is in device memory here.
    void add_downloads(std::vector<Transfer> &transfers);
    // Once those have run: the copies that the indices name. It allocates nothing.
    std::span<const Transfer> resolve() noexcept;
    // Appends the copy that then takes the counter back, if there is one.
    void add_counter_upload(std::vector<Transfer> &transfers);

private:
    const pc_indexing &indexing() const noexcept { return *buffers_.view().front().indexing; }

    OwnedTransfers buffers_;
    std::vector<unsigned char> dst_values_, src_values_;
    int64_t count_bytes_ = 0; // as downloaded; it may fill only the first four
    uint64_t rejected_ = 0;
    ResolvedIndices resolved_;
    std::vector<Transfer> copies_;
};

} // namespace pitchcopy::cuda
