// The checks on a request that need no driver, in the order of their refusals.
#pragma once

#include "core/request.hpp"

namespace pitchcopy {

// Makes the request, which is not empty, one of several copies. The offsets must outlive it.
void index_copies(Request &request, std::span<const uint64_t> dst_offsets,
                  std::span<const uint64_t> src_offsets);

// What can be told with no buffer: stated sizes, and bytes written twice.
void check_layout(Request &request);

// All of that, the pointers, and overlap within each copy. The request is not empty. It leaves with
// true addresses, and simplified unless a side is an array.
void check_copies(Request &request, void *dst, const void *src);

// Whether the checked request's `copy` would leave every byte as it is.
bool lands_on_itself(const Request &request, uint64_t copy) noexcept;

} // namespace pitchcopy
