#include "backends/cuda/staging/blocking_stager.hpp"

#include "gpu/thresholds.hpp"
#include "threads/task_group.hpp"
#include "threads/thread.hpp"

#include <algorithm>
#include <chrono>

namespace pitchcopy::cuda {
namespace {

// With nothing to do for this long the stream is held up, and the workers go back to the pool.
constexpr std::chrono::microseconds patience{300};

// Piece p of chunk c has the number c * most_pieces + p.
constexpr uint64_t most_pieces = Packing::most_pieces;

// Chunks are opened in order, and each is cut into pieces, which any thread may claim. No
// thread waits for another between chunks. The caller alone speaks to the driver.
class Pipeline {
public:
    Pipeline(const Packing &packing, Ring &ring, const StreamContext &lane)
        : packing_(packing), ring_(ring), lane_(lane), first_slot_(ring.first_slot()),
          chunk_bytes_(chunk_bytes_for(packing.bytes())),
          threads_(packing.threads(lane.options.max_host_threads)) {}

    ~Pipeline() { over_.store(true, std::memory_order_relaxed); }
    Pipeline(const Pipeline &) = delete;
    Pipeline &operator=(const Pipeline &) = delete;

    void upload() {
        for (uint64_t sent = 0; sent < cut_ || more();) {
            if (sent < cut_ && is_done(sent))
                queue(sent++);
            else if (more() && cut_ - sent < Ring::slots && ring_.is_free(slot_of(cut_)))
                open(cut());
            else if (sent < cut_)
                help();
            else
                ring_.wait_for(slot_of(cut_));
        }
    }

    // A slot that an earlier upload still uses is safe, since the same stream overwrites it.
    void download() {
        for (uint64_t opened = 0, done = 0; done < cut_ || more();) {
            if (done < opened && is_done(done))
                ++done;
            else if (opened < cut_ &&
                     (cut_ - opened > 1 || !more() || cut_ - done == Ring::slots) &&
                     ring_.is_free(slot_of(opened)))
                open(opened++);
            else if (more() && cut_ - done < Ring::slots)
                queue(cut());
            else if (done < opened)
                help();
            else
                ring_.wait_for(slot_of(opened));
        }
    }

    void gather() { team_.recruit(threads_ - 1); }

private:
    struct alignas(64) Slot {
        Chunk chunk;
        std::atomic<uint64_t> pieces{0}, pieces_left{0};
    };

    // Nothing overlaps the host's work on an upload's first chunk, or on a download's last, so
    // chunks are short at that end.
    uint64_t next_chunk_bytes() const {
        const uint64_t cut = std::min(cut_bytes_, packing_.bytes());
        const uint64_t from_end = packing_.uploads() ? cut : packing_.bytes() - cut;
        return std::min(std::max(from_end / 2 / 4096 * 4096, thresholds().chunk_least),
                        chunk_bytes_);
    }

    bool more() const { return !packing_.is_end(cursor_); }
    unsigned slot_of(uint64_t chunk) const { return (first_slot_ + chunk) % Ring::slots; }
    bool is_done(uint64_t chunk) const {
        return slots_[slot_of(chunk)].pieces_left.load(std::memory_order_acquire) == 0;
    }

    uint64_t cut() {
        Slot &slot = slots_[slot_of(cut_)];
        slot.chunk =
            packing_.chunk_at(cursor_, next_chunk_bytes(), ring_.slot_address(slot_of(cut_)));
        const uint64_t pieces = packing_.pieces_in(slot.chunk, threads_);
        slot.pieces.store(pieces, std::memory_order_relaxed);
        slot.pieces_left.store(pieces, std::memory_order_relaxed);
        cut_bytes_ += slot.chunk.bytes;
        cursor_ = slot.chunk.end;
        return cut_++;
    }

    void open(uint64_t chunk) {
        open_pieces_.store((chunk + 1) * most_pieces, std::memory_order_release);
        gather();
    }

    void queue(uint64_t chunk) {
        packing_.queue_on_device(slots_[slot_of(chunk)].chunk, ring_.place(), lane_);
        ring_.mark(slot_of(chunk), lane_.stream);
    }

    bool do_piece() noexcept {
        uint64_t number = next_piece_.load(std::memory_order_relaxed);
        uint64_t piece = 0, pieces = 0, next = 0;
        do {
            if (number >= open_pieces_.load(std::memory_order_acquire))
                return false;
            piece = number % most_pieces;
            pieces = slots_[slot_of(number / most_pieces)].pieces.load(std::memory_order_relaxed);
            next = piece + 1 < pieces ? number + 1 : number - piece + most_pieces;
        } while (!next_piece_.compare_exchange_weak(number, next, std::memory_order_relaxed));
        Slot &slot = slots_[slot_of(number / most_pieces)];
        packing_.copy_piece(slot.chunk, piece, pieces);
        slot.pieces_left.fetch_sub(1, std::memory_order_release);
        return true;
    }

    void help() noexcept {
        if (!do_piece())
            threads::relax();
    }

    static void work(void *argument) noexcept {
        auto &self = *static_cast<Pipeline *>(argument);
        auto busy_at = std::chrono::steady_clock::now();
        while (!self.over_.load(std::memory_order_relaxed)) {
            if (self.do_piece())
                busy_at = std::chrono::steady_clock::now();
            else if (std::chrono::steady_clock::now() - busy_at > patience)
                return;
            else
                threads::relax();
        }
    }

    std::array<Slot, Ring::slots> slots_;
    alignas(64) std::atomic<uint64_t> next_piece_{0};
    std::atomic<uint64_t> open_pieces_{0};
    std::atomic<bool> over_{false};
    alignas(64) const Packing &packing_;
    Ring &ring_;
    const StreamContext &lane_;
    const unsigned first_slot_;
    const uint64_t chunk_bytes_;
    const unsigned threads_;
    Cursor cursor_;
    uint64_t cut_ = 0, cut_bytes_ = 0;
    threads::TaskGroup team_{work,
                             this}; // last, so that the workers have left before the rest goes
};

} // namespace

uint64_t chunk_bytes_for(uint64_t bytes) noexcept {
    const Thresholds &limits = thresholds();
    const uint64_t share = (bytes / limits.chunks_wanted + 4096) / 4096 * 4096;
    return std::min({std::max(share, limits.chunk_least), limits.chunk_most, Ring::slot_bytes});
}

void run_pipeline(const Packing &packing, Ring &ring, const StreamContext &lane) {
    Pipeline pipeline(packing, ring, lane);
    pipeline.gather();
    if (packing.uploads())
        pipeline.upload();
    else
        pipeline.download();
}

} // namespace pitchcopy::cuda
