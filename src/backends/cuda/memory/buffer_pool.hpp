// Memory that queued work and graphs hold: batches' tables on the device, and pinned buffers for
// captured copies. It is recycled and not freed, since a free would wait for every running kernel.
#pragma once

#include "backends/cuda/driver/handles.hpp"
#include "backends/cuda/memory/allocation.hpp"

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

namespace pitchcopy::cuda {

struct StreamContext;

// An allocation, and the queued work that still reads it.
class Block {
public:
    uint64_t address() const noexcept { return memory_.place.begin; }
    const pc_place &place() const noexcept { return memory_.place; }

    void finish_upload();

    // Around a launch that reads the table. A capture holds the block itself.
    void await_upload(const StreamContext &lane);
    template <class Launch>
    void read_on(const StreamContext &lane, Launch launch) {
        const std::lock_guard lock(lock_);
        CUevent done = event_for(lane);
        launch();
        mark_read(done, lane);
    }

private:
    friend class BlockPool;

    struct Use {
        unsigned long long stream_id;
        Event done;
    };

    CUevent event_for(const StreamContext &lane);
    static void mark_read(CUevent done, const StreamContext &lane);
    bool is_idle(unsigned long long &busy_stream);

    Allocation memory_;
    Event uploaded_;
    std::atomic<bool> known_uploaded_{false};
    std::mutex lock_;
    std::vector<Use> uses_;
    Block *next_ = nullptr;
};

class BlockPool {
public:
    explicit BlockPool(pc_kind kind) noexcept : kind_(kind) {}

    // Dropping the last reference calls no driver and takes no lock. The context is entered.
    std::shared_ptr<Block> take(uint64_t bytes);
    std::shared_ptr<Block> upload(std::span<const unsigned char> table);
    // Frees the blocks that nobody holds. Enters `context` only if it is alive.
    void trim(CUcontext context);

private:
    void retire(Block *block) noexcept;
    void collect() noexcept;
    Block *reuse(uint64_t capacity);

    pc_kind kind_;
    std::atomic<Block *> retired_{nullptr}; // newest first
    std::mutex lock_;
    Block *spare_ = nullptr; // oldest first
    Stream stream_;
};

} // namespace pitchcopy::cuda
