#include "streams/stream.hpp"

#include "calls/api.hpp"
#include "calls/dispatch.hpp"
#include "calls/lock.hpp"
#include "graphs/capture.hpp"
#include "streams/queue.hpp"

namespace mock {
namespace {

shared_ptr<Stream> new_stream(const shared_ptr<Context> &context) {
    static uint64_t last_id = 0;
    auto stream = std::make_shared<Stream>();
    stream->context = context;
    stream->id = ++last_id;
    return stream;
}

void drop_thread_streams(void *thread) {
    const Locked lock;
    if (!process().forked)
        for (const auto &context : active_contexts())
            context->thread_streams.erase(reinterpret_cast<uint64_t>(thread));
}

void drop_thread_streams_at_thread_exit() {
    static pthread_key_t key;
    static const bool has_key = pthread_key_create(&key, drop_thread_streams) == 0;
    if (has_key)
        pthread_setspecific(key, reinterpret_cast<void *>(thread_number()));
}

shared_ptr<Stream> stream_to_wait_for(CUstream handle) {
    auto stream = stream_for_work(handle);
    forbid_capture(*stream);
    check_capture_safety();
    return stream;
}

} // namespace

shared_ptr<Stream> stream_named(CUstream handle) {
    if (handle && handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD)
        return find<Stream>(handle);
    const auto context = context_or_current(nullptr);
    const bool per_thread = handle ? handle == CU_STREAM_PER_THREAD : caller().per_thread_default;
    auto &stream = per_thread ? context->thread_streams[thread_number()] : context->legacy_stream;
    if (!stream) {
        stream = new_stream(context);
        if (per_thread)
            drop_thread_streams_at_thread_exit();
    }
    return stream;
}

shared_ptr<Stream> stream_for_work(CUstream handle) {
    auto stream = stream_named(handle);
    stream->context->check_health();
    check_usable_during_captures(*stream);
    return stream;
}

void submit(const shared_ptr<Stream> &stream, shared_ptr<const Work> work) {
    if (stream->capture)
        return record(*stream, std::move(work));
    const auto program = std::make_shared<Program>();
    program->steps.push_back(std::move(work));
    enqueue(stream, program);
}

void synchronize(const shared_ptr<Stream> &stream) {
    await(end_of(stream));
    stream->context->check_health();
}

shared_ptr<HostCall> host_call(CUhostFn function, void *data) {
    auto call = std::make_shared<HostCall>();
    call->function = &required(function);
    call->data = data;
    return call;
}

void api::cuStreamCreateWithPriority(CUstream *handle, unsigned flags, int priority) {
    const auto context = current_context();
    required(handle);
    allow_flags(flags, CU_STREAM_NON_BLOCKING);
    const auto stream = new_stream(context);
    stream->owner = context->id;
    stream->flags = flags;
    stream->priority = std::max(greatest_priority, std::min(priority, 0));
    stream->tally = Tally(PC_MOCK_STREAMS);
    publish(stream);
    *handle = handle_of(*stream);
}

void api::cuStreamCreate(CUstream *handle, unsigned flags) {
    api::cuStreamCreateWithPriority(handle, flags, 0);
}

void api::cuStreamDestroy_v2(CUstream handle) {
    const auto stream = find<Stream>(handle);
    abandon_capture_begun_on(*stream);
    withdraw(stream->handle);
}

void api::cuStreamSynchronize(CUstream handle) {
    synchronize(stream_to_wait_for(handle));
}

void api::cuStreamQuery(CUstream handle) {
    const auto stream = stream_to_wait_for(handle);
    const bool idle = poll(end_of(stream));
    stream->context->check_health();
    if (!idle)
        refuse(CUDA_ERROR_NOT_READY, "the stream has %zu entries queued", stream->entries.size());
}

void api::cuStreamGetCtx(CUstream handle, CUcontext *context) {
    required(context) = handle_of(*stream_named(handle)->context);
}

void api::cuStreamGetCtx_v2(CUstream handle, CUcontext *context, CUgreenCtx_st **green_context) {
    api::cuStreamGetCtx(handle, context);
    if (green_context)
        *green_context = nullptr;
}

void api::cuStreamGetDevice(CUstream handle, CUdevice *device) {
    required(device) = stream_named(handle)->context->device;
}

void api::cuStreamGetId(CUstream handle, unsigned long long *id) {
    required(id) = stream_named(handle)->id;
}

void api::cuStreamGetFlags(CUstream handle, unsigned *flags) {
    required(flags) = stream_named(handle)->flags;
}

void api::cuStreamGetPriority(CUstream handle, int *priority) {
    required(priority) = stream_named(handle)->priority;
}

void api::cuLaunchHostFunc(CUstream handle, CUhostFn function, void *data) {
    const auto stream = stream_for_work(handle);
    submit(stream, host_call(function, data));
}

void api::cuStreamAddCallback(CUstream handle, CUstreamCallback callback, void *data,
                              unsigned flags) {
    const auto stream = stream_for_work(handle);
    allow_flags(flags, 0);
    forbid_capture(*stream);
    const auto call = std::make_shared<HostCall>();
    call->callback = &required(callback);
    call->stream = handle;
    call->data = data;
    submit(stream, call);
}

} // namespace mock
