#include "backends/cuda/exec/offer.hpp"

#include "backends/cuda/exec/execute.hpp"
#include "backends/cuda/memory/kernel_access.hpp"
#include "backends/cuda/memory/pointer.hpp"
#include "backends/cuda/memory/pointer_cache.hpp"
#include "gpu/cost_model.hpp"
#include "threads/cpus.hpp"

#include <optional>

namespace pitchcopy::cuda {
namespace {

// The estimates are rough, so the driver must need this many times our time, and this much more.
// After a pause, our longer path to the first launch costs up to 50 us in cold code and data.
// A copy within a device needs half that margin: it takes no staging buffer and wakes no thread.
constexpr double clear_gain_factor = 1.25;
constexpr double clear_gain_ns = 50'000, clear_device_gain_ns = 25'000;

// Fewer pinned rows than this cannot gain that much, so they are declined before any more is asked.
constexpr uint64_t least_pinned_rows = 2048;

// From this size the driver's async upload of pageable memory waits for the stream's earlier work.
// A smaller one may fit in the driver's own buffers, and is then only queued.
constexpr uint64_t driver_waits_from_bytes = 4 << 20;

// The copy engine places rows this wide at the full rate of PCIe.
constexpr uint64_t wide_row_bytes = 512;

// Unlike `locate`, this never enters or retains the context that owns the memory.
Place place_as_seen_here(const void *pointer, pc_memory declared) {
    const auto address = reinterpret_cast<uint64_t>(pointer);
    Place place{};
    if (declared == PC_MEMORY_ARRAY)
        place.kind = PC_KIND_ARRAY;
    else if (!find_cached_place(address, place))
        place = place_from(facts_about(address), address);
    return place;
}

bool is_plain(pc_kind kind) {
    return kind == PC_KIND_PAGEABLE || kind == PC_KIND_PINNED || kind == PC_KIND_DEVICE;
}

// Pools and virtual ranges belong to a device, and to no context.
bool belongs_to(const Place &place, const Context &context) {
    if (place.kind == PC_KIND_PAGEABLE)
        return true;
    CUcontext owner = owner_of(place);
    return owner != nullptr ? owner == context.handle : place.device == context.device;
}

bool is_stream_of(pc_stream stream, const Context &context) {
    CUcontext owner = context.handle;
    if (!is_default_stream(stream))
        cu().cuStreamGetCtx(reinterpret_cast<CUstream>(stream), &owner);
    return owner == context.handle;
}

// The legacy stream counts too, while using it would spoil another stream's capture.
bool is_under_capture(pc_stream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUresult result =
        cu().cuStreamIsCapturing.attempt(reinterpret_cast<CUstream>(stream), &status);
    if (result != CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        cu().cuStreamIsCapturing.check(result);
    return result != CUDA_SUCCESS || status != CU_STREAM_CAPTURE_STATUS_NONE;
}

// As on Grace Hopper, where the copy engine reads pageable memory in place.
bool shares_page_tables(const Context &context) {
    int shares = 0;
    if (context.profile.reads_pageable)
        cu().cuDeviceGetAttribute(&shares,
                                  CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES,
                                  context.device);
    return shares != 0;
}

// Whether the program has asked that blocking copies within the device finish before they return.
bool has_sync_memops(const Transfer &transfer) {
    constexpr unsigned context_sync_memops = 0x80; // CU_CTX_SYNC_MEMOPS, from CUDA 12.1
    unsigned flags = 0;
    cu().cuCtxGetFlags(&flags);
    const auto is_marked = [](const Side &side) {
        CUpointer_attribute which = CU_POINTER_ATTRIBUTE_SYNC_MEMOPS;
        unsigned marked = 0;
        void *answer = &marked;
        cu().cuPointerGetAttributes(1, &which, &answer, side.address);
        return marked != 0;
    };
    return (flags & context_sync_memops) != 0 || is_marked(transfer.dst) || is_marked(transfer.src);
}

// A kernel cannot start while the program's own fill the GPU, but the driver's copy would have. So
// chunks of pageable memory go by the copy engine, wherever that is about as quick.
bool engine_places_well(const Transfer &transfer) {
    const Side &on_device = is_host(transfer.dst) ? transfer.src : transfer.dst;
    uint64_t run = transfer.row_bytes;
    for (uint32_t axis = 0; axis < transfer.rank && magnitude(on_device.stride[axis]) == run;
         ++axis)
        run *= transfer.extent[axis];
    return run >= wide_row_bytes;
}

gpu::RouteInputs inputs_for_offer(const Transfer &transfer, const Offer &offer,
                                  const Context &context) {
    gpu::RouteInputs inputs{&context.profile, offer.options.flags, offer.options.max_blocks,
                            offer.options.max_host_threads, threads::usable_cpus()};
    const bool lacks_kernels = offer.mode == OfferMode::take && !context.module.is_loaded();
    if (gpu::has_pageable(transfer) && (lacks_kernels || engine_places_well(transfer)))
        inputs.flags |= PC_FLAG_NO_KERNELS;
    // Within a device, even the driver's blocking copy is only queued.
    if (gpu::is_device_to_device(transfer))
        inputs.flags |= PC_FLAG_ASYNC;
    return inputs;
}

bool is_stream_idle(CUstream stream) {
    const CUresult result = cu().cuStreamQuery.attempt(stream);
    if (result != CUDA_ERROR_NOT_READY)
        cu().cuStreamQuery.check(result);
    return result == CUDA_SUCCESS;
}

Verdict run_offered(gpu::Step step, const gpu::RouteInputs &inputs, OfferMode mode,
                    const StreamContext &target) {
    // Merely queueing a kernel spoils no other thread's capture.
    std::optional<CaptureModeGuard> relaxed;
    if (step.route != gpu::Route::kernel || inputs.blocking())
        relaxed.emplace();
    // Staging an upload begins with a wait for the stream, unless that has nothing to wait for.
    const bool may_not_wait = step.sync_before && !inputs.blocking() &&
                              total_bytes(step.transfers.front()) < driver_waits_from_bytes;
    if (may_not_wait && !is_stream_idle(target.stream))
        return Verdict::would_wait;
    if (mode == OfferMode::predict)
        return Verdict::would_take;
    if (step.uses_kernels() && !target.context.module.is_loaded())
        return Verdict::no_kernels;

    RingLease ring;
    if (step.uses_ring()) {
        ring = resources_of(target.context).rings.lease(target, false);
        if (!ring || (may_not_wait && !ring->is_idle()))
            return Verdict::no_ring;
    }
    step.sync_before &= !may_not_wait;
    execute({&step, 1}, inputs, {}, ring.get(), target);
    if (inputs.blocking())
        writing([&] { cu().cuStreamSynchronize(target.stream); });
    return Verdict::taken;
}

} // namespace

void open_for_offers() noexcept {
    cu();
}

void prepare_for_offers(CUctx_st *handle, const pc_options &options) {
    require_driver();
    note_driver_live();
    const CaptureModeGuard relaxed;
    const ContextGuard guard(handle);
    Context &context = context_of(handle);
    if ((options.flags & PC_FLAG_NO_KERNELS) == 0)
        context.module.load();
    resources_of(context).rings.prepare();
}

Verdict screen_offer(const Offer &offer, OfferAnswer &answer) {
    require_driver();
    Transfer sides{};
    const Place &dst = sides.dst.place = place_as_seen_here(offer.dst, offer.params.dst_memory);
    const Place &src = sides.src.place = place_as_seen_here(offer.src, offer.params.src_memory);
    answer.dst_kind = dst.kind;
    answer.src_kind = src.kind;
    if (offer.mode == OfferMode::classify)
        return Verdict::small;
    const auto has = [&](pc_kind kind) { return dst.kind == kind || src.kind == kind; };
    if (!is_plain(dst.kind) || !is_plain(src.kind) || !has(PC_KIND_DEVICE))
        return Verdict::other_memory;
    const uint64_t rows = offer.params.height * offer.params.depth;
    if (!has(PC_KIND_PAGEABLE) && (rows == 1 || (has(PC_KIND_PINNED) && rows < least_pinned_rows)))
        return Verdict::no_gain;

    const Context *context = current_context_for(sides);
    if (context == nullptr || !belongs_to(dst, *context) || !belongs_to(src, *context) ||
        !is_stream_of(offer.options.stream, *context))
        return Verdict::other_context;
    if (has(PC_KIND_PAGEABLE) && shares_page_tables(*context))
        return Verdict::no_gain;
    return is_under_capture(offer.options.stream) ? Verdict::capturing : Verdict::would_take;
}

Verdict take_if_faster(const Transfer &transfer, const Offer &offer, OfferAnswer &answer) {
    Context *context = current_context_for(transfer);
    if (context == nullptr)
        return Verdict::other_context;
    const gpu::MemoryAccess access = memory_access(transfer, *context, false);
    if (access.partly_registered)
        return Verdict::unusual;
    const gpu::RouteInputs inputs = inputs_for_offer(transfer, offer, *context);
    const gpu::SingleSchedule schedule(transfer, access, inputs);
    const gpu::Step &step = schedule.step;
    if (step.route == gpu::Route::engine || schedule.rewrite.kind != gpu::RewriteKind::none ||
        step.driver_calls > gpu::most_driver_calls(false))
        return Verdict::no_gain;
    answer.driver_ns = gpu::estimated_ns(transfer, gpu::Route::engine, inputs);
    answer.own_ns = gpu::estimated_ns(transfer, step.route, inputs);
    const double margin_ns =
        gpu::is_device_to_device(transfer) ? clear_device_gain_ns : clear_gain_ns;
    if (answer.driver_ns < answer.own_ns * clear_gain_factor + margin_ns)
        return Verdict::no_gain;

    const bool was_made_async = ((inputs.flags & ~offer.options.flags) & PC_FLAG_ASYNC) != 0;
    if (was_made_async && has_sync_memops(transfer))
        return Verdict::unusual;
    return run_offered(step, inputs, offer.mode,
                       {*context, reinterpret_cast<CUstream>(offer.options.stream), false});
}

} // namespace pitchcopy::cuda
