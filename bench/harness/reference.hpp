// Test data and expected results. Spread over threads, and sharing no code with the library.
#pragma once

#include "harness/workload.hpp"

#include <cstddef>
#include <optional>

namespace pitchcopy::bench {

inline constexpr unsigned char poison_byte = 0xA5;

// A byte's value depends on its position alone. `bytes` is a multiple of 8.
void fill_random(std::byte *start, uint64_t bytes);
void fill_poison(std::byte *start, uint64_t bytes);
void plain_copy(std::byte *dst, const std::byte *src, const View &view);
std::optional<uint64_t> first_difference(const std::byte *a, const std::byte *b, uint64_t bytes);

} // namespace pitchcopy::bench
