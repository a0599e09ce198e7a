// dst = src between two Fortran descriptors, as the parameters of a strided copy. It lasts for one
// call, on one thread.
#pragma once

#include <ISO_Fortran_binding.h>
#include <pitchcopy.h>

namespace pitchcopy::fortran {

class Assignment {
public:
    // Refuses arrays that differ in type or shape, or that have no memory.
    Assignment(const CFI_cdesc_t &dst_array, const CFI_cdesc_t &src_array, uint32_t flags);
    Assignment(const Assignment &) = delete;
    Assignment &operator=(const Assignment &) = delete;

    void *dst = nullptr;
    const void *src = nullptr;
    pc_strided_params params{};

private:
    uint64_t extent_[CFI_MAX_RANK] = {};
    int64_t dst_stride_[CFI_MAX_RANK] = {}, src_stride_[CFI_MAX_RANK] = {};
};

} // namespace pitchcopy::fortran
