// Writing the table that a batch kernel reads.
#pragma once

#include "gpu/launch_config.hpp"

namespace pitchcopy::cuda {

// Room for a transfer of any shape, entry included.
constexpr uint64_t most_record_bytes(uint64_t copies) {
    return kernels::offsets_in_record(kernels::max_axes, true) + copies * sizeof(kernels::Offsets) +
           sizeof(kernels::Entry);
}

// Records fill the given memory from the front. Their entries gather at its back, and `finish`
// moves them up behind the records.
class TableWriter {
public:
    explicit TableWriter(std::span<unsigned char> memory) noexcept : memory_(memory) {}

    // False, with nothing changed, if there is no room. The transfer is as launch_config_for wants
    // it.
    bool add(const Transfer &transfer, const LaunchConfig &config) noexcept;
    // Carries on in larger memory.
    void move_to(std::span<unsigned char> memory) noexcept;
    kernels::TableHead finish() noexcept;

    bool empty() const noexcept { return head_.entries == 0; }
    uint64_t bytes() const noexcept { return head_.directory + directory_bytes(); }
    uint32_t shared_bytes() const noexcept { return shared_bytes_; }

private:
    uint64_t directory_bytes() const noexcept { return head_.entries * sizeof(kernels::Entry); }

    std::span<unsigned char> memory_;
    kernels::TableHead head_{};
    uint32_t shared_bytes_ = 0;
};

} // namespace pitchcopy::cuda
