// The kernel route. The context's kernels are loaded, and it can reach both sides.
#pragma once

#include "backends/cuda/driver/stream_context.hpp"
#include "gpu/batch_table.hpp"

namespace pitchcopy::cuda {

inline bool runs_alone(const Transfer &transfer) {
    return transfer.dst.offsets == nullptr &&
           total_bytes(transfer) <= kernels::max_descriptor_bytes;
}

void launch_alone(const Transfer &transfer, const StreamContext &lane);

// Any number of transfers as one launch, any number of times. A small table travels as the
// kernel's argument; a larger one is uploaded once, here.
class Batch {
public:
    Batch(std::span<const Transfer *const> transfers, Context &context);
    void launch(const StreamContext &lane) const;
    bool has_stored_table() const noexcept { return block_ != nullptr; }

private:
    kernels::InlineTable argument_{};
    std::shared_ptr<Block> block_;
    uint32_t shared_bytes_ = 0;
};

// Transfers that are used once, in as many launches as their tables need arguments.
class PassingBatch {
public:
    static constexpr uint64_t most_copies = 112;

    explicit PassingBatch(const StreamContext &lane) noexcept
        : lane_(lane), writer_(argument_.bytes) {}
    void add(const Transfer &transfer);
    void flush();

private:
    const StreamContext &lane_;
    kernels::InlineTable argument_{};
    TableWriter writer_;
};

} // namespace pitchcopy::cuda
