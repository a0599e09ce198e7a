#include "streams/event.hpp"

#include "calls/api.hpp"
#include "calls/lock.hpp"
#include "graphs/capture.hpp"
#include "memory/ipc.hpp"
#include "streams/queue.hpp"

#include <atomic>

namespace mock {
namespace {

struct Stamp : Work {
    mutable Microseconds time = 0;

    bool run() const override {
        time = now();
        return true;
    }
};

// Processes that share an event number its records, and count those that have been reached.
struct SharedCounts {
    uint64_t recorded, reached;
};

SharedCounts &counts_in(const Storage &storage) {
    return *reinterpret_cast<SharedCounts *>(storage.bytes());
}

struct SharedRecord : Work {
    shared_ptr<Storage> shared;
    uint64_t number = 0;
    bool waits = false;

    // Like any access to a word of memory, it runs unasked, since another process may wait for it.
    CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_BATCH_MEM_OP; }

    bool run() const override {
        const std::atomic_ref reached(counts_in(*shared).reached);
        uint64_t seen = reached;
        while (!waits && seen < number && !reached.compare_exchange_weak(seen, number)) {
        }
        return reached >= number;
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
    shared_ptr<Storage> shared; // the SharedCounts of an event for other processes
    uint64_t shared_number = 0; // of the record that `point` stands for
};

shared_ptr<Work> shared_record(const Event &event, bool waits) {
    const auto work = std::make_shared<SharedRecord>();
    work->shared = event.shared;
    work->number = event.shared_number;
    work->waits = waits;
    return work;
}

// If another process has recorded the event since, a private stream now waits for that record.
shared_ptr<Event> updated_event(CUevent handle) {
    auto event = find<Event>(handle);
    if (!event->shared)
        return event;
    const uint64_t latest = std::atomic_ref(counts_in(*event->shared).recorded);
    if (latest != event->shared_number) {
        event->shared_number = latest;
        const auto follower = std::make_shared<Stream>();
        follower->context = event->context;
        follower->flags = CU_STREAM_NON_BLOCKING;
        submit(follower, shared_record(*event, true));
        event->point = end_of(follower);
    }
    return event;
}

void queue_record(Event &event, const shared_ptr<Stream> &stream) {
    const auto stamp = std::make_shared<Stamp>();
    const auto program = std::make_shared<Program>();
    program->steps.push_back(stamp);
    if (event.shared) {
        event.shared_number = ++std::atomic_ref(counts_in(*event.shared).recorded);
        program->steps.push_back(shared_record(event, false));
    }
    event.capture = nullptr;
    event.point = enqueue(stream, program);
    event.stamp = stamp;
    if (stream->entries.size() == 1 && stream->entries.front().after.empty())
        await(Point(event.point));
}

void queue_wait(const Event &event, const shared_ptr<Stream> &stream) {
    if (!event.point.reached())
        enqueue(stream, nullptr, event.point);
}

void capture_external(CUgraphNodeType type, CUevent event, const shared_ptr<Stream> &stream) {
    if (!stream->capture)
        refuse(CUDA_ERROR_ILLEGAL_STATE, "an event can be external only to a capture");
    submit(stream, event_node(type, event));
}

shared_ptr<Event> new_event(unsigned flags, shared_ptr<Storage> shared) {
    const auto context = current_context();
    auto event = create<Event>(context->id);
    event->context = context;
    event->flags = flags;
    event->shared = std::move(shared);
    event->tally = Tally(PC_MOCK_EVENTS);
    return event;
}

shared_ptr<Event> event_to_wait_for(CUevent handle) {
    auto event = updated_event(handle);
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

void EventWork::queue_on(const shared_ptr<Stream> &stream) const {
    if (node_type == CU_GRAPH_NODE_TYPE_EVENT_RECORD)
        queue_record(*find<Event>(event), stream);
    else
        queue_wait(*updated_event(event), stream);
}

shared_ptr<Work> event_node(CUgraphNodeType type, CUevent event) {
    const auto work = std::make_shared<EventWork>();
    work->node_type = type;
    work->event = handle_of(*find<Event>(event));
    return work;
}

void api::cuEventCreate(CUevent *handle, unsigned flags) {
    current_context();
    required(handle);
    allow_flags(flags, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS);
    shared_ptr<Storage> shared;
    if (flags & CU_EVENT_INTERPROCESS) {
        if (!(flags & CU_EVENT_DISABLE_TIMING))
            invalid("an event for other processes cannot keep time");
        shared = std::make_shared<Storage>(PC_MOCK_EVENTS, sizeof(SharedCounts), no_device);
        shared->tally = {};
        counts_in(*shared) = {};
    }
    *handle = handle_of(*new_event(flags, shared));
}

void api::cuIpcGetEventHandle(CUipcEventHandle *exported, CUevent handle) {
    const auto event = find<Event>(handle);
    if (!event->shared)
        refuse(CUDA_ERROR_INVALID_HANDLE, "the event was created without CU_EVENT_INTERPROCESS");
    export_storage(*event->shared, IpcKind::event, required(exported).reserved);
}

void api::cuIpcOpenEventHandle(CUevent *handle, CUipcEventHandle exported) {
    required(handle);
    *handle = handle_of(*new_event(CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING,
                                   import_storage(IpcKind::event, exported.reserved)));
}

void api::cuEventDestroy_v2(CUevent handle) {
    withdraw(find<Event>(handle)->handle);
}

void api::cuEventRecord(CUevent handle, CUstream stream_handle) {
    const auto stream = stream_for_work(stream_handle);
    const auto event = find<Event>(handle);
    if (event->context != stream->context)
        refuse(CUDA_ERROR_INVALID_HANDLE, "the event and the stream are in different contexts");
    if (!stream->capture)
        return queue_record(*event, stream);
    event->capture = stream->capture;
    event->frontier = stream->frontier;
}

void api::cuEventRecordWithFlags(CUevent handle, CUstream stream, unsigned flags) {
    allow_flags(flags, CU_EVENT_RECORD_EXTERNAL);
    if (flags != 0)
        return capture_external(CU_GRAPH_NODE_TYPE_EVENT_RECORD, handle, stream_for_work(stream));
    api::cuEventRecord(handle, stream);
}

void api::cuStreamWaitEvent(CUstream stream_handle, CUevent handle, unsigned flags) {
    const auto stream = stream_for_work(stream_handle);
    const auto event = updated_event(handle);
    allow_flags(flags, CU_EVENT_WAIT_EXTERNAL);
    if (flags != 0)
        return capture_external(CU_GRAPH_NODE_TYPE_WAIT_EVENT, handle, stream);
    if (event->capture)
        return join(event->capture, stream, event->frontier);
    if (stream->capture && event->stamp)
        invalidate(*stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
                   "a capturing stream cannot wait for an event from outside the capture");
    queue_wait(*event, stream);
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
