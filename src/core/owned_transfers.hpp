// A deep copy of a job's transfers, for host work that runs after the call has returned. It owns
// their offsets and any indices in host memory. Once made, any thread may read it.
#pragma once

#include "core/transfer.hpp"

#include <deque>
#include <vector>

namespace pitchcopy {

class OwnedTransfers {
public:
    // Neighbours that share offsets or an indexing still do.
    explicit OwnedTransfers(std::span<const Transfer> transfers);
    OwnedTransfers(const OwnedTransfers &) = delete;
    OwnedTransfers &operator=(const OwnedTransfers &) = delete;

    std::span<const Transfer> view() const noexcept { return transfers_; }

private:
    const uint64_t *keep(const void *words, uint64_t bytes);

    std::vector<Transfer> transfers_;
    std::vector<std::vector<uint64_t>> arrays_;
    std::deque<pc_indexing> indexings_;
};

} // namespace pitchcopy
