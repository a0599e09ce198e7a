#include "graphs/capture.hpp"

#include "calls/api.hpp"
#include "calls/dispatch.hpp"
#include "calls/lock.hpp"
#include "graphs/graph.hpp"

#include <set>
#include <utility>

namespace mock {

struct Capture {
    uint64_t id = 0;
    uint64_t thread = 0;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    shared_ptr<Graph> graph;
    bool owns_graph = true;                  // unless the program gave it
    bool was_borrowed = false;               // before the capture borrowed it
    std::vector<shared_ptr<Stream>> streams; // the origin first; none once it has ended
    const char *invalid_because = nullptr;
};

namespace {

thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

std::vector<shared_ptr<Capture>> &captures() {
    return immortal<std::vector<shared_ptr<Capture>>>();
}

template <class Predicate>
void invalidate_all(const Predicate &in_the_way, CUresult code, const char *why) {
    bool any = false;
    for (const auto &capture : captures())
        if (in_the_way(*capture)) {
            any = true;
            if (!capture->invalid_because)
                capture->invalid_because = why;
        }
    if (any)
        refuse(code, "%s", why);
}

void check_valid(const Capture &capture) {
    if (capture.invalid_because)
        refuse(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "the capture was invalidated earlier: %s",
               capture.invalid_because);
}

bool involves(const Capture &capture, const Context &context, bool blocking_only) {
    for (const auto &stream : capture.streams)
        if (stream->context.get() == &context && (!blocking_only || stream->is_blocking()))
            return true;
    return false;
}

CUstreamCaptureMode checked_mode(CUstreamCaptureMode mode) {
    if (mode > CU_STREAM_CAPTURE_MODE_RELAXED)
        invalid("%d is not a capture mode", mode);
    return mode;
}

bool all_joined(const Capture &capture) {
    std::vector<CUgraphNode> pending = capture.streams.front()->frontier;
    std::set<CUgraphNode> behind_origin;
    while (capture.streams.size() > 1 && !pending.empty()) {
        const auto node = try_find<Node>(pending.back());
        pending.pop_back();
        if (node && behind_origin.insert(handle_of(*node)).second)
            pending.insert(pending.end(), node->dependencies.begin(), node->dependencies.end());
    }
    for (size_t i = 1; i < capture.streams.size(); ++i)
        for (CUgraphNode node : capture.streams[i]->frontier)
            if (!behind_origin.contains(node))
                return false;
    return true;
}

// By value, since the streams' references to it go.
void end(shared_ptr<Capture> capture) { // NOLINT(performance-unnecessary-value-param)
    for (const auto &stream : capture->streams) {
        stream->capture.reset();
        stream->frontier.clear();
    }
    capture->streams.clear();
    capture->graph->borrowed = capture->was_borrowed;
    if (capture->invalid_because && capture->owns_graph)
        destroy_graph(*capture->graph);
    capture->graph.reset();
    std::erase(captures(), capture);
}

void abandon(const shared_ptr<Capture> &capture) {
    capture->invalid_because = "its stream was destroyed";
    end(capture);
}

// Into a new graph, if none is given.
void begin_capture(CUstream handle, CUstreamCaptureMode mode, const shared_ptr<Graph> &graph,
                   std::vector<CUgraphNode> frontier) {
    static uint64_t last_id = 0;
    const auto stream = stream_named(handle);
    stream->context->check_health();
    if (stream->is_legacy())
        refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the legacy stream cannot capture");
    if (stream->capture)
        refuse(CUDA_ERROR_ILLEGAL_STATE, "the stream is capturing already");
    const auto capture = std::make_shared<Capture>();
    capture->mode = checked_mode(mode);
    capture->id = ++last_id;
    capture->thread = thread_number();
    capture->streams = {stream};
    capture->graph = graph ? graph : create_graph();
    capture->owns_graph = !graph;
    capture->was_borrowed = std::exchange(capture->graph->borrowed, true);
    captures().push_back(capture);
    stream->capture = capture;
    stream->frontier = std::move(frontier);
}

constexpr const char *legacy_conflict =
    "the legacy stream cannot be used while a blocking stream of its context captures";

} // namespace

void record(Stream &stream, shared_ptr<const Work> work) {
    std::erase_if(stream.frontier, [](CUgraphNode node) { return !try_find<Node>(node); });
    const auto node = add_node(*stream.capture->graph, stream.frontier, std::move(work));
    stream.frontier = {handle_of(*node)};
}

void join(const shared_ptr<Capture> &capture, const shared_ptr<Stream> &stream,
          const std::vector<CUgraphNode> &frontier) {
    check_open(*capture);
    check_valid(*capture);
    if (stream->is_legacy())
        invalidate(*capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
                   "the legacy stream cannot join a capture");
    if (stream->capture && stream->capture != capture)
        invalidate_all(
            [&](const Capture &one) {
                return &one == capture.get() || &one == stream->capture.get();
            },
            CUDA_ERROR_STREAM_CAPTURE_MERGE, "two captures cannot be merged");
    if (!stream->capture) {
        capture->streams.push_back(stream);
        stream->capture = capture;
    }
    for (CUgraphNode node : frontier) {
        std::erase(stream->frontier, node);
        stream->frontier.push_back(node);
    }
}

void invalidate(Capture &capture, CUresult code, const char *why) {
    if (!capture.invalid_because)
        capture.invalid_because = why;
    refuse(code, "%s", why);
}

void check_open(const Capture &capture) {
    if (capture.streams.empty())
        invalid("the event was last recorded in a capture that has ended");
}

void check_capture_safety() {
    if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED)
        return;
    invalidate_all(
        [](const Capture &capture) {
            if (capture.thread == thread_number())
                return capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED;
            return capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
                   thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
        },
        CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
        "a call that allocates, frees or waits needs relaxed mode during a capture");
}

void forbid_capture(const Stream &stream) {
    if (stream.capture)
        invalidate(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                   "a call that cannot be captured was made on a capturing stream");
}

void forbid_captures_in(const Context &context) {
    invalidate_all([&](const Capture &capture) { return involves(capture, context, false); },
                   CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                   "a context cannot be synchronised while one of its streams captures");
}

void check_usable_during_captures(const Stream &stream) {
    if (stream.capture)
        check_valid(*stream.capture);
    if (stream.is_legacy())
        invalidate_all([&](const Capture &one) { return involves(one, *stream.context, true); },
                       CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, legacy_conflict);
}

void abandon_capture_begun_on(const Stream &stream) {
    if (stream.capture && stream.capture->streams.front().get() == &stream)
        abandon(stream.capture);
}

void abandon_captures(const Context &context) {
    for (const auto &capture : std::vector(captures()))
        if (involves(*capture, context, false))
            abandon(capture);
}

void api::cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode) {
    begin_capture(handle, mode, nullptr, {});
}

void api::cuStreamBeginCaptureToGraph(CUstream handle, CUgraph graph_handle,
                                      const CUgraphNode *after, const CUgraphEdgeData_st *edge_data,
                                      size_t count, CUstreamCaptureMode mode) {
    const auto graph = find<Graph>(graph_handle);
    check_ordinary_edges(edge_data, count);
    begin_capture(handle, mode, graph, checked_nodes(*graph, after, count));
}

void api::cuStreamUpdateCaptureDependencies(CUstream handle, CUgraphNode *nodes, size_t count,
                                            unsigned flags) {
    const auto stream = stream_for_work(handle);
    allow_flags(flags, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
    if (!stream->capture)
        refuse(CUDA_ERROR_ILLEGAL_STATE, "the stream is not capturing");
    const auto frontier = checked_nodes(*stream->capture->graph, nodes, count);
    if (flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES)
        stream->frontier.clear();
    join(stream->capture, stream, frontier);
}

void api::cuStreamUpdateCaptureDependencies_v2(CUstream handle, CUgraphNode *nodes,
                                               const CUgraphEdgeData_st *edge_data, size_t count,
                                               unsigned flags) {
    check_ordinary_edges(edge_data, count);
    api::cuStreamUpdateCaptureDependencies(handle, nodes, count, flags);
}

void api::cuStreamEndCapture(CUstream handle, CUgraph *graph) {
    const auto stream = stream_named(handle);
    const auto capture = stream->capture;
    if (graph)
        *graph = nullptr;
    if (!capture)
        refuse(CUDA_ERROR_ILLEGAL_STATE, "the stream is not capturing");
    if (capture->streams.front() != stream)
        invalidate(*capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED,
                   "a capture must end on the stream where it began");
    if (capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED && capture->thread != thread_number())
        invalidate(*capture, CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD,
                   "a capture that is not relaxed must end on the thread where it began");
    if (!capture->invalid_because && !all_joined(*capture)) {
        abandon(capture);
        refuse(CUDA_ERROR_STREAM_CAPTURE_UNJOINED, "a stream that joined has work not waited for");
    }
    const auto made = capture->graph;
    end(capture);
    check_valid(*capture);
    if (graph)
        *graph = handle_of(*made);
    else if (capture->owns_graph)
        destroy_graph(*made);
}

void api::cuStreamGetCaptureInfo_v2(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id,
                                    CUgraph *graph, const CUgraphNode **frontier, size_t *count) {
    const auto stream = stream_named(handle);
    required(status) = CU_STREAM_CAPTURE_STATUS_NONE;
    for (const auto &capture : captures())
        if (stream->is_legacy() && involves(*capture, *stream->context, true))
            refuse(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "%s", legacy_conflict);
    if (!stream->capture)
        return;
    if (stream->capture->invalid_because) {
        *status = CU_STREAM_CAPTURE_STATUS_INVALIDATED;
        return;
    }
    *status = CU_STREAM_CAPTURE_STATUS_ACTIVE;
    if (id)
        *id = stream->capture->id;
    if (graph)
        *graph = handle_of(*stream->capture->graph);
    if (frontier)
        *frontier = stream->frontier.data();
    if (count)
        *count = stream->frontier.size();
}

void api::cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id,
                                    CUgraph *graph, const CUgraphNode **frontier,
                                    const CUgraphEdgeData_st **edge_data, size_t *count) {
    api::cuStreamGetCaptureInfo_v2(handle, status, id, graph, frontier, count);
    if (edge_data) {
        // Every edge is an ordinary one, whose data is eight zero bytes.
        Stream &stream = *stream_named(handle);
        stream.edge_data.assign(stream.frontier.size(), 0);
        *edge_data = reinterpret_cast<const CUgraphEdgeData_st *>(stream.edge_data.data());
    }
}

void api::cuStreamGetCaptureInfo(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id) {
    api::cuStreamGetCaptureInfo_v2(handle, status, id, nullptr, nullptr, nullptr);
}

void api::cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status) {
    api::cuStreamGetCaptureInfo(handle, status, nullptr);
}

void api::cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    checked_mode(required(mode));
    std::swap(*mode, thread_mode);
}

} // namespace mock
