#include "backends/cuda/exec/context_selection.hpp"

#include "backends/cuda/driver/handles.hpp"

namespace pitchcopy::cuda {

[[gnu::hot]] ContextSelection::ContextSelection(const pc_options &options, Purpose purpose,
                                                Context *current)
    : options_(options), purpose_(purpose), current_(current), stream_owner_(current_) {
    if (!is_default_stream(options.stream)) {
        CUcontext handle = nullptr;
        cu().cuStreamGetCtx(stream(), &handle);
        if (current_ == nullptr || handle != current_->handle)
            stream_owner_ = &context_of(handle);
    }
    if (stream_owner_ != nullptr && purpose == Purpose::run) {
        const ContextGuard guard(*stream_owner_, current_);
        capturing_ = is_capturing(stream());
    }
    if (capturing_ && blocking()) {
        fail(PC_ERR_INVALID_VALUE,
             "the stream is capturing, and a blocking copy cannot be recorded: set PC_FLAG_ASYNC");
    }
}

ContextSelection::Involved ContextSelection::contexts_for(const Transfer &transfer) const {
    if (is_fixed())
        return {stream_owner_};
    const auto home = [&](const Place &place) {
        const bool on_host = place.kind == PC_KIND_PAGEABLE || place.kind == PC_KIND_PINNED;
        return on_host && owner_of(place) == nullptr ? nullptr : &home_of(place, current_);
    };
    Context *dst = home(transfer.dst.place);
    Context *src = home(transfer.src.place);
    // Memory on a device decides, the current context's first.
    Context *on_device = is_host(transfer.dst) ? nullptr : dst;
    if (!is_host(transfer.src) && (on_device == nullptr || src == current_))
        on_device = src;

    Involved involved{on_device, current_, dst, src};
    if (const pc_indexing *indexing = transfer.indexing) {
        size_t next = 4;
        for (const Place *place : {&indexing->dst.place, &indexing->src.place,
                                   &indexing->count_place, &indexing->rejected_place}) {
            involved[next] = home(*place);
            involved[0] = involved[0] != nullptr ? involved[0] : involved[next];
            ++next;
        }
    }
    for (Context *runner : {involved[0], current_, dst, src}) {
        if (runner != nullptr) {
            involved[0] = runner;
            return involved;
        }
    }
    return {&primary_context(0)};
}

// Each context's default stream waits for all the others', through the first.
[[gnu::noinline]] void ContextSelection::order_streams(std::span<Context *const> contexts) const {
    const auto follow = [&](const Context &later, const Context &earlier) {
        const ContextGuard in_earlier(earlier.handle);
        const Event event = make_event();
        cu().cuEventRecord(event.get(), stream());
        const ContextGuard in_later(later.handle);
        cu().cuStreamWaitEvent(stream(), event.get(), 0);
    };
    for (Context *other : contexts.subspan(1))
        follow(*contexts.front(), *other);
    for (Context *other : contexts.subspan(1))
        follow(*other, *contexts.front());
}

[[gnu::noinline]] void ContextSelection::begin_in_others(std::span<Context *const> contexts) const {
    for (Context *context : contexts) {
        if (context == stream_owner_)
            continue;
        const ContextGuard guard(context->handle);
        if (is_capturing(stream())) {
            fail(PC_ERR_INVALID_VALUE, "the default stream is capturing in a context that owns a "
                                       "side: make that context current");
        }
    }
    order_streams(contexts);
}

void ContextSelection::end(std::span<Context *const> contexts, bool queued) const {
    if (contexts.size() > 1)
        order_streams(contexts);
    if (queued && blocking()) {
        const ContextGuard guard(*contexts.front(), current_);
        cu().cuStreamSynchronize(stream());
    }
}

void ContextSelection::wait_for_stream(const Transfer &transfer) const {
    const ContextGuard guard(*contexts_for(transfer).front(), current_);
    cu().cuStreamSynchronize(stream());
}

} // namespace pitchcopy::cuda
