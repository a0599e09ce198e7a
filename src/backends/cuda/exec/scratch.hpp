// The scratch memory of one call that copies in two passes: first every source into it, then from
// it to the destinations. It holds at most the bytes copied. The calling thread owns it, and queued
// work or a graph keeps it for as long as either needs it.
#pragma once

#include "backends/cuda/exec/context_selection.hpp"
#include "backends/cuda/memory/buffer_pool.hpp"
#include "gpu/schedule.hpp"

namespace pitchcopy::cuda {

class Scratch {
public:
    // `kind` names one of the three kinds of scratch memory.
    Scratch(gpu::RewriteKind kind, std::span<const Transfer> transfers,
            const ContextSelection &selection);
    // Both passes have been queued, or have failed.
    ~Scratch();
    Scratch(const Scratch &) = delete;
    Scratch &operator=(const Scratch &) = delete;

    uint64_t address() const noexcept { return address_; }
    const Place &place() const noexcept { return place_; }

    // A place like the one that it would have, with no memory behind it, for explaining a copy.
    static Place imagined_place(gpu::RewriteKind kind, std::span<const Transfer> transfers,
                                const ContextSelection &selection);

private:
    bool allocate_in_stream_order(uint64_t bytes);

    StreamContext target_;
    const Context *current_; // the caller's, which is current again when this is destroyed
    uint64_t address_ = 0;
    Place place_{};
    // It is one of these three.
    bool stream_ordered_ = false;
    std::shared_ptr<unsigned char[]> pageable_;
    std::shared_ptr<Buffer> pooled_;
    std::optional<BufferUse> use_;
};

} // namespace pitchcopy::cuda
