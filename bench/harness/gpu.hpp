// The device that a benchmark runs on, and memory for it.
#pragma once

#include "harness/direction.hpp"
#include "harness/driver.hpp"

#include <cstddef>
#include <memory>
#include <string>

namespace pitchcopy::bench {

// Makes the device's primary context current, with one non-blocking stream.
class Gpu {
public:
    explicit Gpu(int32_t ordinal);
    Gpu(const Gpu &) = delete;
    Gpu &operator=(const Gpu &) = delete;
    ~Gpu();

    CUcontext context() const { return context_; }
    CUstream stream() const { return stream_; }
    bool is_mock() const { return is_mock_; }
    // The device and driver, and for the mock a warning about its timings.
    const std::string &description() const { return description_; }

    void wait() const { driver().cuStreamSynchronize(stream_); }
    // A kernel fault spoils the context for every later call.
    void throw_if_lost() const;

private:
    CUdevice device_ = 0;
    CUcontext context_ = nullptr;
    CUstream stream_ = nullptr;
    bool is_mock_ = false;
    std::string description_;
};

using Buffer = std::shared_ptr<std::byte>;
Buffer allocate(Memory memory, uint64_t bytes);

// Queues one contiguous copy; host to host, it is one thread's memcpy.
void copy_flat(void *dst, const void *src, uint64_t bytes, Direction direction, CUstream stream);

} // namespace pitchcopy::bench
