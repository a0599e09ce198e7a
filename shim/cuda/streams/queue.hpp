// Lazy execution: queued work runs only once something obliges it to. Call these with the mock's
// lock held.
#pragma once

#include "streams/stream.hpp"

namespace mock {

// Adds an entry, ordered as the legacy stream demands. Waits if the stream's queue is full.
Point enqueue(const shared_ptr<Stream> &stream, shared_ptr<const Program> program,
              const Point &after = {});

// The point after all that synchronising the stream would wait for.
Point end_of(const shared_ptr<Stream> &stream);

// These let go of the lock while they wait.
void await(const Point &point);
void await_queued_work(const Context &context);
// Also waits for what other threads queue meanwhile, so the context is idle on return.
void finish_work(const Context &context);

// Never waits. The first question about a point runs nothing, and the next runs all it can: a
// program that polls makes progress, and one that asks once and ignores the answer does not.
bool poll(const Point &point);

// The stream's host call has returned.
void resume(Stream &stream);

} // namespace mock
