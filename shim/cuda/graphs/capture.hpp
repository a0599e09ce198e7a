// Stream capture, and what may not be done while it lasts. Call these with the mock's lock held.
#pragma once

#include "streams/stream.hpp"

namespace mock {

void record(Stream &stream, shared_ptr<const Work> work);
// Makes the stream's next node depend on `frontier`, drawing the stream into the capture.
void join(const shared_ptr<Capture> &capture, const shared_ptr<Stream> &stream,
          const std::vector<CUgraphNode> &frontier);

[[noreturn]] void invalidate(Capture &capture, CUresult code, const char *why);
// Refuses a capture that has ended.
void check_open(const Capture &capture);

// Each of these refuses, and invalidates the captures in the way:
// a call that allocates, frees or waits, unless the capture modes allow it;
void check_capture_safety();
// a call that cannot be captured, on a stream that is capturing;
void forbid_capture(const Stream &stream);
void forbid_captures_in(const Context &context);
// any work on the legacy stream while a blocking stream captures, or in a capture already invalid.
void check_usable_during_captures(const Stream &stream);

void abandon_capture_begun_on(const Stream &stream);
void abandon_captures(const Context &context);

} // namespace mock
