// Part of <pitchcopy.hpp>.
#ifndef PITCHCOPY_CPP_STREAM_HPP
#define PITCHCOPY_CPP_STREAM_HPP

#include <pitchcopy/cpp/error.hpp>

#include <utility>

struct CUstream_st;

namespace pitchcopy {
inline namespace v1 {

// Owns a non-blocking stream. Destroying it waits for its work.
class Stream {
public:
    explicit Stream(int32_t device = 0) : device_(device) {
        detail::call(pc_stream_create, &handle_, device);
    }
    Stream(Stream &&other) noexcept
        : handle_(std::exchange(other.handle_, 0)), device_(other.device_) {}
    Stream &operator=(Stream other) noexcept {
        std::swap(handle_, other.handle_);
        std::swap(device_, other.device_);
        return *this;
    }
    ~Stream() {
        if (handle_ != 0) {
            pc_stream_synchronize(handle_, device_, nullptr);
            pc_stream_destroy(handle_, device_, nullptr);
        }
    }

    void synchronize() const { detail::call(pc_stream_synchronize, handle_, device_); }
    pc_stream get() const noexcept { return handle_; }

private:
    pc_stream handle_ = 0;
    int32_t device_;
};

// Blocking, on the default stream; or, if made from a stream, asynchronous on that.
// The tag changes with the layout. Without it, a program and a library built against different
// releases would share one inline constructor, for objects of two sizes.
class __attribute__((abi_tag("v1_1"))) Options {
public:
    Options() noexcept { options_.struct_size = sizeof options_; }
    Options(const Stream &stream) noexcept : Options() { queue_on(stream.get()); }
    // A CUstream or cudaStream_t.
    Options(CUstream_st *stream) noexcept : Options() {
        queue_on(reinterpret_cast<pc_stream>(stream));
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
        if (stream == nullptr)
            options_.stream = 2;
#endif
    }

    Options &blocking() noexcept {
        options_.flags &= ~(PC_FLAG_ASYNC | PC_FLAG_DEFERRED);
        return *this;
    }
    // Needs a stream. The call then only queues, and pageable memory must stay as it is until the
    // stream has passed the copy.
    Options &deferred() noexcept {
        options_.flags |= PC_FLAG_DEFERRED;
        return *this;
    }
    // Every source is read before anything is written. A Plan takes PC_ALLOW_OVERLAP when it is
    // made, instead.
    Options &allow_overlap() noexcept {
        overlap_flag_ = PC_ALLOW_OVERLAP;
        return *this;
    }
    Options &no_kernels() noexcept {
        options_.flags |= PC_FLAG_NO_KERNELS;
        return *this;
    }
    Options &max_blocks(uint32_t count) noexcept {
        options_.max_blocks = count;
        return *this;
    }
    Options &max_host_threads(uint32_t count) noexcept {
        options_.max_host_threads = count;
        return *this;
    }

    const pc_options *get() const noexcept {
        return &options_;
    }
    // PC_ALLOW_OVERLAP or 0.
    uint32_t overlap_flag() const noexcept {
        return overlap_flag_;
    }

private:
    void queue_on(pc_stream stream) noexcept {
        options_.stream = stream;
        options_.flags = PC_FLAG_ASYNC;
    }

    pc_options options_{};
    uint32_t overlap_flag_ = 0;
};

} // namespace v1
} // namespace pitchcopy

#endif
