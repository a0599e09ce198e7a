#include "streams/queue.hpp"

#include "calls/lock.hpp"
#include "calls/settings.hpp"
#include "streams/callbacks.hpp"

namespace mock {
namespace {

// The driver's launch queue holds about this many entries, and a full one blocks the caller.
constexpr size_t queue_depth = 1024;
// Past this many streams with work, the oldest runs: destroyed streams would otherwise pile up.
constexpr size_t most_busy_streams = 256;
// Nothing announces a change to a value that a stream waits on.
constexpr Microseconds polling_interval = 500;
// A program may wait for a host function without calling the driver, so after this it runs unasked.
constexpr Microseconds patience = 100'000;

struct Scheduler {
    std::vector<shared_ptr<Stream>> busy; // exactly the streams with entries
    Signal progress;
    bool watching = false;
};

Scheduler &scheduler() {
    return immortal<Scheduler>();
}

bool oblige(const Point &point) {
    if (point.reached() || point.stream->due >= point.count)
        return false;
    point.stream->due = point.count;
    return true;
}

// False if the work must be tried again.
bool start(const shared_ptr<Stream> &stream, const shared_ptr<const Work> &work) {
    Context &context = *stream->context;
    if (work->type() == CU_GRAPH_NODE_TYPE_HOST) {
        post_host_call(std::static_pointer_cast<const HostCall>(work), stream);
        stream->in_host_call = true;
        return true;
    }
    try {
        return context.sticky != CUDA_SUCCESS || work->run();
    } catch (const Refusal &refusal) {
        context.poison(refusal.code, last_refusal());
        return true;
    }
}

// True if that changed anything, here or in what other streams must do.
bool advance(const shared_ptr<Stream> &stream) {
    bool changed = false;
    while (stream->completed < stream->due && !stream->in_host_call) {
        Entry &entry = stream->entries.front();
        std::erase_if(entry.after, [](const Point &point) { return point.reached(); });
        for (const Point &point : entry.after)
            changed |= oblige(point);
        if (!entry.after.empty())
            break;
        if (entry.program && entry.next_step < entry.program->steps.size()) {
            if (!start(stream, entry.program->steps[entry.next_step]))
                break;
            ++entry.next_step;
        } else {
            stream->entries.pop_front();
            ++stream->completed;
        }
        changed = true;
    }
    return changed;
}

void run_due_work() {
    Scheduler &all = scheduler();
    for (bool changed = true; changed;) {
        changed = false;
        for (const auto &stream : all.busy)
            changed |= advance(stream);
        if (changed)
            all.progress.wake_all();
    }
    std::erase_if(all.busy, [](const auto &stream) { return stream->entries.empty(); });
}

std::vector<Point> points_of_busy_streams(uint64_t Stream::*count) {
    std::vector<Point> points;
    for (const auto &stream : scheduler().busy)
        if (stream->completed < (*stream).*count)
            points.push_back({stream, (*stream).*count});
    return points;
}

void *watch(void * /*unused*/) {
    const Locked lock;
    Signal never;
    for (;;) {
        const std::vector<Point> interactive = points_of_busy_streams(&Stream::interactive);
        if (interactive.empty())
            break;
        const std::vector<Point> due = points_of_busy_streams(&Stream::due);
        std::vector<Point> everything;
        for (const auto &stream : scheduler().busy)
            everything.push_back({stream, stream->submitted()});
        for (const Microseconds deadline = now() + patience; never.wait_until(deadline);) {
        }
        run_due_work();
        // A stream that is still held up may be waiting for what any other has queued.
        bool stalled = false;
        for (const Point &point : due)
            stalled |= !point.reached();
        for (const Point &point : stalled ? everything : interactive)
            oblige(point);
        run_due_work();
    }
    scheduler().watching = false;
    return nullptr;
}

bool is_interactive(const Program &program) {
    for (const auto &step : program.steps)
        if (step->type() == CU_GRAPH_NODE_TYPE_HOST ||
            step->type() == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP)
            return true;
    return false;
}

// The legacy stream and a context's blocking streams each wait for the other's earlier work.
std::vector<Point> implicit_order(const Stream &stream) {
    std::vector<Point> after;
    if (stream.is_legacy()) {
        for (const auto &other : scheduler().busy)
            if (other->context == stream.context && other.get() != &stream &&
                other->is_blocking() && other->before_legacy < other->submitted()) {
                other->before_legacy = other->submitted();
                after.push_back({other, other->submitted()});
            }
    } else if (const auto &legacy = stream.context->legacy_stream;
               stream.is_blocking() && legacy && !legacy->entries.empty()) {
        after.push_back({legacy, legacy->submitted()});
    }
    return after;
}

Point append(const shared_ptr<Stream> &stream, Entry entry) {
    auto &busy = scheduler().busy;
    busy.reserve(busy.size() + 1);
    stream->entries.push_back(std::move(entry));
    if (stream->entries.size() == 1)
        busy.push_back(stream);
    return {stream, stream->submitted()};
}

} // namespace

Point enqueue(const shared_ptr<Stream> &stream, shared_ptr<const Program> program,
              const Point &after) {
    Scheduler &all = scheduler();
    const bool interactive = program && is_interactive(*program);
    Entry entry{implicit_order(*stream), std::move(program)};
    if (!after.reached())
        entry.after.push_back(after);
    Point end = append(stream, std::move(entry));
    if (interactive) {
        stream->interactive = end.count;
        all.watching = all.watching || start_thread(watch);
    }
    if (settings().eager) {
        oblige(end);
        run_due_work();
    }
    if (all.busy.size() > most_busy_streams) {
        for (const auto &old : all.busy)
            if (oblige({old, old->submitted()}))
                break;
        run_due_work();
    }
    if (stream->entries.size() > queue_depth)
        await({stream, end.count - queue_depth});
    return end;
}

Point end_of(const shared_ptr<Stream> &stream) {
    if (stream->is_legacy())
        if (std::vector<Point> after = implicit_order(*stream); !after.empty())
            return append(stream, {std::move(after), nullptr});
    return {stream, stream->submitted()};
}

void await(const Point &point) {
    oblige(point);
    for (run_due_work(); !point.reached(); run_due_work())
        if (!run_stranded_call())
            scheduler().progress.wait_until(now() + polling_interval);
}

void await_queued_work(const Context &context) {
    std::vector<Point> ends;
    for (const auto &stream : scheduler().busy)
        if (stream->context.get() == &context)
            ends.push_back({stream, stream->submitted()});
    // The latest stream goes first, which shows up a missing order between streams.
    for (auto end = ends.rbegin(); end != ends.rend(); ++end) {
        oblige(*end);
        run_due_work();
    }
    for (const Point &end : ends)
        await(end);
}

void finish_work(const Context &context) {
    for (bool idle = false; !idle;) {
        await_queued_work(context);
        idle = true;
        for (const auto &stream : scheduler().busy)
            idle &= stream->context.get() != &context;
    }
}

bool poll(const Point &point) {
    if (point.reached())
        return true;
    Stream &stream = *point.stream;
    oblige({point.stream, std::min(stream.asked, point.count)});
    stream.asked = std::max(stream.asked, point.count);
    run_due_work();
    return point.reached();
}

void resume(Stream &stream) {
    stream.in_host_call = false;
    run_due_work();
}

} // namespace mock
