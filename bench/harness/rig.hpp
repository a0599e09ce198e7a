// The buffers that measurements share, and the check of what a contender wrote there.
#pragma once

#include "harness/gpu.hpp"
#include "harness/library_build.hpp"
#include "harness/workload.hpp"

#include <map>
#include <span>

namespace pitchcopy::bench {

// A workload between two buffers.
struct Job {
    const Gpu *gpu;
    const Workload *workload;
    Direction direction;
    std::byte *dst;
    const std::byte *src;
    const LibraryBuild *build = &linked_build;
    uint32_t flags = PC_FLAG_ASYNC; // of the library's calls
};

// The loaded workload's result, or that of one contiguous copy of as many bytes.
enum class Expect { workload, dense };

// Holds a source and a destination in each kind of memory, made on first use. All sources hold the
// same random bytes.
class Rig {
public:
    explicit Rig(const Gpu &gpu) : gpu_(gpu) {}
    const Gpu &gpu() const { return gpu_; }

    // Makes room for all of these at once, since growing drops the buffers.
    void reserve(std::span<const Workload> workloads);
    // Works out the expected result. `workload` must stay alive until the next load.
    void load(const Workload &workload);

    Job job(Direction direction);
    void poison(Memory memory, Expect expect);
    // Throws, naming the first wrong byte of the destination or of the guards around it.
    void verify(Memory memory, Expect expect);

private:
    const std::byte *source(Memory memory);
    std::byte *destination(Memory memory);
    uint64_t destination_bytes(Expect expect) const;
    void compare(Memory memory, int64_t offset, const std::byte *expected, uint64_t bytes);

    const Gpu &gpu_;
    const Workload *workload_ = nullptr;
    uint64_t src_capacity_ = 0, dst_capacity_ = 0;
    std::map<Memory, Buffer> sources_, destinations_;
    Buffer expected_, download_;
};

} // namespace pitchcopy::bench
