#include "gpu/staging_plan.hpp"

#include "core/saturate.hpp"
#include "gpu/cost_model.hpp"
#include "gpu/pitched_calls.hpp"

#include <algorithm>
#include <array>

namespace pitchcopy::gpu {
namespace {

bool is_one_copy(std::span<const Transfer> transfers) {
    return transfers.size() == 1 && transfers.front().dst.offsets == nullptr;
}

// Loading the kernels can wait for others that are running, so they are used only where they pay.
bool kernels_pay(std::span<const Transfer> transfers, const RouteInputs &inputs) {
    const DeviceProfile &device = *inputs.device;
    if (!is_one_copy(transfers))
        return true;
    const Transfer half =
        Packing(transfers, PackingOrder::host).whole_device_half(transfers.front());
    // A deferred copy's caller queues all the chunks, and a copy is quicker to queue than a launch.
    const bool large = total_bytes(half) >= thresholds().kernel_chunks_from_bytes;
    if ((large && !inputs.deferred()) || count_pitched_calls(half, device.max_pitch) > 1)
        return true;
    const DirectCosts costs = direct_costs(half, 1, device);
    return costs.kernel_ns < costs.engine_ns;
}

Stager stager_for(const RouteInputs &inputs) {
    if (inputs.capturing)
        return Stager::captured;
    if (!inputs.has_ring)
        return Stager::unpinned;
    return inputs.deferred() ? Stager::stream_ordered : Stager::calling_thread;
}

bool uses_streaming_stores(const Packing &packing, const StagingPlan &plan) {
    const Thresholds &limits = thresholds();
    if (!packing.uploads())
        return packing.bytes() >= limits.stream_unpack_from_bytes;
    // The driver copies an unpinned staging buffer on the CPU, so that is best left in the cache.
    if (plan.stager == Stager::unpinned)
        return false;
    return packing.bytes() <
           (plan.uses_kernels() ? limits.stream_pack_to_bytes : limits.engine_stream_pack_to_bytes);
}

Place pinned_slot(const StagingPlan &plan) {
    Place slot{};
    slot.kind = PC_KIND_PINNED;
    slot.end = plan.slot_bytes;
    return slot;
}

} // namespace

uint64_t StagingPlan::pieces_in(const Chunk &chunk, uint64_t most_pieces) const noexcept {
    if (threads == 1)
        return 1;
    const uint64_t traffic = chunk.bytes * traffic_per_byte;
    const Thresholds &limits = thresholds();
    const uint64_t piece =
        std::clamp<uint64_t>(traffic / (limits.pieces_a_thread * threads),
                             limits.least_piece_traffic, limits.most_piece_traffic);
    return std::min({(traffic - 1) / piece + 1, (chunk.bytes - 1) / 64 + 1, most_pieces});
}

StagingPlan plan_staging(std::span<const Transfer> transfers, bool kernels_allowed,
                         const RouteInputs &inputs) noexcept {
    const Thresholds &limits = thresholds();
    StagingPlan plan{};
    plan.stager = stager_for(inputs);
    const bool kernels =
        kernels_allowed && plan.stager != Stager::unpinned && kernels_pay(transfers, inputs);
    plan.order = kernels ? PackingOrder::host : PackingOrder::device;
    const Packing packing(transfers, plan.order);
    const uint64_t host_traffic = packing.count_host_traffic();
    plan.threads = staging_threads(packing.bytes(), host_traffic, !packing.uploads(), inputs);
    plan.traffic_per_byte = std::max<uint64_t>(host_traffic / packing.bytes(), 1);
    plan.stores =
        uses_streaming_stores(packing, plan) ? host::Stores::streaming : host::Stores::cached;

    if (!plan.uses_ring()) {
        // With one slot nothing overlaps, so chunks are as large as they can be.
        const uint64_t all_padded = (packing.bytes() / 16 + transfers.size()) * 16;
        plan.slots = 1;
        plan.slot_bytes = std::min(ring_bytes / ring_slots, all_padded);
        plan.chunk_sizes = {plan.slot_bytes, plan.slot_bytes};
        return plan;
    }
    const bool deferred = plan.stager == Stager::stream_ordered;
    plan.slots = deferred ? ring_slots / 2 : ring_slots;
    plan.slot_bytes = ring_bytes / plan.slots;
    const uint64_t least = deferred ? limits.deferred_chunk_least : limits.chunk_least;
    const uint64_t share = (packing.bytes() / limits.chunks_wanted + 4096) / 4096 * 4096;
    plan.chunk_sizes = {least, std::min(std::max(share, least), plan.slot_bytes)};
    return plan;
}

bool needs_chunk_tables(std::span<const Transfer> transfers, const StagingPlan &plan) noexcept {
    return plan.uses_kernels() && !is_one_copy(transfers);
}

void add_chunk_tables(std::span<const Transfer> transfers, const StagingPlan &plan,
                      const RouteInputs &inputs, std::vector<TableLaunch> &launches,
                      std::vector<unsigned char> &tables) {
    uint64_t most_copies = 1;
    for (const Transfer &transfer : transfers)
        most_copies = std::max(most_copies, transfer.count);
    std::vector<uint64_t> offsets(std::min(most_copies, plan.slot_bytes));

    const Packing packing(transfers, plan.order);
    for (Chunk chunk; !packing.is_last(chunk);) {
        chunk = packing.chunk_after(chunk, plan.chunk_sizes);
        TableBuilder table(tables, inputs);
        const auto add = [&](const Transfer &part) {
            table.forget_offsets();
            table.add(part);
        };
        packing.for_each_device_part(chunk, 0, pinned_slot(plan), offsets, std::cref(add));
        launches.push_back(table.finish());
    }
}

uint64_t count_staging_calls(std::span<const Transfer> transfers, const StagingPlan &plan,
                             const RouteInputs &inputs, uint64_t limit) noexcept {
    uint64_t calls = 0;
    const auto count = [&](const Transfer &part) {
        calls = saturated_sum(
            calls, plan.uses_kernels() ? 1 : count_pitched_calls(part, inputs.device->max_pitch));
    };
    std::array<uint64_t, 128> offsets;
    const Packing packing(transfers, plan.order);
    for (Chunk chunk; !packing.is_last(chunk) && calls <= limit;) {
        chunk = packing.chunk_after(chunk, plan.chunk_sizes);
        calls += inputs.capturing ? 1 : 0;
        if (needs_chunk_tables(transfers, plan))
            ++calls;
        else
            packing.for_each_device_part(chunk, 0, pinned_slot(plan), offsets, std::cref(count));
    }
    return calls;
}

} // namespace pitchcopy::gpu
