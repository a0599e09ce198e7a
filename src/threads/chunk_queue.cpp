#include "threads/chunk_queue.hpp"

namespace pitchcopy::threads {
namespace {

// With no piece for this long, the GPU is busy with something else, and a worker goes back to the
// pool. The next chunk calls it again.
constexpr std::chrono::microseconds patience{300};

} // namespace

ChunkQueue::ChunkQueue(DoPiece do_piece, void *argument, unsigned threads) noexcept
    : do_piece_(do_piece), argument_(argument), workers_(threads - 1) {}

void ChunkQueue::push(uint64_t pieces) noexcept {
    const uint64_t first = end_ticket_.load(std::memory_order_relaxed);
    OpenChunk &chunk = chunks_[first / max_pieces % max_open_chunks];
    chunk.pieces.store(pieces, std::memory_order_relaxed);
    chunk.pieces_left.store(pieces, std::memory_order_relaxed);
    end_ticket_.store(first + max_pieces, std::memory_order_release);
    wake_workers();
}

void ChunkQueue::help() noexcept {
    if (!claim_and_do_piece())
        relax();
}

bool ChunkQueue::claim_and_do_piece() noexcept {
    uint64_t ticket = next_ticket_.load(std::memory_order_relaxed);
    uint64_t piece = 0, pieces = 0, next = 0;
    do {
        if (ticket >= end_ticket_.load(std::memory_order_acquire))
            return false;
        piece = ticket % max_pieces;
        pieces =
            chunks_[ticket / max_pieces % max_open_chunks].pieces.load(std::memory_order_relaxed);
        next = piece + 1 < pieces ? ticket + 1 : ticket - piece + max_pieces;
    } while (!next_ticket_.compare_exchange_weak(ticket, next, std::memory_order_relaxed));
    const uint64_t chunk = ticket / max_pieces;
    do_piece_(argument_, chunk, piece, pieces);
    chunks_[chunk % max_open_chunks].pieces_left.fetch_sub(1, std::memory_order_release);
    return true;
}

void ChunkQueue::work(void *queue) noexcept {
    auto &self = *static_cast<ChunkQueue *>(queue);
    for (auto busy_at = Clock::now(); !self.closed_.load(std::memory_order_relaxed);) {
        if (self.claim_and_do_piece())
            busy_at = Clock::now();
        else if (Clock::now() - busy_at > patience)
            return;
        else
            relax();
    }
}

} // namespace pitchcopy::threads
