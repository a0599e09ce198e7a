// Staging seen as arithmetic: transfers between host and device become one dense sequence of bytes,
// which is cut into chunks that fit a staging buffer. A chunk has two halves. Its host half is the
// CPU's copy between the user's memory and the buffer: packing, or unpacking. Its device half is
// the GPU's copy between the buffer and device memory.
//
// A Packing refers to its caller's transfers and never changes, so any thread may use it.
#pragma once

#include "backends/host/loops.hpp"
#include "core/transfer.hpp"

#include <functional>

namespace pitchcopy::gpu {

// A place in the dense sequence: so many bytes into one transfer.
struct Cursor {
    size_t transfer = 0;
    uint64_t position = 0;
};

struct Chunk {
    Cursor begin, end;
    uint64_t bytes = 0;
    uint64_t bytes_before = 0; // of the earlier chunks
};

// Both are multiples of 16.
struct ChunkSizes {
    uint64_t least, most;
};

enum class PackingOrder {
    // The CPU reads or writes in sequence, and a kernel does any transposing, flipping or
    // repeating.
    host,
    // The CPU does all that, since the copy engine can only place whole rows.
    device,
};

class Packing {
public:
    // The transfers are all uploads, or all downloads.
    Packing(std::span<const Transfer> transfers, PackingOrder order) noexcept;

    bool uploads() const noexcept { return uploads_; }
    uint64_t bytes() const noexcept { return bytes_; }
    // Bytes of the cache lines that the user's host memory touches.
    uint64_t count_host_traffic() const noexcept;

    // Starting from Chunk{}, these two step through the chunks.
    bool is_last(const Chunk &chunk) const noexcept {
        return chunk.end.transfer == transfers_.size();
    }
    Chunk chunk_after(const Chunk &previous, ChunkSizes sizes) const noexcept;

    // Threads share a host half piece by piece. `buffer` is the address of the chunk's bytes.
    void copy_piece(const Chunk &chunk, uint64_t buffer, uint64_t piece, uint64_t pieces,
                    host::Stores stores, bool prefault) const noexcept;
    // Whether this is a large download into pages that the process has never touched, for which
    // `prefault` pays.
    bool lands_in_fresh_pages() const noexcept;

    // Visits the simplified transfers that make up a device half. The buffer lies in `place`. The
    // buffer side's offsets are written to `offsets`, whose size limits the copies in one visit.
    // `visit` should be a std::ref, so that nothing is allocated.
    void for_each_device_part(const Chunk &chunk, uint64_t buffer, const Place &place,
                              std::span<uint64_t> offsets,
                              const std::function<void(const Transfer &)> &visit) const;

    // A transfer's device half, were all of it one chunk of pinned memory.
    Transfer whole_device_half(const Transfer &transfer) const noexcept;

private:
    Side Transfer::*host_side() const noexcept {
        return uploads_ ? &Transfer::src : &Transfer::dst;
    }
    Side Transfer::*device_side() const noexcept {
        return uploads_ ? &Transfer::dst : &Transfer::src;
    }
    bool is_repeat(const Transfer &transfer, uint32_t axis) const noexcept;
    uint64_t packed_bytes(const Transfer &transfer) const noexcept;
    Transfer in_packing_order(const Transfer &transfer) const noexcept;
    void finish_device_part(Transfer &part, const Transfer &whole,
                            const Place &buffer) const noexcept;
    template <class Visit>
    void for_each_part(const Chunk &chunk, uint64_t buffer, uint64_t from, uint64_t to,
                       Side Transfer::*packed, std::span<uint64_t> offsets, Visit visit) const;

    std::span<const Transfer> transfers_;
    bool uploads_;
    PackingOrder order_;
    uint64_t bytes_ = 0;
};

} // namespace pitchcopy::gpu
