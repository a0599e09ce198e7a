// Transfers between host and device as one packed run of bytes, cut into chunks that fit a buffer.
// Each chunk has a host half, between the host side and the buffer, and a device half.
#pragma once

#include "backends/cuda/driver/stream_context.hpp"
#include "backends/host/copy.hpp"
#include "core/split.hpp"

namespace pitchcopy::cuda {

struct Cursor {
    size_t transfer = 0;
    uint64_t position = 0;
};

struct Chunk {
    Cursor begin, end;
    uint64_t bytes = 0;
    uint64_t buffer = 0; // its address
};

class Packing {
public:
    // The transfers all go one way. With kernels, bytes are packed in the host's order and the
    // device does any turning; without, in the device's order, which is all that the engine knows.
    Packing(std::span<const Transfer> transfers, bool kernels) noexcept;

    std::span<const Transfer> transfers() const noexcept { return transfers_; }
    bool uploads() const noexcept { return uploads_; }
    bool kernels() const noexcept { return kernels_; }
    uint64_t bytes() const noexcept { return bytes_; }
    // How many pay for the host halves, given the caller's cap or 0.
    unsigned threads(uint32_t max_host_threads) const noexcept;

    bool is_end(const Cursor &cursor) const noexcept {
        return cursor.transfer == transfers_.size();
    }
    // `most_bytes` is a multiple of 16.
    Chunk chunk_at(const Cursor &cursor, uint64_t most_bytes, uint64_t buffer) const noexcept;

    // Threads share a chunk's host half piece by piece.
    static constexpr uint64_t most_pieces = 256;
    uint64_t pieces_in(const Chunk &chunk, unsigned threads) const noexcept;
    void copy_piece(const Chunk &chunk, uint64_t piece, uint64_t pieces) const noexcept;
    // The whole host half, with the workers' help.
    void copy_on_host(const Chunk &chunk, uint32_t max_host_threads) const noexcept;
    void queue_on_device(const Chunk &chunk, const Place &buffer, const StreamContext &lane) const;

    // A transfer's device half, were it one chunk in pinned memory at `buffer`.
    Transfer device_half(const Transfer &transfer, const Place &buffer) const noexcept;

private:
    Side Transfer::*host_side() const noexcept {
        return uploads_ ? &Transfer::src : &Transfer::dst;
    }
    Side Transfer::*device_side() const noexcept {
        return uploads_ ? &Transfer::dst : &Transfer::src;
    }
    host::Stores stores() const noexcept;
    bool is_repeat(const Transfer &transfer, uint32_t axis) const noexcept;
    uint64_t packed_bytes(const Transfer &transfer) const noexcept;
    Transfer arranged(const Transfer &transfer) const noexcept;
    void finish_device_half(Transfer &box, const Transfer &whole,
                            const Place &buffer) const noexcept;
    template <class Visit>
    void each_box(const Chunk &chunk, uint64_t from, uint64_t to, Side Transfer::*packed,
                  Visit visit) const;

    std::span<const Transfer> transfers_;
    bool uploads_, kernels_;
    uint64_t bytes_ = 0, host_traffic_ = 0;
};

// For host halves that run after the call has returned.
struct OwnedPacking {
    OwnedPacking(std::span<const Transfer> given, bool kernels)
        : transfers(given), packing(transfers.view(), kernels) {}

    OwnedTransfers transfers;
    Packing packing;
};

} // namespace pitchcopy::cuda
