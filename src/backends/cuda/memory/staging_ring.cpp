#include "backends/cuda/memory/staging_ring.hpp"

#include "backends/cuda/driver/stream_context.hpp"
#include "backends/cuda/memory/pointer.hpp"

namespace pitchcopy::cuda {

Signal Ring::next_signal(unsigned slot, Raiser raiser) noexcept {
    constexpr uint64_t apart = 128; // so that they share no cache line
    const uint64_t address = slot_address(slot) + slot_bytes + raiser * apart;
    return {reinterpret_cast<uint32_t *>(address), device_address(place(), address),
            ++signal_uses_[slot][raiser]};
}

void Ring::mark(unsigned slot, CUstream stream) {
    cu().cuEventRecord(events_[slot].get(), stream);
    busy_ |= 1U << slot;
    last_ = slot;
}

void Ring::mark_all(CUstream stream) {
    for (unsigned slot = 0; slot < slots; ++slot)
        mark(slot, stream);
}

bool Ring::is_free(unsigned slot) {
    if ((busy_ >> slot & 1) != 0 && !has_passed(events_[slot]))
        return false;
    busy_ &= ~(1U << slot);
    return true;
}

void Ring::wait_for(unsigned slot) {
    cu().cuEventSynchronize(events_[slot].get());
    busy_ &= ~(1U << slot);
}

bool Ring::is_idle() {
    if (busy_ != 0 && is_free(last_))
        busy_ = 0;
    return busy_ == 0;
}

bool Ring::allocate() noexcept {
    const pc_status status = guarded(nullptr, [&] {
        for (Event &event : events_)
            event = make_event();
        memory_.allocate(PC_KIND_PINNED, bytes);
        for (unsigned slot = 0; slot < slots; ++slot) {
            for (const Raiser raiser : {by_stream, by_host})
                next_signal(slot, raiser).raise();
        }
    });
    if (status != PC_OK)
        events_ = {};
    return status == PC_OK;
}

RingLease Rings::take(Ring &ring) noexcept {
    return RingLease(ring.taken_.test_and_set(std::memory_order_acquire) ? nullptr : &ring);
}

RingLease Rings::lease(const StreamContext &lane) {
    if (cu().missing(Need::staging) != nullptr)
        return nullptr;
    const unsigned long long stream_id = lane.stream_id();
    for (const bool may_allocate : {false, true}) {
        for (Ring &candidate : rings_) {
            RingLease ring = take(candidate);
            if (!ring || (!ring->memory_ && !may_allocate))
                continue;
            if (!ring->memory_ && !ring->allocate())
                return nullptr;
            if (ring->is_idle() || ring->stream_id_ == stream_id) {
                ring->stream_id_ = stream_id;
                return ring;
            }
        }
    }
    return nullptr;
}

void Rings::prepare() noexcept {
    const RingLease ring = take(rings_.front());
    if (ring && !ring->memory_)
        ring->allocate();
}

void Rings::trim(CUcontext context) {
    for (Ring &candidate : rings_) {
        const RingLease ring = take(candidate);
        if (!ring || !ring->memory_ || !ring->memory_.alive())
            continue;
        const ContextGuard guard(context);
        if (!ring->is_idle())
            ring->wait_for(ring->last_);
        ring->busy_ = 0;
        ring->memory_.free();
        ring->events_ = {};
    }
}

} // namespace pitchcopy::cuda
