#include "backends/cuda/staging/ring.hpp"

namespace pitchcopy::cuda {

void Ring::mark(unsigned slot, CUstream stream) {
    cu().cuEventRecord(events_[slot].get(), stream);
    last_mark_ = slot;
}

bool Ring::is_idle() {
    if (last_mark_ && has_passed_mark(*last_mark_))
        last_mark_.reset();
    return !last_mark_;
}

bool Ring::allocate() noexcept {
    const pc_status status = guarded(nullptr, [&] {
        for (Event &event : events_)
            event = make_event();
        memory_.allocate(PC_KIND_PINNED, gpu::ring_bytes);
    });
    if (status != PC_OK)
        events_ = {};
    return status == PC_OK;
}

void Ring::free(CUcontext context) {
    const ContextGuard guard(context);
    if (last_mark_)
        wait_for_mark(*last_mark_);
    last_mark_.reset();
    deferred_thread.stop();
    deferred_thread.unpin_counters();
    memory_.free();
    events_ = {};
}

RingLease Rings::try_lease(Ring &ring) noexcept {
    return RingLease(ring.leased_.test_and_set(std::memory_order_acquire) ? nullptr : &ring);
}

RingLease Rings::lease(const StreamContext &target, bool may_allocate) {
    if (cu().missing(Need::staging) != nullptr)
        return nullptr;
    const unsigned long long stream_id = target.stream_id();
    for (const bool allocating : {false, may_allocate}) {
        for (Ring &candidate : rings_) {
            RingLease ring = try_lease(candidate);
            if (!ring || (!ring->memory_ && !allocating))
                continue;
            if (!ring->memory_ && !ring->allocate())
                return nullptr;
            if (ring->stream_id_ == stream_id || ring->is_idle()) {
                ring->stream_id_ = stream_id;
                return ring;
            }
        }
    }
    return nullptr;
}

void Rings::prepare() noexcept {
    const RingLease ring = try_lease(rings_.front());
    if (ring && !ring->memory_)
        ring->allocate();
}

void Rings::trim(CUcontext context) {
    for (Ring &candidate : rings_) {
        const RingLease ring = try_lease(candidate);
        if (!ring || !ring->memory_)
            continue;
        if (ring->memory_.alive()) {
            ring->free(context);
        } else if (ring->memory_.is_gone()) {
            ring->deferred_thread.abandon_all();
            ring->deferred_thread.stop();
        }
    }
}

void Rings::abandon_deferred_copies() noexcept {
    for (Ring &ring : rings_)
        ring.deferred_thread.abandon_all();
}

} // namespace pitchcopy::cuda
