#include "gpu/stager.hpp"

#include "threads/chunk_queue.hpp"

#include <array>

namespace pitchcopy::gpu {
namespace {

static_assert(ring_slots <= threads::ChunkQueue::max_open_chunks);

// The chunks that are in the buffer's slots, and the threads that pack or unpack them.
class HostHalves {
public:
    HostHalves(const Packing &packing, const StagingPlan &plan, uint64_t buffer) noexcept
        : packing_(packing), plan_(plan), buffer_(buffer),
          prefault_(packing.lands_in_fresh_pages()), queue_(copy_piece, this, plan.threads) {}

    // How many chunks have been given a slot.
    uint64_t cut() const noexcept { return cut_; }
    bool all_cut() const noexcept { return packing_.is_last(latest_); }
    const Chunk &chunk(uint64_t number) const noexcept { return chunks_[number % plan_.slots]; }

    // Both put a chunk in the next slot, and give its number.
    uint64_t cut_next() noexcept { return place(packing_.chunk_after(latest_, plan_.chunk_sizes)); }
    uint64_t place(const Chunk &next) noexcept {
        chunks_[cut_ % plan_.slots] = latest_ = next;
        return cut_++;
    }

    void wake_workers() noexcept { queue_.wake_workers(); }
    // Lets the threads at a chunk. Chunks are opened in order.
    void open(uint64_t number) noexcept {
        queue_.push(plan_.pieces_in(chunk(number), threads::ChunkQueue::max_pieces));
    }
    bool is_done(uint64_t number) const noexcept { return queue_.is_done(number); }
    void help() noexcept { queue_.help(); }

private:
    static void copy_piece(void *argument, uint64_t number, uint64_t piece,
                           uint64_t pieces) noexcept {
        const auto &self = *static_cast<const HostHalves *>(argument);
        const uint64_t slot = self.buffer_ + number % self.plan_.slots * self.plan_.slot_bytes;
        self.packing_.copy_piece(self.chunk(number), slot, piece, pieces, self.plan_.stores,
                                 self.prefault_);
    }

    const Packing &packing_;
    const StagingPlan &plan_;
    const uint64_t buffer_;
    const bool prefault_;
    std::array<Chunk, ring_slots> chunks_;
    Chunk latest_;
    uint64_t cut_ = 0;
    threads::ChunkQueue queue_; // last, so that the workers have left before the rest goes
};

// In order of urgency: send a packed chunk, open the next one if its slot is free, pack a piece,
// or wait for the GPU to free a slot.
void upload(HostHalves &host, unsigned slots, DeviceHalves &device) {
    for (uint64_t sent = 0; sent < host.cut() || !host.all_cut();) {
        const uint64_t next = host.cut();
        if (sent < next && host.is_done(sent)) {
            device.start(sent, host.chunk(sent));
            ++sent;
        } else if (!host.all_cut() && next - sent < slots &&
                   (next < slots || device.has_finished(next - slots))) {
            host.open(host.cut_next());
        } else if (sent < next) {
            host.help();
        } else {
            device.wait_for(next - slots);
        }
    }
}

// In order of urgency: note an unpacked chunk, open one that has arrived, ask the GPU for the next,
// unpack a piece, or wait for a chunk to arrive.
void download(HostHalves &host, unsigned slots, DeviceHalves &device) {
    // The workers are woken while the first chunk crosses PCIe.
    device.start(0, host.chunk(host.cut_next()));
    host.wake_workers();
    for (uint64_t opened = 0, done = 0; done < host.cut() || !host.all_cut();) {
        const uint64_t asked = host.cut();
        const bool can_ask = !host.all_cut() && asked - done < slots;
        // A chunk that was only just asked for cannot have arrived, so is not worth a query.
        const bool may_have_arrived = opened < asked && (asked - opened > 1 || !can_ask);
        if (done < opened && host.is_done(done)) {
            ++done;
        } else if (may_have_arrived && device.has_finished(opened)) {
            host.open(opened++);
        } else if (can_ask) {
            device.start(asked, host.chunk(host.cut_next()));
        } else if (done < opened) {
            host.help();
        } else {
            device.wait_for(opened);
        }
    }
}

} // namespace

void stage(const Packing &packing, const StagingPlan &plan, uint64_t buffer, DeviceHalves &device) {
    HostHalves host(packing, plan, buffer);
    if (packing.uploads())
        upload(host, plan.slots, device);
    else
        download(host, plan.slots, device);
}

void copy_host_half(const Packing &packing, const StagingPlan &plan, uint64_t buffer,
                    const Chunk &chunk) noexcept {
    HostHalves host(packing, plan, buffer);
    host.open(host.place(chunk));
    while (!host.is_done(0))
        host.help();
}

} // namespace pitchcopy::gpu
