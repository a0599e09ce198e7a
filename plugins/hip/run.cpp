#include "run.hpp"

#include <array>
#include <cinttypes>
#include <cstdio>
#include <memory>

#include "core/saturate.hpp"
#include "pieces.hpp"
#include "scopes.hpp"

namespace pitchcopy::hip {
namespace {

constexpr uint64_t max_calls = uint64_t{1} << 20;

bool is_host_to_host(const pc_transfer &transfer) {
    return is_host(transfer.dst) && is_host(transfer.src);
}

uint64_t checked_call_count(const pc_job &job) {
    check_arrays(job);
    uint64_t calls = 0;
    for (uint64_t i = 0; i < job.count; ++i)
        if (const pc_transfer &transfer = *pc_job_transfer(&job, i); !is_host_to_host(transfer))
            calls = saturated_sum(calls, count_pieces(transfer));
    if (calls > max_calls)
        fail(PC_ERR_NOT_SUPPORTED, 0,
             "the copy needs %" PRIu64 " calls of hipMemcpy3DAsync, past the limit of %" PRIu64,
             calls, max_calls);
    return calls;
}

// Each device has default streams of its own. A copy is queued on `home`'s, and ordered with the
// others'. A named stream is the only one involved.
struct Devices {
    int home;
    std::array<int, 2> others; // may repeat `home`

    bool operator==(const Devices &) const = default;
};

Devices devices_of(const pc_transfer &transfer, int current) {
    const bool dst_first = !is_host(transfer.dst) || is_pageable(transfer.src);
    const auto device = [](const pc_side &side, int otherwise) {
        return is_pageable(side) ? otherwise : side.place.device;
    };
    const int home = device(dst_first ? transfer.dst : transfer.src, current);
    const int other = device(dst_first ? transfer.src : transfer.dst, home);
    return {home, {other, current == other ? home : current}};
}

// Makes later work on device `later`'s default stream wait for what `earlier`'s holds now.
void order(hipStream_t stream, int earlier, int later) {
    if (earlier == later)
        return;
    const OnDevice on_earlier(earlier);
    hipEvent_t event = nullptr;
    PC_HIP_CALL(hipEventCreateWithFlags, &event, hipEventDisableTiming);
    const auto destroy = [](hipEvent_t handle) { undo(runtime().hipEventDestroy, handle); };
    const std::unique_ptr<ihipEvent_t, decltype(destroy)> owner(event, destroy);
    PC_HIP_CALL(hipEventRecord, event, stream);
    const OnDevice on_later(later);
    PC_HIP_CALL(hipStreamWaitEvent, stream, event, 0);
}

class Run {
public:
    Run(const pc_job &job, const pc_services &library)
        : job_(job), library_(library), stream_(stream_of(job.options->stream)),
          blocking_(!(job.options->flags & PC_FLAG_ASYNC)) {}

    void perform() {
        try {
            if (is_capturing())
                record();
            else
                execute();
        } catch (Failure &failure) {
            if (started_)
                failure.status = PC_ERR_DRIVER;
            throw;
        }
    }

private:
    const pc_transfer &transfer(uint64_t index) const { return *pc_job_transfer(&job_, index); }

    bool is_capturing() const {
        hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
        PC_HIP_CALL(hipStreamIsCapturing, stream_, &status);
        return status != hipStreamCaptureStatusNone;
    }

    void log(const pc_transfer &copy, const char *route, const char *reason) const {
        if (library_.log)
            library_.log(&copy, route, reason);
    }

    // HIP's blocking copies fail while any stream captures, so this call serves for both kinds.
    void enqueue(const pc_transfer &copy) {
        log(copy, "engine", "HIP's own copy");
        for_each_piece(copy, [this](const hipMemcpy3DParms &piece) {
            PC_HIP_CALL(hipMemcpy3DAsync, &piece, stream_);
            started_ = true;
        });
    }

    void wait() const {
        const RelaxedCapture relaxed;
        PC_HIP_CALL(hipStreamSynchronize, stream_);
    }

    void record() {
        if (blocking_)
            fail(PC_ERR_INVALID_VALUE, 0,
                 "the stream is capturing, so the copy needs PC_FLAG_ASYNC");
        check_recordable(job_);
        for (uint64_t i = 0; i < job_.count; ++i)
            enqueue(transfer(i));
    }

    void execute() {
        checked_call_count(job_);
        if (stream_ != nullptr && stream_ != hipStreamPerThread)
            return execute(0, job_.count);

        const int current = current_device();
        for (uint64_t begin = 0, end = 0; begin < job_.count; begin = end) {
            const Devices devices = devices_of(transfer(begin), current);
            while (end < job_.count && devices_of(transfer(end), current) == devices)
                ++end;
            const OnDevice at_home(devices.home);
            for (const int other : devices.others)
                order(stream_, other, devices.home);
            execute(begin, end);
            for (const int other : devices.others)
                order(stream_, devices.home, other);
        }
    }

    void execute(uint64_t begin, uint64_t end) {
        // HIP would copy between pageable buffers at once, ahead of what the stream holds.
        bool waited = false;
        for (uint64_t i = begin; i < end; ++i) {
            if (!is_host_to_host(transfer(i)))
                continue;
            if (!waited)
                wait();
            waited = started_ = true;
            log(transfer(i), "host", "both sides are host memory");
            library_.host_copy(&transfer(i), job_.options->max_host_threads);
        }

        // Unlike CUDA, HIP may still be using a pageable side when a pitched copy returns.
        bool must_wait = false;
        try {
            for (uint64_t i = begin; i < end; ++i) {
                const pc_transfer &copy = transfer(i);
                if (is_host_to_host(copy))
                    continue;
                must_wait |= blocking_ || is_pageable(copy.dst) || is_pageable(copy.src);
                enqueue(copy);
            }
        } catch (const Failure &) {
            if (must_wait && started_)
                wait();
            throw;
        }
        if (must_wait)
            wait();
    }

    const pc_job &job_;
    const pc_services &library_;
    hipStream_t stream_;
    bool blocking_;
    bool started_ = false;
};

} // namespace

void run(const pc_job &job, const pc_services &library) {
    Run(job, library).perform();
}

void explain(const pc_job &job, char *text, size_t capacity) {
    const uint64_t calls = checked_call_count(job);
    if (calls == 0)
        std::snprintf(text, capacity, "host: 0 driver calls; no side is in HIP device memory");
    else
        std::snprintf(text, capacity,
                      "engine: %" PRIu64 " driver call%s; the HIP back end has no kernels", calls,
                      calls == 1 ? "" : "s");
}

} // namespace pitchcopy::hip
