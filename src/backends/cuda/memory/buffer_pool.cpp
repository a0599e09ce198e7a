#include "backends/cuda/memory/buffer_pool.hpp"

#include "backends/cuda/driver/stream_context.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace pitchcopy::cuda {

void Block::finish_upload() {
    cu().cuEventSynchronize(uploaded_.get());
    known_uploaded_.store(true, std::memory_order_release);
}

void Block::await_upload(const StreamContext &lane) {
    if (known_uploaded_.load(std::memory_order_acquire))
        return;
    // A captured stream may not wait for work outside its capture.
    if (lane.capturing || has_passed(uploaded_))
        finish_upload();
    else
        cu().cuStreamWaitEvent(lane.stream, uploaded_.get(), 0);
}

CUevent Block::event_for(const StreamContext &lane) {
    const unsigned long long stream_id = lane.stream_id();
    auto use = std::find_if(uses_.begin(), uses_.end(),
                            [&](const Use &earlier) { return earlier.stream_id == stream_id; });
    if (use == uses_.end()) {
        use = std::find_if(uses_.begin(), uses_.end(),
                           [](const Use &earlier) { return has_passed(earlier.done); });
    }
    if (use == uses_.end())
        use = uses_.insert(use, {stream_id, make_event()});
    use->stream_id = stream_id;
    return use->done.get();
}

void Block::mark_read(CUevent done, const StreamContext &lane) {
    // Unmarked, the block could be rewritten under the launch.
    if (cu().cuEventRecord.attempt(done, lane.stream) != CUDA_SUCCESS)
        cu().cuStreamSynchronize(lane.stream);
}

// Blocks are tried oldest first, so a stream found busy is busy for the later ones too.
bool Block::is_idle(unsigned long long &busy_stream) {
    for (const Use &use : uses_) {
        if (use.stream_id == busy_stream || !has_passed(use.done)) {
            busy_stream = use.stream_id;
            return false;
        }
    }
    return true;
}

void BlockPool::retire(Block *block) noexcept {
    block->next_ = retired_.load();
    while (!retired_.compare_exchange_weak(block->next_, block)) {
    }
}

void BlockPool::collect() noexcept {
    Block **end = &spare_;
    while (*end != nullptr)
        end = &(*end)->next_;
    for (Block *block = retired_.exchange(nullptr); block != nullptr;) {
        Block *older = std::exchange(block->next_, *end);
        *end = std::exchange(block, older);
    }
}

Block *BlockPool::reuse(uint64_t capacity) {
    collect();
    unsigned long long busy_stream = ~0ULL;
    for (Block **link = &spare_; *link != nullptr; link = &(*link)->next_) {
        if ((*link)->place().end - (*link)->address() == capacity && (*link)->is_idle(busy_stream))
            return std::exchange(*link, (*link)->next_);
    }
    return nullptr;
}

std::shared_ptr<Block> BlockPool::take(uint64_t bytes) {
    const uint64_t capacity = std::bit_ceil(bytes);
    const std::lock_guard lock(lock_);
    Block *block = reuse(capacity);
    if (block == nullptr) {
        auto fresh = std::make_unique<Block>();
        fresh->memory_.allocate(kind_, capacity);
        block = fresh.release();
    }
    return {block, [this](Block *dropped) { retire(dropped); }};
}

// The upload has a stream of its own, so that a run on a held-up stream delays no other.
std::shared_ptr<Block> BlockPool::upload(std::span<const unsigned char> table) {
    std::shared_ptr<Block> block = take(table.size());
    if (!block->uploaded_)
        block->uploaded_ = make_event();
    block->known_uploaded_.store(false);
    const std::lock_guard lock(lock_);
    if (!stream_)
        stream_ = make_stream();
    cu().cuMemcpyHtoDAsync_v2(block->address(), table.data(), table.size(), stream_.get());
    cu().cuEventRecord(block->uploaded_.get(), stream_.get());
    return block;
}

void BlockPool::trim(CUcontext context) {
    const std::lock_guard lock(lock_);
    collect();
    while (spare_ != nullptr && spare_->memory_.alive()) {
        const ContextGuard guard(context);
        for (const Block::Use &use : spare_->uses_)
            cu().cuEventSynchronize(use.done.get());
        if (stream_)
            cu().cuStreamSynchronize(stream_.get());
        spare_->memory_.free();
        delete std::exchange(spare_, spare_->next_);
    }
}

} // namespace pitchcopy::cuda
