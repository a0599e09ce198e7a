#include "backends/cuda/memory/buffer_pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace pitchcopy::cuda {

void Buffer::finish_upload() {
    cu().cuEventSynchronize(uploaded_.get());
    uploading_.store(false, std::memory_order_release);
}

bool Buffer::is_idle() {
    return std::all_of(uses_.begin(), uses_.end(),
                       [](const StreamUse &use) { return has_passed(use.done); });
}

BufferUse::BufferUse(const std::shared_ptr<Buffer> &buffer, const StreamContext &target)
    : buffer_(*buffer), stream_(target.stream) {
    if (buffer_.uploading_.load(std::memory_order_acquire)) {
        // A captured stream may not wait for work outside its capture.
        if (target.capturing || has_passed(buffer_.uploaded_))
            buffer_.finish_upload();
        else
            cu().cuStreamWaitEvent(stream_, buffer_.uploaded_.get(), 0);
    }
    if (target.capturing) {
        hold_in_graph(target, buffer);
        return;
    }

    // This stream's own event; else one whose stream has passed it; else a new one.
    const unsigned long long stream_id = target.stream_id();
    const std::lock_guard lock(buffer_.lock_);
    std::list<Buffer::StreamUse> &uses = buffer_.uses_;
    auto use = std::find_if(uses.begin(), uses.end(),
                            [&](const auto &earlier) { return earlier.stream_id == stream_id; });
    if (use == uses.end()) {
        use = std::find_if(uses.begin(), uses.end(), [](const auto &earlier) {
            return earlier.queueing == 0 && has_passed(earlier.done);
        });
    }
    if (use == uses.end())
        use = uses.insert(use, {stream_id, make_event()});
    use->stream_id = stream_id;
    ++use->queueing;
    use_ = &*use;
}

BufferUse::~BufferUse() {
    if (use_ == nullptr)
        return;
    // With no event to say otherwise, the buffer could be recycled under the queued work.
    if (cu().cuEventRecord.attempt(use_->done.get(), stream_) != CUDA_SUCCESS)
        cu().cuStreamSynchronize.attempt(stream_);
    const std::lock_guard lock(buffer_.lock_);
    --use_->queueing;
}

void BufferPool::Queue::push(Buffer *buffer) noexcept {
    buffer->next_ = nullptr;
    (first == nullptr ? first : last->next_) = buffer;
    last = buffer;
}

Buffer *BufferPool::Queue::pop() noexcept {
    return std::exchange(first, first->next_);
}

void BufferPool::retire(Buffer *buffer) noexcept {
    buffer->next_ = retired_.load();
    while (!retired_.compare_exchange_weak(buffer->next_, buffer)) {
    }
}

void BufferPool::collect_retired() noexcept {
    Buffer *oldest = nullptr;
    for (Buffer *buffer = retired_.exchange(nullptr); buffer != nullptr;) {
        Buffer *older = std::exchange(buffer->next_, oldest);
        oldest = std::exchange(buffer, older);
    }
    while (oldest != nullptr) {
        Buffer *buffer = std::exchange(oldest, oldest->next_);
        spare_.find(buffer->capacity_)->second.push(buffer);
    }
}

// It tries only a few, so that its time does not grow with the pool. Busy ones go to the back, so a
// stream that is held up cannot hide the idle ones for good.
Buffer *BufferPool::take_idle(uint64_t bytes) {
    constexpr unsigned most_tries = 4;
    const std::lock_guard lock(lock_);
    collect_retired();
    Queue &spare = spare_[bytes];
    for (unsigned tries = 0; tries < most_tries && spare.first != nullptr; ++tries) {
        if (spare.first->is_idle())
            return spare.pop();
        if (spare.first == spare.last)
            break;
        spare.push(spare.pop());
    }
    return nullptr;
}

Buffer *BufferPool::take_any() noexcept {
    const std::lock_guard lock(lock_);
    collect_retired();
    for (auto &[bytes, spare] : spare_) {
        if (spare.first != nullptr)
            return spare.pop();
    }
    return nullptr;
}

std::shared_ptr<Buffer> BufferPool::take(uint64_t bytes) {
    Buffer *buffer = take_idle(bytes);
    if (buffer == nullptr) {
        auto fresh = std::make_unique<Buffer>();
        fresh->capacity_ = bytes;
        fresh->memory_.allocate(kind_, bytes);
        buffer = fresh.release();
    }
    return {buffer, [this](Buffer *dropped) { retire(dropped); }};
}

CUstream BufferPool::upload_stream() {
    const std::lock_guard lock(lock_);
    if (!stream_)
        stream_ = make_stream();
    return stream_.get();
}

// The upload has a stream of its own, so that a run on a held-up stream delays no other. Sizes are
// rounded up to a power of two, so that tables of different sizes can take each other's buffers.
std::shared_ptr<Buffer> BufferPool::upload(std::span<const unsigned char> bytes) {
    CUstream stream = upload_stream();
    std::shared_ptr<Buffer> buffer = take(std::bit_ceil(bytes.size()));
    if (!buffer->uploaded_)
        buffer->uploaded_ = make_event();
    buffer->uploading_.store(true);
    cu().cuMemcpyHtoDAsync_v2(buffer->address(), bytes.data(), bytes.size(), stream);
    cu().cuEventRecord(buffer->uploaded_.get(), stream);
    return buffer;
}

// One buffer at a time leaves the pool, so that the waits need no lock.
void BufferPool::trim(CUcontext context) {
    const auto put_back = [this](Buffer *buffer) { retire(buffer); };
    while (std::unique_ptr<Buffer, decltype(put_back)> buffer{take_any(), put_back}) {
        if (!buffer->memory_.alive())
            return;
        const ContextGuard guard(context);
        for (const Buffer::StreamUse &use : buffer->uses_)
            cu().cuEventSynchronize(use.done.get());
        if (buffer->uploading_.load())
            cu().cuStreamSynchronize(upload_stream());
        buffer->memory_.free();
        delete buffer.release();
    }
}

} // namespace pitchcopy::cuda
