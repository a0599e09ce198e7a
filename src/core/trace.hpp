// NVTX ranges, which show each copy and its route on a profiler's timeline, such as Nsight
// Systems'. With no profiler attached, a range costs two tests of a null pointer. A range belongs
// to the thread that opened it.
#pragma once

namespace pitchcopy {

class TraceRange {
public:
    explicit TraceRange(const char *name) noexcept;
    ~TraceRange();
    TraceRange(const TraceRange &) = delete;
    TraceRange &operator=(const TraceRange &) = delete;
};

} // namespace pitchcopy
