#include "backends/host/shared_job.hpp"

#include "backends/host/pieces.hpp"
#include "backends/host/row_block.hpp"
#include "backends/host/thresholds.hpp"
#include "threads/task_group.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

namespace pitchcopy::host {
namespace {

// Think of the transfers laid end to end, each as long as its weight. That length is cut into equal
// grains, and a thread claims one by taking its number, a ticket, from an atomic counter. Each
// thread has a range of tickets of its own, and steals from the others' when that is used up.
class SharedJob {
public:
    SharedJob(std::span<const Transfer> transfers, unsigned threads, Stores stores)
        : transfers_(transfers), threads_(threads), stores_(stores),
          transfers_per_mark_(divide_up(transfers.size(), marks_.size())) {
        for (size_t first = 0; first < transfers.size(); first += transfers_per_mark_) {
            marks_[mark_count_++] = weight_;
            for (const Transfer &transfer :
                 transfers.subspan(first, least(transfers_per_mark_, transfers.size() - first)))
                weight_ += weight(transfer);
        }
        grain_ = std::clamp(divide_up(weight_, threads * threshold::pieces_per_thread),
                            threshold::least_piece, threshold::most_piece);
        const uint64_t tickets = divide_up(weight_, grain_);
        for (unsigned range = 0; range < threads; ++range) {
            ranges_[range].next.store(tickets * range / threads, std::memory_order_relaxed);
            ranges_[range].end = tickets * (range + 1) / threads;
        }
    }

    void work(unsigned seat) {
        Cursor cursor;
        for (unsigned turn = 0; turn < threads_; ++turn) {
            TicketRange &range = ranges_[(seat + turn) % threads_];
            while (range.next.load(std::memory_order_relaxed) < range.end) {
                const uint64_t ticket = range.next.fetch_add(1, std::memory_order_relaxed);
                if (ticket < range.end)
                    copy_stretch(cursor, ticket * grain_, least((ticket + 1) * grain_, weight_));
            }
        }
    }

private:
    struct alignas(line_bytes) TicketRange {
        std::atomic<uint64_t> next;
        uint64_t end;
    };

    // A thread's place among the transfers.
    struct Cursor {
        size_t index = 0;
        uint64_t start = 0;
        std::optional<Pieces> pieces;
    };

    void seek_mark(Cursor &cursor, uint64_t position) const {
        const uint64_t *mark =
            std::upper_bound(marks_.data(), marks_.data() + mark_count_, position) - 1;
        if (cursor.start < *mark || cursor.start > position) {
            cursor.index = static_cast<size_t>(mark - marks_.data()) * transfers_per_mark_;
            cursor.start = *mark;
        }
    }

    void copy_stretch(Cursor &cursor, uint64_t begin, uint64_t end) const {
        seek_mark(cursor, begin);
        while (cursor.start < end) {
            const Transfer &transfer = transfers_[cursor.index];
            const uint64_t length = weight(transfer), finish = cursor.start + length;
            if (begin <= cursor.start && finish <= end)
                copy_here(transfer, stores_);
            else if (begin < finish)
                copy_part(cursor, most(begin, cursor.start) - cursor.start,
                          least(end, finish) - cursor.start, length);
            if (finish > end)
                return;
            ++cursor.index;
            cursor.start = finish;
        }
    }

    void copy_part(Cursor &cursor, uint64_t begin, uint64_t end, uint64_t length) const {
        const Transfer &transfer = transfers_[cursor.index];
        if (!cursor.pieces || &cursor.pieces->whole() != &transfer)
            cursor.pieces.emplace(transfer, grain_);
        const Pieces &pieces = *cursor.pieces;
        const auto piece_at = [&](uint64_t position) {
            return static_cast<uint64_t>(__uint128_t{position} * pieces.count() / length);
        };
        for (uint64_t piece = piece_at(begin), last = piece_at(end); piece < last; ++piece)
            copy_here(pieces[piece], stores_);
    }

    std::span<const Transfer> transfers_;
    unsigned threads_;
    Stores stores_;
    uint64_t weight_ = 0, grain_ = 0;
    // Where every so many transfers start, so that finding a ticket's needs only a short scan.
    std::array<uint64_t, 128> marks_{};
    size_t mark_count_ = 0, transfers_per_mark_;
    std::array<TicketRange, threads::max_threads> ranges_{};
};

} // namespace

void copy_shared(std::span<const Transfer> transfers, unsigned threads, Stores stores) noexcept {
    SharedJob job(transfers, threads, stores);
    threads::TaskGroup team(
        [](void *shared, unsigned seat) noexcept { static_cast<SharedJob *>(shared)->work(seat); },
        &job);
    team.recruit(threads - 1);
    job.work(0);
}

} // namespace pitchcopy::host
