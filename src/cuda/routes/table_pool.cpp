#include "cuda/routes/table_pool.hpp"

#include "cuda/lane.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace pitchcopy::cuda {

void TableBlock::finish_upload() {
    cu().cuEventSynchronize(uploaded_.get());
    known_uploaded_.store(true, std::memory_order_release);
}

void TableBlock::await_upload(const Lane &lane) {
    if (known_uploaded_.load(std::memory_order_acquire))
        return;
    // A captured stream may not wait for work outside its capture.
    if (lane.capturing || has_passed(uploaded_))
        finish_upload();
    else
        cu().cuStreamWaitEvent(lane.stream, uploaded_.get(), 0);
}

CUevent TableBlock::event_for(const Lane &lane) {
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

void TableBlock::mark_read(CUevent done, CUstream stream) {
    // Unmarked, the block could be rewritten under the launch.
    if (cu().cuEventRecord.attempt(done, stream) != CUDA_SUCCESS)
        cu().cuStreamSynchronize(stream);
}

// Blocks are tried oldest first, so a stream found busy is busy for the later ones too.
bool TableBlock::is_idle(unsigned long long &busy_stream) {
    for (const Use &use : uses_) {
        if (use.stream_id == busy_stream || !has_passed(use.done)) {
            busy_stream = use.stream_id;
            return false;
        }
    }
    return true;
}

void TablePool::retire(TableBlock *block) noexcept {
    block->next_ = retired_.load();
    while (!retired_.compare_exchange_weak(block->next_, block)) {
    }
}

void TablePool::collect() noexcept {
    TableBlock **end = &spare_;
    while (*end != nullptr)
        end = &(*end)->next_;
    for (TableBlock *block = retired_.exchange(nullptr); block != nullptr;) {
        TableBlock *older = std::exchange(block->next_, *end);
        *end = std::exchange(block, older);
    }
}

TableBlock *TablePool::reuse(uint64_t capacity) {
    collect();
    unsigned long long busy_stream = ~0ULL;
    for (TableBlock **link = &spare_; *link != nullptr; link = &(*link)->next_) {
        if ((*link)->capacity_ == capacity && (*link)->is_idle(busy_stream))
            return std::exchange(*link, (*link)->next_);
    }
    return nullptr;
}

TableBlock *TablePool::allocate(uint64_t capacity) {
    auto block = std::make_unique<TableBlock>();
    block->capacity_ = capacity;
    block->uploaded_ = make_event();
    CUdeviceptr address = 0;
    cu().cuMemAlloc_v2(&address, capacity);
    PointerFacts facts;
    if (const CUresult result = ask_about(address, facts)) {
        cu().cuMemFree_v2.attempt(address);
        cu().cuPointerGetAttributes.check(result);
    }
    block->memory_ = {address, facts.buffer_id};
    return block.release();
}

// The upload has a stream of its own, so that a run on a held-up stream delays no other.
std::shared_ptr<TableBlock> TablePool::upload(std::span<const unsigned char> table) {
    const uint64_t capacity = std::bit_ceil(table.size());
    const std::lock_guard lock(lock_);
    if (!stream_)
        stream_ = make_stream();
    TableBlock *spare = reuse(capacity);
    std::shared_ptr<TableBlock> block(spare != nullptr ? spare : allocate(capacity),
                                      [this](TableBlock *dropped) { retire(dropped); });
    block->known_uploaded_.store(false);
    cu().cuMemcpyHtoDAsync_v2(block->address(), table.data(), table.size(), stream_.get());
    cu().cuEventRecord(block->uploaded_.get(), stream_.get());
    return block;
}

void TablePool::trim(CUcontext context) {
    const std::lock_guard lock(lock_);
    collect();
    while (spare_ != nullptr && spare_->memory_.alive()) {
        const Entered entered(context);
        for (const TableBlock::Use &use : spare_->uses_)
            cu().cuEventSynchronize(use.done.get());
        cu().cuStreamSynchronize(stream_.get());
        cu().cuMemFree_v2(spare_->address());
        delete std::exchange(spare_, spare_->next_);
    }
}

} // namespace pitchcopy::cuda
