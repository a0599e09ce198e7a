// Which kernel suits a transfer, the parameters that it needs, and how many blocks it gets. Pure
// arithmetic that allocates nothing; any thread may call it.
#pragma once

#include "gpu/divisor.hpp"
#include "gpu/kernels/descriptors.hpp"
#include "gpu/permute_layout.hpp"
#include "gpu/route_inputs.hpp"
#include "gpu/thresholds.hpp"

#include <bit>

namespace pitchcopy::gpu {

struct LaunchConfig {
    kernels::KernelParams params; // its `tasks` are as a batch kernel would count them
    kernels::Kernel kernel;       // the one that is specialised for this transfer alone
    uint32_t single_tasks;        // as that kernel counts them
    uint32_t shared_bytes;
};

// The transfer is simplified, holds at most max_descriptor_bytes, and has no array or pageable
// side.
LaunchConfig launch_config_for(const Transfer &transfer, uint32_t multiprocessors) noexcept;

// What cuLaunchKernel is told.
struct LaunchShape {
    kernels::Kernel kernel;
    uint32_t blocks, threads, shared_bytes;
};

// A block for each task, within the caps. Where the caller's cap is what limits it, the launch is
// of `wide_kernel`, which does the same in blocks of 1,024 threads.
LaunchShape launch_shape(kernels::Kernel kernel, kernels::Kernel wide_kernel, uint64_t tasks,
                         uint32_t shared_bytes, bool crosses_pcie,
                         const RouteInputs &inputs) noexcept;

// Whether a transfer can be one SingleLaunch, or needs a table or indices.
inline bool is_single(const Transfer &transfer) {
    return transfer.dst.offsets == nullptr && transfer.indexing == nullptr &&
           (total_bytes(transfer) <= kernels::max_descriptor_bytes || can_permute(transfer));
}

// One transfer in one launch.
struct SingleLaunch {
    SingleLaunch(const Transfer &transfer, const RouteInputs &inputs) noexcept;

    const void *argument() const noexcept {
        return permutes ? static_cast<const void *>(&permute) : &config.params;
    }
    const char *body_name() const noexcept;

    bool permutes; // which of the next two is filled in
    union {
        LaunchConfig config;
        kernels::PermuteParams permute;
    };
    LaunchShape shape;
};

const char *name_of(kernels::Body body) noexcept;

} // namespace pitchcopy::gpu
