// Streams, events and capture. Created streams must be non-blocking.
#include <deque>
#include <thread>
#include <utility>

#include "state.hpp"

namespace hip_mock {

struct Queue {
    int device = 0;
    std::deque<Work> pending;
    uint64_t started = 0;

    uint64_t end() const { return started + pending.size(); }

    void run_until(uint64_t position) {
        while (started < position) {
            const Work work = std::move(pending.front());
            pending.pop_front();
            ++started;
            use_context_of(device);
            work();
        }
    }
};

} // namespace hip_mock

struct ihipStream_t {
    std::shared_ptr<hip_mock::Queue> queue;
    hipGraph_t capture = nullptr;
    hipStreamCaptureMode mode = hipStreamCaptureModeGlobal;
    std::thread::id capturer{};
};

struct ihipEvent_t {
    int device;
    hip_mock::Work wait = [] {};
};

namespace hip_mock {
namespace {

using Streams = Handles<ihipStream_t>;
using Events = Handles<ihipEvent_t>;

thread_local hipStreamCaptureMode thread_mode = hipStreamCaptureModeGlobal;

hipStream_t create_stream() {
    hipStream_t stream = Streams::add({std::make_shared<Queue>()});
    stream->queue->device = current_device();
    return stream;
}

ihipStream_t &resolve(hipStream_t stream) {
    if (stream != nullptr && stream != hipStreamPerThread)
        return Streams::get(stream, hipErrorContextIsDestroyed);
    static auto *const defaults = new std::map<std::pair<int, std::thread::id>, hipStream_t>;
    hipStream_t &found =
        (*defaults)[{current_device(), stream ? std::this_thread::get_id() : std::thread::id()}];
    if (!found)
        found = create_stream();
    return *found;
}

void finish(const ihipStream_t &stream) {
    stream.queue->run_until(stream.queue->end());
}

} // namespace

void enqueue(hipStream_t stream, Work work) {
    resolve(stream).queue->pending.push_back(std::move(work));
}

void finish_all_streams() {
    for (const auto &each : Streams::all())
        finish(*each.first);
}

void require_no_capture() {
    if (thread_mode == hipStreamCaptureModeRelaxed)
        return;
    for (const auto &[stream, owner] : Streams::all()) {
        if (!stream->capture || stream->mode == hipStreamCaptureModeRelaxed)
            continue;
        const bool global =
            stream->mode == hipStreamCaptureModeGlobal && thread_mode == hipStreamCaptureModeGlobal;
        require(!global && stream->capturer != std::this_thread::get_id(),
                hipErrorStreamCaptureUnsupported);
    }
}

bool capture(hipStream_t stream, const hipMemcpy3DParms &copy) {
    hipGraph_t graph = resolve(stream).capture;
    if (graph)
        append_copy(graph, copy);
    return graph != nullptr;
}

size_t count_events() {
    return Events::all().size();
}

} // namespace hip_mock

using namespace hip_mock;

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
    return api(__func__, [&] {
        require(flags == hipStreamNonBlocking, hipErrorNotSupported);
        *stream = create_stream();
    });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
    return api(__func__, [&] {
        finish(Streams::get(stream, hipErrorInvalidHandle));
        Streams::remove(stream);
    });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
    return api(__func__, [&] {
        require_no_capture();
        require(!resolve(stream).capture, hipErrorStreamCaptureUnsupported);
        finish(resolve(stream));
    });
}

hipError_t hipStreamQuery(hipStream_t stream) {
    return api(__func__,
               [&] { require(resolve(stream).queue->pending.empty(), hipErrorNotReady); });
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned) {
    return api(__func__, [&] { *event = Events::add({current_device()}); });
}

hipError_t hipEventDestroy(hipEvent_t event) {
    return api(__func__, [&] { Events::remove(event); });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    return api(__func__, [&] {
        const std::shared_ptr<Queue> queue = resolve(stream).queue;
        require(Events::get(event).device == queue->device, hipErrorInvalidHandle);
        event->wait = [queue, position = queue->end()] { queue->run_until(position); };
    });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
    return api(__func__, [&] {
        require(flags == 0);
        enqueue(stream, Events::get(event).wait);
    });
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
    return api(__func__, [&] {
        require(stream != nullptr, hipErrorStreamCaptureUnsupported);
        ihipStream_t &target = resolve(stream);
        require(!target.capture, hipErrorIllegalState);
        target = {target.queue, create_graph(), mode, std::this_thread::get_id()};
    });
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *pGraph) {
    return api(__func__, [&] {
        *pGraph = std::exchange(resolve(stream).capture, nullptr);
        require(*pGraph != nullptr, hipErrorIllegalState);
    });
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *pCaptureStatus) {
    return api(__func__, [&] {
        *pCaptureStatus =
            resolve(stream).capture ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
    });
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
    return api(__func__, [&] { std::swap(*mode, thread_mode); });
}
