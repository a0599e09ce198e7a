// Building the table through which one kernel launch makes many copies; kernels/descriptors.hpp
// has its format. The caller owns the bytes. A builder is for one thread.
#pragma once

#include "gpu/launch_config.hpp"

#include <vector>

namespace pitchcopy::gpu {

struct TableLaunch {
    LaunchShape shape;
    kernels::TableHead head;
    uint64_t begin, bytes;   // where the table lies among the caller's bytes
    kernels::Body main_body; // of the largest copy, for explanations

    // A small table travels as the kernel's argument. A larger one must be in device memory.
    bool is_inline() const noexcept { return bytes <= sizeof(kernels::InlineTable::bytes); }
};

class TableBuilder {
public:
    // The table is appended to `bytes`, whose size is and stays a multiple of 16.
    TableBuilder(std::vector<unsigned char> &bytes, const RouteInputs &inputs) noexcept
        : bytes_(bytes), inputs_(inputs), begin_(bytes.size()) {}

    // The transfer is simplified, of any size, and has no array, pageable side or indexing. If its
    // offsets are the very arrays that the last one had, the table holds them once.
    void add(const Transfer &transfer);
    // For a caller that is about to put other offsets in the same arrays.
    void forget_offsets() noexcept { last_offsets_ = {}; }
    TableLaunch finish();

private:
    struct StoredOffsets {
        const uint64_t *dst, *src;
        uint64_t count;
        uint32_t at;
    };

    void add_record(const Transfer &transfer);
    uint32_t store_offsets(const Transfer &transfer);
    unsigned char *append(uint64_t bytes);

    std::vector<unsigned char> &bytes_;
    const RouteInputs &inputs_;
    uint64_t begin_;
    std::vector<kernels::Entry> directory_;
    StoredOffsets last_offsets_{};
    uint64_t tasks_ = 0, largest_ = 0;
    uint32_t shared_bytes_ = 0;
    kernels::Body main_body_{};
};

} // namespace pitchcopy::gpu
