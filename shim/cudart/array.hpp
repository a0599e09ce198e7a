// Arrays. The runtime's handles are the driver's, and it keeps nothing of its own about them.
#pragma once

#include "headers.hpp"

namespace mock::runtime {

// The unit of a copy is a texel, or a block of `block` x `block` texels in a compressed array.
struct ArrayLayout {
    size_t unit_bytes, block;
    size_t row_bytes;
};
ArrayLayout layout_of(cudaArray_const_t array);

} // namespace mock::runtime
