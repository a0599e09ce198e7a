// The pinned buffers through which staged copies pass. A ring is cut into slots, so that the host
// works on some chunks while others cross PCIe.
//
// A context owns up to four rings. One thread at a time leases one, for one call. Between calls the
// ring may still be in use by the stream that it last served, and then only that stream can have
// it. Nobody ever waits for a lease.
#pragma once

#include "backends/cuda/driver/handles.hpp"
#include "backends/cuda/driver/stream_context.hpp"
#include "backends/cuda/memory/allocation.hpp"
#include "backends/cuda/staging/deferred_thread.hpp"
#include "gpu/staging_plan.hpp"

#include <atomic>
#include <optional>

namespace pitchcopy::cuda {

class Ring {
public:
    const pc_place &place() const noexcept { return memory_.place; }

    // The slot is in use until the stream gets here; and so is the ring, if this is the last mark.
    void mark(unsigned slot, CUstream stream);
    bool has_passed_mark(unsigned slot) const { return has_passed(events_[slot]); }
    void wait_for_mark(unsigned slot) const { cu().cuEventSynchronize(events_[slot].get()); }
    // Whether the stream has passed every mark.
    bool is_idle();

    DeferredThread deferred_thread;

private:
    friend class Rings;
    friend struct RingReturn;

    bool allocate() noexcept;
    void free(CUcontext context);

    std::atomic_flag leased_;
    Allocation memory_;
    std::array<Event, gpu::ring_slots> events_;
    std::optional<unsigned> last_mark_; // until the stream is known to have passed it
    unsigned long long stream_id_ = 0;
};

struct RingReturn {
    void operator()(Ring *ring) const noexcept { ring->leased_.clear(std::memory_order_release); }
};
using RingLease = std::unique_ptr<Ring, RingReturn>;

class Rings {
public:
    // A ring that no other stream is using, or null. With `may_allocate`, a new one is pinned if
    // need be, which takes about 10 ms.
    RingLease lease(const StreamContext &target, bool may_allocate = true);
    // Allocates the first ring, if it can.
    void prepare() noexcept;
    // Frees those that are not leased. It makes `context` current only if that is alive.
    void trim(CUcontext context);
    // For a context that has failed for good.
    void abandon_deferred_copies() noexcept;

private:
    static RingLease try_lease(Ring &ring) noexcept;

    std::array<Ring, 4> rings_;
};

} // namespace pitchcopy::cuda
