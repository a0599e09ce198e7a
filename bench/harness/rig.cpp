#include "harness/rig.hpp"

#include "harness/reference.hpp"
#include "harness/text.hpp"

#include <unistd.h>

namespace pitchcopy::bench {
namespace {

constexpr int64_t guard_bytes = 4 * KiB;
constexpr uint64_t most_download_bytes = 128 * MiB;

// Rounded so that workloads of nearly one size share buffers.
uint64_t capacity_for(uint64_t bytes) {
    return (bytes + 2 * guard_bytes + MiB - 1) / MiB * MiB;
}

void require_host_memory(uint64_t src_bytes, uint64_t dst_bytes) {
    // A pageable and a pinned buffer on each side, and the expected result.
    const double needed =
        2.0 * static_cast<double>(src_bytes) + 3.0 * static_cast<double>(dst_bytes);
    const auto present = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    if (needed > present)
        throw std::runtime_error(
            formatted("the buffers need up to %.1f GiB of host memory, and this machine has %.1f",
                      needed / GiB, present / GiB));
}

} // namespace

void Rig::reserve(std::span<const Workload> workloads) {
    uint64_t src_bytes = src_capacity_, dst_bytes = dst_capacity_;
    for (const Workload &workload : workloads) {
        src_bytes = std::max(src_bytes, capacity_for(std::max(workload.src_span, workload.bytes)));
        dst_bytes = std::max(dst_bytes, capacity_for(workload.dst_span));
    }
    require_host_memory(src_bytes, dst_bytes);
    if (src_bytes > src_capacity_)
        sources_.clear();
    if (dst_bytes > dst_capacity_) {
        destinations_.clear();
        expected_ = download_ = nullptr;
    }
    src_capacity_ = src_bytes;
    dst_capacity_ = dst_bytes;
}

void Rig::load(const Workload &workload) {
    reserve({&workload, 1});
    workload_ = &workload;
    if (!expected_)
        expected_ = allocate(Memory::pageable, dst_capacity_);
    fill_poison(expected_.get(), workload.dst_span);
    for (const View &view : workload.views)
        plain_copy(expected_.get(), source(Memory::pageable), view);
}

const std::byte *Rig::source(Memory memory) {
    if (!sources_[memory]) {
        const Buffer buffer = allocate(memory, src_capacity_);
        if (memory == Memory::device) {
            copy_flat(buffer.get(), source(Memory::pageable), src_capacity_, h2d_pageable,
                      gpu_.stream());
            gpu_.wait();
        } else {
            fill_random(buffer.get(), src_capacity_);
        }
        sources_[memory] = buffer;
    }
    return sources_[memory].get();
}

std::byte *Rig::destination(Memory memory) {
    Buffer &buffer = destinations_[memory];
    if (!buffer) {
        buffer = allocate(memory, dst_capacity_);
        // Page faults belong to no contender.
        if (memory == Memory::pageable)
            fill_poison(buffer.get(), dst_capacity_);
    }
    return buffer.get() + guard_bytes;
}

Job Rig::job(Direction direction) {
    return {&gpu_, workload_, direction, destination(direction.dst), source(direction.src)};
}

uint64_t Rig::destination_bytes(Expect expect) const {
    return expect == Expect::dense ? workload_->bytes : workload_->dst_span;
}

void Rig::poison(Memory memory, Expect expect) {
    std::byte *start = destination(memory) - guard_bytes;
    const uint64_t bytes = destination_bytes(expect) + 2 * guard_bytes;
    if (memory == Memory::device) {
        driver().cuMemsetD8Async(device_pointer(start), poison_byte, bytes, gpu_.stream());
        gpu_.wait();
    } else {
        fill_poison(start, bytes);
    }
}

void Rig::verify(Memory memory, Expect expect) {
    const std::vector<std::byte> guard(guard_bytes, std::byte{poison_byte});
    const uint64_t bytes = destination_bytes(expect);
    compare(memory, -guard_bytes, guard.data(), guard_bytes);
    compare(memory, 0, expect == Expect::dense ? source(Memory::pageable) : expected_.get(), bytes);
    compare(memory, static_cast<int64_t>(bytes), guard.data(), guard_bytes);
}

void Rig::compare(Memory memory, int64_t offset, const std::byte *expected, uint64_t bytes) {
    const uint64_t step =
        memory == Memory::device ? std::min(most_download_bytes, dst_capacity_) : bytes;
    for (uint64_t done = 0; done < bytes; done += step) {
        const uint64_t count = std::min(step, bytes - done);
        const std::byte *actual = destination(memory) + offset + done;
        if (memory == Memory::device) {
            if (!download_)
                download_ = allocate(Memory::pinned, step);
            copy_flat(download_.get(), actual, count, d2h_pinned, gpu_.stream());
            gpu_.wait();
            actual = download_.get();
        }
        if (const auto at = first_difference(actual, expected + done, count))
            throw std::runtime_error(formatted(
                "wrong result: destination byte %ld is 0x%02x, not 0x%02x (0x%02x is unwritten)",
                offset + static_cast<int64_t>(done + *at), static_cast<unsigned>(actual[*at]),
                static_cast<unsigned>(expected[done + *at]), poison_byte));
    }
}

} // namespace pitchcopy::bench
