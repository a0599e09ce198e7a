// The checks on a request that need no driver: stated sizes, pointers and overlap. Each throws a
// Failure. They change only the request that they are given, so any thread may call them.
#pragma once

#include "core/request.hpp"

namespace pitchcopy {

// The rules for one side, which the functions below apply to both.
void set_pointer(Region &region, const void *pointer); // refuses NULL
void check_size(const Region &region);
void check_no_wrap(const Region &region); // past either end of the address space
void check_no_zero_stride(std::span<const uint64_t> extents, const int64_t *dst_strides);

// Simplifies a transfer that has no array, and refuses one that writes a byte twice.
void simplify_and_check_writes(Transfer &transfer);

// Makes the request, which is not empty, one of several copies. The offsets must outlive it.
void index_copies(Request &request, std::span<const uint64_t> dst_offsets,
                  std::span<const uint64_t> src_offsets);

// What can be told with no buffer: stated sizes, and bytes written twice.
void check_layout(Request &request);

// All of that, the pointers, and overlap within each copy. The request is not empty. It leaves with
// true addresses, and simplified unless a side is an array.
void check_copies(Request &request, void *dst, const void *src);

// The same for a request with no array that has passed check_copies, without checking its layout
// again. Nothing is kept of its old pointers or their places.
void check_at_other_pointers(Request &request, void *dst, const void *src);

// Whether the checked request's `copy` would leave every byte as it is.
bool lands_on_itself(const Request &request, uint64_t copy) noexcept;

} // namespace pitchcopy
