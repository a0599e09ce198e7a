#include "cuda/routes/relay.hpp"

#include "core/simplify.hpp"
#include "cuda/link_cost.hpp"
#include "cuda/reach.hpp"
#include "cuda/routes/kernel.hpp"
#include "cuda/routes/lap.hpp"
#include "host/cpus.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace pitchcopy::cuda {
namespace {

// The caller counts as one thread. It packs until a worker comes, and may then spin on its stream.
unsigned workers_for(const Packing &packing, const Lane &lane) {
    const unsigned cap = lane.options.max_host_threads;
    const unsigned most = cap != 0 ? std::min(cap, host::usable_cpus()) : host::usable_cpus();
    const unsigned threads = packing.threads(cap);
    return threads == 1 ? 0 : std::min(threads, most - 1);
}

// By when a stream with nothing else to do will have moved so many bytes.
host::Clock::time_point deadline_after(uint64_t bytes) {
    const Thresholds &limits = thresholds();
    return host::Clock::now() +
           std::chrono::nanoseconds(limits.relay_patience_ns + bytes / limits.link_bytes_per_ns);
}

// A host function opens stages in stream order, but comes 30 to 70 us after its turn. So the call
// first watches the stream for less than that, and itself opens those whose turn it sees. One lap
// follows another in the stream, so each finds its slots free.
class Relay {
public:
    // `direct` crosses the link by itself, if there is one, while the workers are on the first lap.
    Relay(std::span<const Transfer> transfers, bool kernels, const Transfer *direct, Ring &ring,
          const Lane &lane)
        : owned_(std::make_shared<const OwnedPacking>(transfers, kernels)),
          packing_(owned_->packing), direct_(direct), ring_(ring), lane_(lane),
          workers_(workers_for(packing_, lane)), watching_(workers_ != 0) {}

    void run() try {
        while (!packing_.is_end(cursor_)) {
            const std::span<const Stage> stages = cut_lap();
            lap_ = std::make_shared<Lap>(owned_, stages, workers_);
            if (packing_.uploads())
                upload(stages);
            else
                download(stages);
            watching_ = false;
        }
        ring_.mark_all(lane_.stream);
    } catch (...) {
        // Workers may have begun on a stage that the stream has not been told to wait for.
        cu().cuStreamSynchronize.attempt(lane_.stream);
        if (lap_)
            lap_->wait_for_opened();
        throw;
    }

private:
    // Nothing overlaps an upload's last chunk on the link, or a download's first.
    std::span<const Stage> cut_lap() {
        const uint64_t share =
            std::max(packing_.bytes() / Ring::slots + 4096, thresholds().relay_chunk_least);
        const uint64_t chunk_bytes = std::min(share / 64 * 64, Ring::slot_bytes);
        unsigned slot = 0;
        for (; slot < Ring::slots && !packing_.is_end(cursor_); ++slot) {
            stages_[slot] = {packing_.chunk_at(cursor_, chunk_bytes, ring_.slot_address(slot)),
                             ring_.next_signal(slot, Ring::by_host)};
            cursor_ = stages_[slot].chunk.end;
        }
        return {stages_.data(), slot};
    }

    void upload(std::span<const Stage> stages) {
        if (const std::optional<Signal> turn = mark_turn(0); turn && turn->wait(deadline_after(0)))
            lap_->open(stages.size());
        else
            queue_opening(stages.size());
        queue_direct();
        for (const Stage &stage : stages) {
            queue_wait(stage.done);
            packing_.queue_on_device(stage.chunk, ring_.place(), lane_);
        }
    }

    void download(std::span<const Stage> stages) {
        std::array<std::optional<Signal>, Ring::slots> turns;
        uint64_t opened = 0, opened_bytes = 0;
        const auto open_next = [&](host::Clock::time_point deadline) {
            if (!turns[opened] || !turns[opened]->wait(deadline))
                return false;
            opened_bytes += stages[opened].chunk.bytes;
            lap_->open(++opened);
            return true;
        };
        for (unsigned slot = 0; slot < stages.size(); ++slot) {
            packing_.queue_on_device(stages[slot].chunk, ring_.place(), lane_);
            turns[slot] = mark_turn(slot);
            open_next({});
        }
        while (opened < stages.size() && opened_bytes < thresholds().relay_awaited_bytes &&
               open_next(deadline_after(stages[opened].chunk.bytes))) {
        }
        if (opened < stages.size())
            queue_opening(stages.size());
        queue_direct();
        for (const Stage &stage : stages)
            queue_wait(stage.done);
    }

    std::optional<Signal> mark_turn(unsigned slot) {
        const Signal signal = ring_.next_signal(slot, Ring::by_stream);
        return watching_ && signal.queue_raise(lane_.stream) ? std::optional(signal) : std::nullopt;
    }

    void queue_opening(size_t stages) const {
        queue_host_task(lane_, [lap = lap_, stages] { lap->open(stages); });
    }

    void queue_direct() {
        if (const Transfer *direct = std::exchange(direct_, nullptr))
            launch_alone(*direct, lane_);
    }

    void queue_wait(const Signal &signal) const {
        if (!signal.queue_wait(lane_.stream))
            queue_host_task(lane_, [signal] { signal.wait(); });
    }

    const std::shared_ptr<const OwnedPacking> owned_;
    const Packing &packing_;
    const Transfer *direct_;
    Ring &ring_;
    const Lane &lane_;
    const unsigned workers_;
    bool watching_;
    Cursor cursor_;
    std::array<Stage, Ring::slots> stages_;
    std::shared_ptr<Lap> lap_;
};

// What a kernel should copy in place: whole steps along the outermost axis, or nothing.
uint64_t direct_bytes(const Packing &packing, const Lane &lane) {
    const Transfer &transfer = packing.transfers().front();
    if (!packing.kernels() || packing.transfers().size() != 1 || packing.bytes() > Ring::bytes ||
        !runs_alone(transfer) || has_array(transfer) || transfer.rank == 0 ||
        why_out_of_reach(packing.uploads() ? transfer.src : transfer.dst, lane.context) != nullptr)
        return 0;
    const double share = link_costs(transfer, 1, lane.options.max_host_threads).direct_share;
    const uint64_t steps = transfer.extent[transfer.rank - 1];
    return static_cast<uint64_t>(share * static_cast<double>(steps)) *
           (total_bytes(transfer) / steps);
}

} // namespace

void run_relay(const Packing &packing, Ring &ring, const Lane &lane) {
    const uint64_t split = direct_bytes(packing, lane);
    if (split == 0)
        return Relay(packing.transfers(), packing.kernels(), nullptr, ring, lane).run();
    const Transfer &whole = packing.transfers().front();
    Transfer direct = box_at(whole, 0, split, 1);
    Transfer packed = box_at(whole, split, total_bytes(whole) - split, 1);
    simplify(direct);
    simplify(packed);
    Relay({&packed, 1}, true, &direct, ring, lane).run();
}

} // namespace pitchcopy::cuda
