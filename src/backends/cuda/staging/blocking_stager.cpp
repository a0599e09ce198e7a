#include "backends/cuda/staging/blocking_stager.hpp"

#include "gpu/stager.hpp"

namespace pitchcopy::cuda {
namespace {

// An event after each device half says when its slot can be used again. A download may overwrite
// slots that an earlier copy still uses, since that copy is ahead of it on the same stream.
class ThroughRing final : public gpu::DeviceHalves {
public:
    ThroughRing(const StagedCopy &copy, Ring &ring) noexcept : copy_(copy), ring_(ring) {}

    void start(uint64_t number, const gpu::Chunk &chunk) override {
        copy_.queue_device_half(number, chunk);
        ring_.mark(slot_of(number), copy_.target.stream);
    }
    bool has_finished(uint64_t number) override {
        return number < finished_ || ring_.has_passed_mark(slot_of(number));
    }
    void wait_for(uint64_t number) override {
        ring_.wait_for_mark(slot_of(number));
        finished_ = number + 1;
    }

private:
    unsigned slot_of(uint64_t number) const noexcept {
        return static_cast<unsigned>(number % copy_.step.staging.slots);
    }

    const StagedCopy &copy_;
    Ring &ring_;
    uint64_t finished_ = 0; // chunks that have been waited for
};

// The driver is done with a pageable source when it returns, unless the GPU reads it in place.
class ThroughPageableBuffer final : public gpu::DeviceHalves {
public:
    explicit ThroughPageableBuffer(const StagedCopy &copy) noexcept : copy_(copy) {}

    void start(uint64_t number, const gpu::Chunk &chunk) override {
        copy_.queue_device_half(number, chunk);
        if (!copy_.packing.uploads() || copy_.inputs.device->reads_pageable)
            cu().cuStreamSynchronize(copy_.target.stream);
    }
    bool has_finished(uint64_t) override { return true; }
    void wait_for(uint64_t) override {}

private:
    const StagedCopy &copy_;
};

void stage_through(gpu::DeviceHalves &&device, const StagedCopy &copy) try {
    gpu::stage(copy.packing, copy.step.staging, copy.buffer, device);
} catch (...) {
    // The buffer may be in use with no event to say so.
    cu().cuStreamSynchronize.attempt(copy.target.stream);
    throw;
}

} // namespace

void stage_blocking(const StagedCopy &copy, Ring &ring) {
    stage_through(ThroughRing(copy, ring), copy);
}

void stage_unpinned(const StagedCopy &copy) {
    stage_through(ThroughPageableBuffer(copy), copy);
}

} // namespace pitchcopy::cuda
