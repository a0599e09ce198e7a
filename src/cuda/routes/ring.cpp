#include "cuda/routes/ring.hpp"

#include "cuda/lane.hpp"

namespace pitchcopy::cuda {

void Ring::mark(unsigned slot, CUstream stream) {
    cu().cuEventRecord(events_[slot].get(), stream);
    busy_ |= 1U << slot;
    last_ = slot;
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
    void *memory = nullptr;
    const pc_status status = guarded(nullptr, [&] {
        for (Event &event : events_)
            event = make_event();
        cu().cuMemHostAlloc(&memory, slots * slot_bytes, CU_MEMHOSTALLOC_DEVICEMAP);
        const auto address = reinterpret_cast<uint64_t>(memory);
        place_ = place_from(facts_about(address), address);
        memory_ = {address, place_.identity};
    });
    if (status != PC_OK) {
        events_ = {};
        if (memory != nullptr)
            cu().cuMemFreeHost.attempt(memory);
    }
    return status == PC_OK;
}

RingLease Rings::take(Ring &ring) noexcept {
    return RingLease(ring.taken_.test_and_set(std::memory_order_acquire) ? nullptr : &ring);
}

RingLease Rings::lease(const Lane &lane) {
    if (cu().missing(Need::staging) != nullptr)
        return nullptr;
    const unsigned long long stream_id = lane.stream_id();
    for (const bool may_allocate : {false, true}) {
        for (Ring &candidate : rings_) {
            RingLease ring = take(candidate);
            if (!ring || (ring->memory_.address == 0 && !may_allocate))
                continue;
            if (ring->memory_.address == 0 && !ring->allocate())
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
    if (ring && ring->memory_.address == 0 && cu().missing(Need::staging) == nullptr)
        ring->allocate();
}

void Rings::trim(CUcontext context) {
    for (Ring &candidate : rings_) {
        const RingLease ring = take(candidate);
        if (!ring || ring->memory_.address == 0 || !ring->memory_.alive())
            continue;
        const Entered entered(context);
        if (!ring->is_idle())
            ring->wait_for(ring->last_);
        ring->busy_ = 0;
        cu().cuMemFreeHost(reinterpret_cast<void *>(ring->memory_.address));
        ring->memory_ = {};
        ring->events_ = {};
    }
}

} // namespace pitchcopy::cuda
