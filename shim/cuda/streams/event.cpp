#include "calls/api.hpp"
#include "calls/lock.hpp"
#include "graphs/capture.hpp"
#include "streams/queue.hpp"

namespace mock {
namespace {

struct Stamp : Work {
    mutable Microseconds time = 0;

    bool run() const override {
        time = now();
        return true;
    }
};

struct Event : Object {
    using Handle = CUevent;
    static constexpr const char *noun = "event";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_HANDLE;

    shared_ptr<Context> context;
    unsigned flags = 0;
    // The last record was either queued or captured.
    Point point;
    shared_ptr<const Stamp> stamp;
    shared_ptr<Capture> capture;
    std::vector<CUgraphNode> frontier;
};

void decline_external(unsigned flags) {
    allow_flags(flags, 1);
    if (flags != 0)
        refuse(CUDA_ERROR_NOT_SUPPORTED, "the mock does not model event nodes in graphs");
}

shared_ptr<Event> event_to_wait_for(CUevent handle) {
    auto event = find<Event>(handle);
    event->context->check_health();
    if (event->capture) {
        check_open(*event->capture);
        invalidate(*event->capture, CUDA_ERROR_CAPTURED_EVENT,
                   "the event was last recorded in a capture");
    }
    check_capture_safety();
    return event;
}

} // namespace

void api::cuEventCreate(CUevent *handle, unsigned flags) {
    const auto context = current_context();
    required(handle);
    allow_flags(flags, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS);
    const auto event = create<Event>(context->id);
    event->context = context;
    event->flags = flags;
    event->tally = Tally(PC_MOCK_EVENTS);
    *handle = handle_of(*event);
}

void api::cuEventDestroy_v2(CUevent handle) {
    withdraw(find<Event>(handle)->handle);
}

void api::cuEventRecord(CUevent handle, CUstream stream_handle) {
    const auto stream = stream_for_work(stream_handle);
    const auto event = find<Event>(handle);
    if (event->context != stream->context)
        refuse(CUDA_ERROR_INVALID_HANDLE, "the event and the stream are in different contexts");
    event->capture = stream->capture;
    event->frontier = stream->frontier;
    if (stream->capture)
        return;
    const auto stamp = std::make_shared<Stamp>();
    const auto program = std::make_shared<Program>();
    program->steps.push_back(stamp);
    event->point = enqueue(stream, program);
    event->stamp = stamp;
    if (stream->entries.size() == 1 && stream->entries.front().after.empty())
        await(Point(event->point));
}

void api::cuEventRecordWithFlags(CUevent handle, CUstream stream, unsigned flags) {
    decline_external(flags);
    api::cuEventRecord(handle, stream);
}

void api::cuStreamWaitEvent(CUstream stream_handle, CUevent handle, unsigned flags) {
    const auto stream = stream_for_work(stream_handle);
    const auto event = find<Event>(handle);
    decline_external(flags);
    if (event->capture)
        return join(event->capture, stream, event->frontier);
    if (stream->capture && event->stamp)
        invalidate(*stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
                   "a capturing stream cannot wait for an event from outside the capture");
    if (!event->point.reached())
        enqueue(stream, nullptr, event->point);
}

void api::cuEventQuery(CUevent handle) {
    const auto event = event_to_wait_for(handle);
    const bool reached = poll(event->point);
    event->context->check_health();
    if (!reached)
        refuse(CUDA_ERROR_NOT_READY, "work before the event is still queued");
}

void api::cuEventSynchronize(CUevent handle) {
    const auto event = event_to_wait_for(handle);
    // A copy, since another thread may record the event again meanwhile.
    await(Point(event->point));
    event->context->check_health();
}

void api::cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end) {
    for (CUevent handle : {start, end})
        if (const auto event = find<Event>(handle);
            !event->stamp || (event->flags & CU_EVENT_DISABLE_TIMING))
            refuse(CUDA_ERROR_INVALID_HANDLE, "an event was never recorded, or keeps no time");
    api::cuEventQuery(start);
    api::cuEventQuery(end);
    const Microseconds elapsed = find<Event>(end)->stamp->time - find<Event>(start)->stamp->time;
    required(milliseconds) = static_cast<float>(elapsed) / 1000;
}

void api::cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    api::cuEventElapsedTime_v2(milliseconds, start, end);
}

} // namespace mock
