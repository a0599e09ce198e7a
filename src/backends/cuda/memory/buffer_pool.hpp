// Buffers that queued work and graphs hold on to: kernels' tables, scratch memory, and the pinned
// buffers of captured copies. They are recycled and not freed, since the driver's frees wait for
// every running kernel.
//
// A context owns its pools. A buffer is shared by its users, and returns to the pool when the last
// lets go. Any thread may call anything here, and no lock is held while the driver may wait.
#pragma once

#include "backends/cuda/driver/handles.hpp"
#include "backends/cuda/driver/stream_context.hpp"
#include "backends/cuda/memory/allocation.hpp"

#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <span>

namespace pitchcopy::cuda {

class Buffer {
public:
    uint64_t address() const noexcept { return memory_.place.begin; }
    const pc_place &place() const noexcept { return memory_.place; }

    // Waits for BufferPool::upload's copy.
    void finish_upload();

private:
    friend class BufferPool;
    friend class BufferUse;

    // The last work on one stream that uses the buffer.
    struct StreamUse {
        unsigned long long stream_id;
        Event done;
        unsigned queueing = 0; // threads that have yet to record `done`
    };

    bool is_idle();

    Allocation memory_;
    uint64_t capacity_ = 0;
    Event uploaded_;
    std::atomic<bool> uploading_{false};
    std::mutex lock_;
    std::list<StreamUse> uses_;
    Buffer *next_ = nullptr; // in the pool
};

// While one exists, work that uses the buffer may be queued on the stream. The buffer is then not
// recycled until the stream has passed that work; in a capture, until the graph is gone.
class BufferUse {
public:
    BufferUse(const std::shared_ptr<Buffer> &buffer, const StreamContext &target);
    ~BufferUse();
    BufferUse(const BufferUse &) = delete;
    BufferUse &operator=(const BufferUse &) = delete;

private:
    Buffer &buffer_;
    CUstream stream_;
    Buffer::StreamUse *use_ = nullptr;
};

class BufferPool {
public:
    explicit BufferPool(pc_kind kind) noexcept : kind_(kind) {}

    // A buffer of exactly this size; the pool's context is current. Dropping the last reference
    // calls no driver and takes no lock, so it may happen in a graph's destructor callback.
    std::shared_ptr<Buffer> take(uint64_t bytes);
    // A buffer that will hold these bytes, which are copied on a stream of the pool's own.
    std::shared_ptr<Buffer> upload(std::span<const unsigned char> bytes);
    // Frees the buffers that nobody holds. It makes `context` current only if that is alive.
    void trim(CUcontext context);

private:
    // Oldest first, since that is the likeliest to be idle.
    struct Queue {
        Buffer *first = nullptr, *last = nullptr;

        void push(Buffer *buffer) noexcept;
        Buffer *pop() noexcept;
    };

    void retire(Buffer *buffer) noexcept;
    void collect_retired() noexcept;
    Buffer *take_idle(uint64_t bytes);
    Buffer *take_any() noexcept;
    CUstream upload_stream();

    pc_kind kind_;
    std::atomic<Buffer *> retired_{nullptr}; // newest first
    std::mutex lock_;
    std::map<uint64_t, Queue> spare_; // has an entry for the size of every buffer that exists
    Stream stream_;
};

} // namespace pitchcopy::cuda
