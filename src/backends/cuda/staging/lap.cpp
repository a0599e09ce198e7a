#include "backends/cuda/staging/lap.hpp"

#include "threads/task_group.hpp"

namespace pitchcopy::cuda {

Lap::Lap(std::shared_ptr<const OwnedPacking> owned, std::span<const Stage> stages,
         unsigned workers) noexcept
    : owned_(std::move(owned)), workers_(workers) {
    uint64_t pieces = 0;
    for (size_t slot = 0; slot < stages.size(); ++slot) {
        Share &share = shares_[slot];
        share.stage = stages[slot];
        share.first_piece = pieces;
        share.end_piece = pieces += owned_->packing.pieces_in(share.stage.chunk, workers + 1);
        share.pieces_left = share.end_piece - share.first_piece;
    }
}

void Lap::open(size_t stages) noexcept {
    open_pieces_.store(shares_[stages - 1].end_piece, std::memory_order_release);
    if (workers_ == 0)
        return work(this);
    if (openings_.fetch_add(1) != 0)
        return;
    for_leader_ = weak_from_this().lock();
    const auto meanwhile = [](void *self) noexcept { return static_cast<Lap *>(self)->do_piece(); };
    if (!threads::hand_over(lead, meanwhile, this, workers_)) {
        for_leader_.reset();
        openings_.store(0);
    }
}

void Lap::wait_for_opened() const noexcept {
    const uint64_t open_pieces = open_pieces_.load();
    for (const Share &share : shares_) {
        if (share.end_piece != 0 && share.end_piece <= open_pieces)
            share.stage.done.wait();
    }
}

bool Lap::do_piece() noexcept {
    uint64_t number = next_piece_.load(std::memory_order_relaxed);
    do {
        if (number >= open_pieces_.load(std::memory_order_acquire))
            return false;
    } while (!next_piece_.compare_exchange_weak(number, number + 1, std::memory_order_relaxed));
    Share *share = shares_.data();
    while (number >= share->end_piece)
        ++share;
    owned_->packing.copy_piece(share->stage.chunk, number - share->first_piece,
                               share->end_piece - share->first_piece);
    if (share->pieces_left.fetch_sub(1, std::memory_order_acq_rel) == 1)
        share->stage.done.raise();
    return true;
}

void Lap::work(void *argument) noexcept {
    while (static_cast<Lap *>(argument)->do_piece()) {
    }
}

// Helpers leave when they run out of pieces, so each opening calls them back.
void Lap::lead(void *argument) noexcept {
    const std::shared_ptr<Lap> self = std::move(static_cast<Lap *>(argument)->for_leader_);
    threads::TaskGroup team(work, argument);
    for (unsigned seen = 0;;) {
        if (const unsigned openings = self->openings_.load(); openings != seen) {
            seen = openings;
            team.recruit(self->workers_ - 1);
        }
        if (unsigned expected = seen;
            !self->do_piece() && self->openings_.compare_exchange_strong(expected, 0))
            return;
    }
}

} // namespace pitchcopy::cuda
