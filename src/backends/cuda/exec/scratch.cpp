#include "backends/cuda/exec/scratch.hpp"

#include "backends/cuda/exec/context_resources.hpp"
#include "core/overlap_split.hpp"

namespace pitchcopy::cuda {
namespace {

// On the device of the first transfer. With a default stream, it is the context that memory from a
// pool would be taken to belong to, so that both passes are ordered with its allocation.
Context &scratch_context(std::span<const Transfer> transfers, const ContextSelection &selection) {
    Context &runner = *selection.contexts_for(transfers.front()).front();
    return selection.is_fixed() ? runner : context_on(runner.device, selection.current());
}

Place scratch_place(pc_kind kind, const Context &context, uint64_t address, uint64_t bytes) {
    return {kind, PC_ACCESS_READ | PC_ACCESS_WRITE, context.device, 0, address, address + bytes, 0,
            {}};
}

} // namespace

Scratch::Scratch(gpu::RewriteKind kind, std::span<const Transfer> transfers,
                 const ContextSelection &selection)
    : target_(selection.stream_in(scratch_context(transfers, selection))),
      current_(selection.current()) {
    const uint64_t bytes = scratch_bytes(transfers);
    const ContextGuard guard(target_.context, selection.current());
    if (target_.capturing)
        cu().require(Need::holding);
    if (kind == gpu::RewriteKind::pageable_scratch) {
        pageable_.reset(new unsigned char[bytes]);
        address_ = reinterpret_cast<uint64_t>(pageable_.get());
        if (target_.capturing)
            hold_in_graph(target_, pageable_);
        return;
    }
    // A graph that allocates could not be a child graph, as the node of pc_graph_add is.
    const bool on_device = kind == gpu::RewriteKind::device_scratch;
    if (on_device && !target_.capturing && allocate_in_stream_order(bytes))
        return;
    ContextResources &resources = resources_of(target_.context);
    pooled_ = (on_device ? resources.device_buffers : resources.pinned_buffers).take(bytes);
    use_.emplace(pooled_, target_);
    address_ = pooled_->address();
    place_ = pooled_->place();
}

bool Scratch::allocate_in_stream_order(uint64_t bytes) {
    CUdeviceptr address = 0;
    stream_ordered_ = cu().cuMemFreeAsync &&
                      cu().cuMemAllocAsync.attempt(&address, bytes, target_.stream) == CUDA_SUCCESS;
    address_ = address;
    place_ = scratch_place(PC_KIND_DEVICE, target_.context, address, bytes);
    return stream_ordered_;
}

Scratch::~Scratch() {
    if (!stream_ordered_ && !use_)
        return;
    guarded(nullptr, [&] {
        const ContextGuard guard(target_.context, current_);
        if (stream_ordered_)
            cu().cuMemFreeAsync(address_, target_.stream);
        use_.reset();
    });
}

Place Scratch::imagined_place(gpu::RewriteKind kind, std::span<const Transfer> transfers,
                              const ContextSelection &selection) {
    if (kind == gpu::RewriteKind::pageable_scratch)
        return {};
    const Context &context = scratch_context(transfers, selection);
    Place place =
        scratch_place(kind == gpu::RewriteKind::device_scratch ? PC_KIND_DEVICE : PC_KIND_PINNED,
                      context, 0, scratch_bytes(transfers));
    place.words[0] = reinterpret_cast<uint64_t>(context.handle);
    return place;
}

} // namespace pitchcopy::cuda
