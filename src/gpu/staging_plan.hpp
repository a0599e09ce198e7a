// The part of the schedule that says how a copy is staged: who drives it, through which buffer, in
// chunks of what size, and with how many threads. Pure arithmetic; any thread may call it.
#pragma once

#include "gpu/batch_table.hpp"
#include "gpu/packing.hpp"

namespace pitchcopy::gpu {

// The pinned memory of one staging ring, and the most slots that it is cut into.
constexpr uint64_t ring_bytes = 32 << 20;
constexpr unsigned ring_slots = 8;

enum class Stager {
    calling_thread, // within the call, async or not; through a ring
    stream_ordered, // PC_FLAG_DEFERRED: a thread of ours, when the stream gets there; through a
                    // ring
    captured,       // a graph's host nodes, through one pinned buffer that the graph owns
    unpinned,       // the calling thread, through one pageable buffer, since no ring could be had
};

struct StagingPlan {
    Stager stager;
    // The host's order if kernels make the device halves, else the device's.
    PackingOrder order;
    // Chunk n lies in slot n % slots of the buffer.
    unsigned slots;
    uint64_t slot_bytes;
    ChunkSizes chunk_sizes;
    unsigned threads;          // that pack or unpack, the one that drives the copy included
    uint64_t traffic_per_byte; // of cache lines in the user's memory: 1, unless its rows are sparse
    host::Stores stores;       // whether those threads write through the CPU's cache or past it

    // How many pieces the threads share a chunk in.
    uint64_t pieces_in(const Chunk &chunk, uint64_t most_pieces) const noexcept;
    bool uses_kernels() const noexcept { return order == PackingOrder::host; }
    bool uses_ring() const noexcept {
        return stager == Stager::calling_thread || stager == Stager::stream_ordered;
    }
};

// The transfers are all uploads or all downloads. With `kernels_allowed`, none has an array.
StagingPlan plan_staging(std::span<const Transfer> transfers, bool kernels_allowed,
                         const RouteInputs &inputs) noexcept;

// Whether each chunk's device half is one launch of a table that is built beforehand. Otherwise its
// launches or driver copies are worked out as it is queued, which allocates nothing.
bool needs_chunk_tables(std::span<const Transfer> transfers, const StagingPlan &plan) noexcept;

// Appends those tables. Their addresses on the buffer's side count from the start of a slot.
void add_chunk_tables(std::span<const Transfer> transfers, const StagingPlan &plan,
                      const RouteInputs &inputs, std::vector<TableLaunch> &launches,
                      std::vector<unsigned char> &tables);

// The launches and copies that it queues, and in a capture its host nodes too. The count stops
// soon after it passes `limit`.
uint64_t count_staging_calls(std::span<const Transfer> transfers, const StagingPlan &plan,
                             const RouteInputs &inputs, uint64_t limit) noexcept;

} // namespace pitchcopy::gpu
