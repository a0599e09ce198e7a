// The host route, for host to host copies that are ordered with a stream.
#pragma once

#include "core/transfer.hpp"
#include "cuda/lane.hpp"

namespace pitchcopy::cuda {

bool is_all_pageable(std::span<const Transfer> transfers) noexcept;

void run_host(std::span<const Transfer> transfers, const Lane &lane);

} // namespace pitchcopy::cuda
