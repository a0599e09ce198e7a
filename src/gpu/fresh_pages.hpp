// Downloads into memory that was only just allocated. Each of its pages faults on the first write,
// which costs far more than the copy; asking the operating system for a range of pages at once
// takes half as long. Both functions only give advice, cannot fail, and may run on any thread.
#pragma once

#include "core/transfer.hpp"

namespace pitchcopy::gpu {

// Whether the page that holds the destination's middle byte has yet to be touched.
bool has_fresh_destination(const Transfer &transfer) noexcept;

// Has the destination's pages mapped, if it is a long stretch with a row in every page. No byte
// changes.
void prefault_destination(const Transfer &transfer) noexcept;

} // namespace pitchcopy::gpu
