// Device memory for batches' tables. It is recycled and not freed, since a free would wait for
// every running kernel.
#pragma once

#include "cuda/handles.hpp"
#include "cuda/pointer.hpp"

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

namespace pitchcopy::cuda {

struct Lane;

// An immutable table on the device, and the queued work that still reads it.
class TableBlock {
public:
    uint64_t address() const noexcept { return memory_.address; }

    void finish_upload();

    // Around a launch that reads the table. A capture holds the block itself.
    void await_upload(const Lane &lane);
    template <class Launch>
    void read_on(const Lane &lane, CUstream stream, Launch launch) {
        const std::lock_guard lock(lock_);
        CUevent done = event_for(lane);
        launch();
        mark_read(done, stream);
    }

private:
    friend class TablePool;

    struct Use {
        unsigned long long stream_id;
        Event done;
    };

    CUevent event_for(const Lane &lane);
    static void mark_read(CUevent done, CUstream stream);
    bool is_idle(unsigned long long &busy_stream);

    OwnMemory memory_;
    uint64_t capacity_ = 0;
    Event uploaded_;
    std::atomic<bool> known_uploaded_{false};
    std::mutex lock_;
    std::vector<Use> uses_;
    TableBlock *next_ = nullptr;
};

class TablePool {
public:
    // Dropping the last reference calls no driver and takes no lock. The context is entered.
    std::shared_ptr<TableBlock> upload(std::span<const unsigned char> table);
    // Frees the blocks that nobody holds. Enters `context` only if it is alive.
    void trim(CUcontext context);

private:
    void retire(TableBlock *block) noexcept;
    void collect() noexcept;
    TableBlock *reuse(uint64_t capacity);
    static TableBlock *allocate(uint64_t capacity);

    std::atomic<TableBlock *> retired_{nullptr}; // newest first
    std::mutex lock_;
    TableBlock *spare_ = nullptr; // oldest first
    Stream stream_;
};

} // namespace pitchcopy::cuda
