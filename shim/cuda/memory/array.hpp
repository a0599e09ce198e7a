// CUDA arrays. Each owns its bytes. Use them with the mock's lock held.
#pragma once

#include "calls/objects.hpp"
#include "memory/pages.hpp"

namespace mock {

// Stored densely. A block-compressed array's rows and texels here are those of its blocks.
struct Array : Object {
    using Handle = CUarray;
    static constexpr const char *noun = "array";
    static constexpr CUresult unknown = CUDA_ERROR_INVALID_HANDLE;

    CUDA_ARRAY3D_DESCRIPTOR descriptor{};
    uint64_t texel = 0, row_bytes = 0, rows = 0, slices = 0;
    bool is_level = false; // of a mipmapped array
    CUcontext context = nullptr;
    std::unique_ptr<Storage> storage;
};

} // namespace mock
