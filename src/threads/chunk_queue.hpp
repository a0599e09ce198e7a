// A queue of chunks of work, each cut into pieces that any thread may claim. No thread waits for
// another between chunks, and the work is done however few workers join in.
//
// One thread owns the queue, and alone calls its functions. The workers are borrowed from the pool,
// and have all left when it is destroyed.
#pragma once

#include "threads/task_group.hpp"
#include "threads/thread.hpp"

#include <array>
#include <atomic>

namespace pitchcopy::threads {

class ChunkQueue {
public:
    static constexpr unsigned max_open_chunks = 8; // pushed, and not yet done
    static constexpr uint64_t max_pieces = 256;    // in a chunk

    using DoPiece = void (*)(void *argument, uint64_t chunk, uint64_t piece,
                             uint64_t pieces) noexcept;

    // `threads` counts the owner.
    ChunkQueue(DoPiece do_piece, void *argument, unsigned threads) noexcept;
    // Pieces that nobody has claimed are dropped.
    ~ChunkQueue() { closed_.store(true, std::memory_order_relaxed); }
    ChunkQueue(const ChunkQueue &) = delete;
    ChunkQueue &operator=(const ChunkQueue &) = delete;

    // Wakes the workers ahead of the first `push`, which would otherwise do so. It takes the
    // calling thread about 2 us for each worker that is asleep.
    void wake_workers() noexcept { group_.recruit(workers_); }
    // Chunks are numbered from 0 as they are pushed.
    void push(uint64_t pieces) noexcept;
    // For one of the last `max_open_chunks`. If so, all that its pieces wrote is visible.
    bool is_done(uint64_t chunk) const noexcept {
        return chunks_[chunk % max_open_chunks].pieces_left.load(std::memory_order_acquire) == 0;
    }
    // Does one piece, or pauses for a moment if all are claimed.
    void help() noexcept;

private:
    struct alignas(cache_line_bytes) OpenChunk {
        std::atomic<uint64_t> pieces{0}, pieces_left{0};
    };

    bool claim_and_do_piece() noexcept;
    static void work(void *queue) noexcept;

    std::array<OpenChunk, max_open_chunks> chunks_;
    // Piece p of chunk c has the ticket c * max_pieces + p.
    alignas(cache_line_bytes) std::atomic<uint64_t> next_ticket_{0};
    std::atomic<uint64_t> end_ticket_{0};
    std::atomic<bool> closed_{false};
    alignas(cache_line_bytes) const DoPiece do_piece_;
    void *const argument_;
    const unsigned workers_;
    TaskGroup group_{work, this}; // last, so that the workers have left before the rest goes
};

} // namespace pitchcopy::threads
