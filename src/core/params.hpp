// Turns a caller's parameters into a Request, and into the pc_layout that pc_check2d and its like
// report. Neither result points at the parameters. Pure functions, which any thread may call.
#pragma once

#include "core/request.hpp"

namespace pitchcopy {

// Each refuses missing fields, fields that disagree, and overflow.
Request describe(const pc_memcpy2d_params &params);
Request describe(const pc_memcpy3d_params &params);
Request describe(const pc_memcpynd_params &params);
// With a rank above PC_MAX_RANK, the request's transfer lacks its axes; see many_axes.hpp.
Request describe(const pc_strided_params &params);

// For any parameters, refused ones too.
pc_layout measure(const pc_memcpy2d_params &params) noexcept;
pc_layout measure(const pc_memcpy3d_params &params) noexcept;
pc_layout measure(const pc_memcpynd_params &params) noexcept;
pc_layout measure(const pc_strided_params &params) noexcept;

// The rules that all the forms share.
void check_common_fields(uint32_t flags, uint64_t element_size, pc_memory src, pc_memory dst);
void check_empty_is_allowed(uint32_t flags, const char *zero_field);

} // namespace pitchcopy
