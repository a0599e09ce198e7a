// Fills. Where a function here takes an optional stream, none means the blocking form.
#include "api.hpp"
#include "context.hpp"
#include "describe.hpp"
#include "driver.hpp"

#include <optional>

namespace mock::runtime {
namespace {

void fill_row(void *dst, int value, size_t size, std::optional<cudaStream_t> stream) {
    need_context();
    const auto byte = static_cast<unsigned char>(value);
    if (size != 0)
        stream ? CU(cuMemsetD8Async, 3020, dst, byte, size, *stream)
               : CU(cuMemsetD8, 3020, dst, byte, size);
}

void fill_volume(const cudaPitchedPtr &dst, int value, const cudaExtent &extent,
                 std::optional<cudaStream_t> stream) {
    need_context();
    if (is_empty(extent))
        return;
    if ((extent.height > 1 || extent.depth > 1) &&
        (dst.pitch < extent.width || dst.ysize < extent.height))
        fail(cudaErrorInvalidValue, "%zu bytes x %zu do not fit a slice of %zu x %zu", extent.width,
             extent.height, dst.pitch, dst.ysize);
    const auto byte = static_cast<unsigned char>(value);
    // The last slice goes first, so that a volume past its allocation is refused whole.
    for (size_t z = extent.depth; z-- > 0;) {
        const CUdeviceptr slice =
            reinterpret_cast<CUdeviceptr>(dst.ptr) + z * dst.ysize * dst.pitch;
        stream ? CU(cuMemsetD2D8Async, 3020, slice, dst.pitch, byte, extent.width, extent.height,
                    *stream)
               : CU(cuMemsetD2D8, 3020, slice, dst.pitch, byte, extent.width, extent.height);
    }
}

} // namespace

void api::cudaMemset(void *dst, int value, size_t size) {
    fill_row(dst, value, size, std::nullopt);
}

void api::cudaMemsetAsync(void *dst, int value, size_t size, cudaStream_t stream) {
    fill_row(dst, value, size, stream);
}

void api::cudaMemset2D(void *dst, size_t pitch, int value, size_t width, size_t height) {
    fill_volume({dst, pitch, width, height}, value, {width, height, 1}, std::nullopt);
}

void api::cudaMemset2DAsync(void *dst, size_t pitch, int value, size_t width, size_t height,
                            cudaStream_t stream) {
    fill_volume({dst, pitch, width, height}, value, {width, height, 1}, stream);
}

void api::cudaMemset3D(cudaPitchedPtr dst, int value, cudaExtent extent) {
    fill_volume(dst, value, extent, std::nullopt);
}

void api::cudaMemset3DAsync(cudaPitchedPtr dst, int value, cudaExtent extent, cudaStream_t stream) {
    fill_volume(dst, value, extent, stream);
}

} // namespace mock::runtime
