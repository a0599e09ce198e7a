// The host route, for host to host copies that are ordered with a stream.
#pragma once

#include "backends/cuda/driver/stream_context.hpp"
#include "core/transfer.hpp"

namespace pitchcopy::cuda {

bool is_all_pageable(std::span<const Transfer> transfers) noexcept;

void run_host(std::span<const Transfer> transfers, const StreamContext &lane);

} // namespace pitchcopy::cuda
