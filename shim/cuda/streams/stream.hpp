// Streams, and the work that is queued on them; queue.hpp decides when it runs. Call these with the
// mock's lock held.
#pragma once

#include "devices/context.hpp"
#include "streams/work.hpp"

#include <deque>

namespace mock {

struct Capture;

constexpr int greatest_priority = -5;

// The moment when a stream has completed its first `count` entries. With no stream, the past.
struct Point {
    shared_ptr<Stream> stream;
    uint64_t count = 0;

    bool reached() const;
};

struct Entry {
    std::vector<Point> after;
    shared_ptr<const Program> program; // null if it only waits
    size_t next_step = 0;
};

struct Stream : Object {
    using Handle = CUstream;
    static constexpr const char *noun = "stream";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_HANDLE;

    shared_ptr<Context> context;
    uint64_t id = 0;
    unsigned flags = 0;
    int priority = 0;

    std::deque<Entry> entries;
    // Each counts entries from the stream's creation.
    uint64_t completed = 0;
    uint64_t due = 0;           // something obliges these to run
    uint64_t asked = 0;         // a query has asked about these
    uint64_t interactive = 0;   // the last of these talks to the host unasked
    uint64_t before_legacy = 0; // the legacy stream already waits for these
    bool in_host_call = false;

    shared_ptr<Capture> capture;
    std::vector<CUgraphNode> frontier; // what the next captured node depends on
    std::vector<uint64_t> edge_data;

    uint64_t submitted() const { return completed + entries.size(); }
    bool is_legacy() const { return context->legacy_stream.get() == this; }
    bool is_blocking() const { return !(flags & CU_STREAM_NON_BLOCKING); }
};

inline bool Point::reached() const {
    return !stream || stream->completed >= count;
}

// Takes the default streams 0, 1 and 2 too.
shared_ptr<Stream> stream_named(CUstream handle);
// The same, if its context is healthy and no capture forbids using it.
shared_ptr<Stream> stream_for_work(CUstream handle);

// Queues the work, or records it if the stream is capturing.
void submit(const shared_ptr<Stream> &stream, shared_ptr<const Work> work);
// Waits for what is queued, and refuses if the context then has an error.
void synchronize(const shared_ptr<Stream> &stream);

} // namespace mock
