#include "backends/cuda/staging/stream_ordered_stager.hpp"

#include "backends/cuda/staging/lap.hpp"
#include "gpu/thresholds.hpp"
#include "threads/cpus.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace pitchcopy::cuda {
namespace {

// By when a stream with nothing else to do will have moved so many bytes.
threads::Clock::time_point deadline_after(uint64_t bytes) {
    const Thresholds &limits = thresholds();
    return threads::Clock::now() +
           std::chrono::nanoseconds(limits.relay_patience_ns + bytes / limits.link_bytes_per_ns);
}

// A host function opens stages in stream order, but comes 30 to 70 us after its turn. So while the
// stream keeps up, the call watches it, and itself opens those whose turn it sees. One lap follows
// another in the stream, so each finds its slots free.
class Relay {
public:
    Relay(const Packing &packing, std::function<void()> meanwhile, bool keeps_up, Ring &ring,
          const StreamContext &lane)
        : owned_(std::make_shared<const OwnedPacking>(packing.transfers(), packing.kernels())),
          packing_(owned_->packing), meanwhile_(std::move(meanwhile)), ring_(ring), lane_(lane),
          workers_(relay_workers(packing_, lane)),
          watching_(keeps_up && (workers_ != 0 || lane.blocking())) {}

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
        if (watching_)
            lap_->open(stages.size());
        else
            queue_opening(stages.size());
        queue_meanwhile();
        for (const Stage &stage : stages) {
            queue_wait(stage.done);
            packing_.queue_on_device(stage.chunk, ring_.place(), lane_);
        }
    }

    void download(std::span<const Stage> stages) {
        std::array<std::optional<Signal>, Ring::slots> turns;
        uint64_t opened = 0, opened_bytes = 0;
        const auto open_next = [&](threads::Clock::time_point deadline) {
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
        while (opened < stages.size() &&
               (lane_.blocking() || opened_bytes < thresholds().relay_awaited_bytes) &&
               open_next(deadline_after(stages[opened].chunk.bytes))) {
        }
        if (opened < stages.size())
            queue_opening(stages.size());
        queue_meanwhile();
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

    void queue_meanwhile() {
        if (meanwhile_)
            std::exchange(meanwhile_, nullptr)();
    }

    void queue_wait(const Signal &signal) const {
        if (!signal.queue_wait(lane_.stream))
            queue_host_task(lane_, [signal] { signal.wait(); });
    }

    const std::shared_ptr<const OwnedPacking> owned_;
    const Packing &packing_;
    std::function<void()> meanwhile_;
    Ring &ring_;
    const StreamContext &lane_;
    const unsigned workers_;
    bool watching_;
    Cursor cursor_;
    std::array<Stage, Ring::slots> stages_;
    std::shared_ptr<Lap> lap_;
};

} // namespace

// The caller counts as one thread. It packs until a worker comes, and may then spin on its stream.
unsigned relay_workers(const Packing &packing, const StreamContext &lane) noexcept {
    const unsigned cap = lane.options.max_host_threads;
    const unsigned most = cap != 0 ? std::min(cap, threads::usable_cpus()) : threads::usable_cpus();
    const unsigned threads = packing.threads(cap);
    return threads == 1 ? 0 : std::min(threads, most - 1);
}

bool stream_keeps_up(Ring &ring, const StreamContext &lane) {
    if (lane.blocking()) {
        cu().cuStreamSynchronize(lane.stream);
        return true;
    }
    const Signal turn = ring.next_signal(0, Ring::by_stream);
    if (!turn.queue_raise(lane.stream))
        return false;
    if (turn.wait(deadline_after(0)))
        return true;
    // The stream has yet to write to the ring, whether or not the copy goes through it.
    ring.mark(0, lane.stream);
    return false;
}

void run_relay(const Packing &packing, std::function<void()> meanwhile, bool keeps_up, Ring &ring,
               const StreamContext &lane) {
    Relay(packing, std::move(meanwhile), keeps_up, ring, lane).run();
}

} // namespace pitchcopy::cuda
