#include "backends/cuda/staging/staged.hpp"

#include "backends/cuda/exec/memcpy.hpp"
#include "backends/cuda/memory/kernel_access.hpp"
#include "backends/cuda/staging/blocking_stager.hpp"
#include "backends/cuda/staging/sharing.hpp"
#include "gpu/schedule.hpp"

#include <algorithm>

namespace pitchcopy::cuda {
namespace {

constexpr Place any_pinned{PC_KIND_PINNED, 0, 0, 0, 0, 0, 0, {}};

// Loading the kernels may wait, so it is left until one would be of use.
bool use_kernels(std::span<const Transfer> transfers, const StreamContext &lane) {
    if ((lane.options.flags & PC_FLAG_NO_KERNELS) != 0)
        return false;
    for (const Transfer &transfer : transfers) {
        const Side &side = is_host(transfer.src) ? transfer.dst : transfer.src;
        if (!is_array(side) && why_out_of_reach(side, lane.context) != nullptr)
            return false;
    }
    if (transfers.size() == 1) {
        const Transfer half = Packing(transfers, true).device_half(transfers.front(), any_pinned);
        if (has_array(half) || (engine_calls(half, lane.context.traits) == 1 &&
                                !kernel_places_chunk(half, lane.context.traits)))
            return false;
    }
    return lane.context.module.load() == nullptr;
}

uint64_t count_calls(const Packing &packing, uint64_t chunk_bytes, const DeviceTraits &traits) {
    const uint64_t chunks = (packing.bytes() - 1) / chunk_bytes + 1;
    if (packing.kernels())
        return chunks;
    uint64_t calls = 0;
    for (const Transfer &transfer : packing.transfers())
        calls += engine_calls(packing.device_half(transfer, any_pinned), traits);
    return calls + chunks - 1;
}

bool is_pinned(const Packing &packing) {
    const Transfer &first = packing.transfers().front();
    return (packing.uploads() ? first.src : first.dst).place.kind == PC_KIND_PINNED;
}

} // namespace

Staging::Staging(std::span<const Transfer> transfers, Ring *ring, const StreamContext &lane)
    : lane_(lane), ring_(ring),
      packing_(transfers, (ring != nullptr || lane.capturing) && use_kernels(transfers, lane)),
      buffer_bytes_(std::min(Ring::slot_bytes, (packing_.bytes() / 16 + transfers.size()) * 16)) {
    if (lane.capturing)
        graph_buffer_ = lane.context.graph_buffers.take(buffer_bytes_);
    else if (ring == nullptr)
        pageable_buffer_ = std::make_unique_for_overwrite<unsigned char[]>(buffer_bytes_);
}

uint64_t Staging::driver_calls() const noexcept {
    return count_calls(packing_, Ring::slot_bytes, lane_.context.traits);
}

void Staging::run() const try {
    if (lane_.capturing)
        return record();
    if (ring_ != nullptr && is_pinned(packing_))
        return run_shared(packing_, *ring_, lane_);
    // Earlier work may still be writing the source: a host function can, even if it is pageable.
    // With no ring, waiting here and not inside a pageable copy leaves the driver's buffers free.
    if (packing_.uploads() || ring_ == nullptr)
        cu().cuStreamSynchronize(lane_.stream);
    if (ring_ != nullptr)
        run_pipeline(packing_, *ring_, lane_);
    else
        run_in_turn();
} catch (...) {
    // The buffer may be in use with no event to say so.
    if (!lane_.capturing)
        cu().cuStreamSynchronize.attempt(lane_.stream);
    throw;
}

void Staging::run_in_turn() const {
    const auto buffer = reinterpret_cast<uint64_t>(pageable_buffer_.get());
    for (Chunk chunk; !packing_.is_end(chunk.end);) {
        chunk = packing_.chunk_at(chunk.end, buffer_bytes_, buffer);
        if (packing_.uploads())
            packing_.copy_on_host(chunk, lane_.options.max_host_threads);
        packing_.queue_on_device(chunk, Place{}, lane_);
        if (!packing_.uploads() || lane_.context.traits.reads_pageable)
            cu().cuStreamSynchronize(lane_.stream);
        if (!packing_.uploads())
            packing_.copy_on_host(chunk, lane_.options.max_host_threads);
    }
}

// The graph runs the host halves too. One buffer serves every chunk, so they take turns.
void Staging::record() const {
    const auto owned =
        std::make_shared<const OwnedPacking>(packing_.transfers(), packing_.kernels());
    const Place &buffer = graph_buffer_->place();
    for (Chunk chunk; !packing_.is_end(chunk.end);) {
        chunk = packing_.chunk_at(chunk.end, buffer_bytes_, buffer.begin);
        const auto host_half = [owned, held = graph_buffer_, chunk,
                                threads = lane_.options.max_host_threads] {
            owned->packing.copy_on_host(chunk, threads);
        };
        if (packing_.uploads())
            queue_host_task(lane_, host_half);
        packing_.queue_on_device(chunk, buffer, lane_);
        if (!packing_.uploads())
            queue_host_task(lane_, host_half);
    }
}

uint64_t staged_calls(std::span<const Transfer> transfers, const StreamContext &lane) {
    const Packing packing(transfers, use_kernels(transfers, lane));
    return count_calls(packing, chunk_bytes_for(packing.bytes()), lane.context.traits);
}

} // namespace pitchcopy::cuda
