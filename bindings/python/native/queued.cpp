#include "queued.hpp"

#include <deque>
#include <map>
#include <vector>

namespace pitchcopy::python {
namespace {

struct Queued {
    Reference arrays;
    Event end;
};
using Queues = std::map<pc_stream, std::deque<Queued>>;

// Never destroyed, since the interpreter is gone by the time that static destructors run.
Queues &queues() {
    static auto *all = new Queues;
    return *all;
}

} // namespace

void keep_until(Event event, pc_stream stream, Reference arrays) {
    queues()[stream].push_back({std::move(arrays), std::move(event)});
}

void release_finished() {
    // Dropping an array runs arbitrary Python, so it waits until the queues are left alone.
    std::vector<Queued> finished;
    for (auto entry = queues().begin(); entry != queues().end();) {
        std::deque<Queued> &queue = entry->second;
        for (; !queue.empty() && is_done(queue.front().end); queue.pop_front())
            finished.push_back(std::move(queue.front()));
        entry = queue.empty() ? queues().erase(entry) : std::next(entry);
    }
}

void release_all() {
    Queues taken;
    taken.swap(queues());
    for (const auto &entry : taken) {
        for (const Queued &queued : entry.second)
            without_gil([&] { return wait_for(queued.end); });
    }
}

} // namespace pitchcopy::python
