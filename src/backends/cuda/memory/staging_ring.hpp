// The pinned rings through which staged copies pass.
#pragma once

#include "backends/cuda/driver/handles.hpp"
#include "backends/cuda/memory/allocation.hpp"
#include "backends/cuda/staging/stream_flag.hpp"

#include <atomic>

namespace pitchcopy::cuda {

struct StreamContext;

// One thread uses a ring at a time. Between copies its slots may still be in use by one stream.
class Ring {
public:
    static constexpr unsigned slots = 8;
    static constexpr uint64_t bytes = 32 << 20;
    // Each slot is followed by a page for its signals.
    static constexpr uint64_t slot_bytes = bytes / slots - 4096;

    const pc_place &place() const noexcept { return memory_.place; }
    uint64_t slot_address(unsigned slot) const noexcept {
        return place().begin + slot * (bytes / slots);
    }
    // The one that has been in use longest.
    unsigned first_slot() const noexcept { return busy_ == 0 ? 0 : (last_ + 1) % slots; }

    // The next use of the slot's word that the stream raises, or of the one that the host does.
    enum Raiser { by_stream, by_host, raisers };
    Signal next_signal(unsigned slot, Raiser raiser) noexcept;

    // Every slot is in use until the stream reaches this point.
    void mark_all(CUstream stream);
    // The slot is in use until the stream reaches this point.
    void mark(unsigned slot, CUstream stream);
    bool is_free(unsigned slot);
    void wait_for(unsigned slot);

private:
    friend class Rings;
    friend struct RingReturn;

    bool allocate() noexcept;
    bool is_idle();

    std::atomic_flag taken_;
    Allocation memory_;
    std::array<Event, slots> events_;
    std::array<std::array<uint32_t, raisers>, slots> signal_uses_{};
    unsigned busy_ = 0; // a bit a slot
    unsigned last_ = 0;
    unsigned long long stream_id_ = 0;
};

struct RingReturn {
    void operator()(Ring *ring) const noexcept { ring->taken_.clear(std::memory_order_release); }
};
using RingLease = std::unique_ptr<Ring, RingReturn>;

class Rings {
public:
    // A ring that no other stream holds, or null. It never waits for one.
    RingLease lease(const StreamContext &lane);
    // Allocates the first ring, if it can.
    void prepare() noexcept;
    // Frees those that no thread is using. Enters `context` only if it is alive.
    void trim(CUcontext context);

private:
    static RingLease take(Ring &ring) noexcept;

    std::array<Ring, 4> rings_;
};

} // namespace pitchcopy::cuda
