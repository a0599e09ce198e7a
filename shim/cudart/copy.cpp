// Copies. Where a function here takes an optional stream, none means the blocking form.
#include "api.hpp"
#include "array.hpp"
#include "context.hpp"
#include "describe.hpp"
#include "driver.hpp"

#include <algorithm>
#include <optional>

namespace mock::runtime {
namespace {

using OnStream = std::optional<cudaStream_t>;
constexpr OnStream blocking;

void copy_row(void *dst, const void *src, size_t size, cudaMemcpyKind kind, OnStream stream) {
    need_context();
    if (size == 0)
        return;
    check_direction(kind);
    switch (kind) {
    case cudaMemcpyHostToDevice:
        return stream ? CU(cuMemcpyHtoDAsync, 3020, dst, src, size, *stream)
                      : CU(cuMemcpyHtoD, 3020, dst, src, size);
    case cudaMemcpyDeviceToHost:
        return stream ? CU(cuMemcpyDtoHAsync, 3020, dst, src, size, *stream)
                      : CU(cuMemcpyDtoH, 3020, dst, src, size);
    case cudaMemcpyDeviceToDevice:
        return stream ? CU(cuMemcpyDtoDAsync, 3020, dst, src, size, *stream)
                      : CU(cuMemcpyDtoD, 3020, dst, src, size);
    default:
        return stream ? CU(cuMemcpyAsync, 4000, dst, src, size, *stream)
                      : CU(cuMemcpy, 4000, dst, src, size);
    }
}

void copy_plane(const Side &dst, const Side &src, size_t width, size_t height, cudaMemcpyKind kind,
                OnStream stream) {
    need_context();
    if (width == 0 || height == 0)
        return;
    for (const Side *side : {&dst, &src})
        if (!side->is_array && height > 1 && side->pitch < width)
            fail(cudaErrorInvalidPitchValue, "%s: pitch %zu is less than the row's %zu bytes",
                 side == &dst ? "destination" : "source", side->pitch, width);
    check_arrays(dst, src, kind, cudaErrorInvalidMemcpyDirection);
    const auto copy = restated<CUDA_MEMCPY2D>(driver_copy(dst, src, {width, height, 1}, kind));
    stream ? CU(cuMemcpy2DAsync, 3020, &copy, *stream) : CU(cuMemcpy2DUnaligned, 3020, &copy);
}

// The bytes run on from the end of one row of an array to the start of the next.
void copy_wrapping(Side dst, Side src, size_t size, cudaMemcpyKind kind, OnStream stream) {
    need_context();
    while (size != 0) {
        size_t part = size;
        for (Side *side : {&dst, &src})
            if (side->is_array) {
                const size_t row = layout_of(side->array).row_bytes;
                if (side->x_bytes >= row)
                    fail(cudaErrorInvalidValue, "offset %zu is past the row's %zu bytes",
                         side->x_bytes, row);
                part = std::min(part, row - side->x_bytes);
            }
        copy_plane(dst, src, part, 1, kind, stream);
        size -= part;
        for (Side *side : {&dst, &src})
            if (!side->is_array) {
                side->address = static_cast<const char *>(side->address) + part;
            } else if ((side->x_bytes += part) == layout_of(side->array).row_bytes) {
                side->x_bytes = 0;
                ++side->y;
            }
    }
}

void copy_volume(const cudaMemcpy3DParms &stated, OnStream stream) {
    need_context();
    if (is_empty(stated.extent))
        return;
    const CUDA_MEMCPY3D copy = driver_copy(stated);
    stream ? CU(cuMemcpy3DAsync, 3020, &copy, *stream) : CU(cuMemcpy3D, 3020, &copy);
}

void copy_peer_row(void *dst, int dst_device, const void *src, int src_device, size_t size,
                   OnStream stream) {
    need_context();
    if (size == 0)
        return;
    CUcontext to = primary_context(dst_device);
    CUcontext from = primary_context(src_device);
    stream ? CU(cuMemcpyPeerAsync, 4000, dst, to, src, from, size, *stream)
           : CU(cuMemcpyPeer, 4000, dst, to, src, from, size);
}

void copy_peer_volume(const cudaMemcpy3DPeerParms &stated, OnStream stream) {
    need_context();
    if (is_empty(stated.extent))
        return;
    auto copy = restated<CUDA_MEMCPY3D_PEER>(
        driver_copy({stated.srcArray, stated.srcPos, stated.srcPtr, stated.dstArray, stated.dstPos,
                     stated.dstPtr, stated.extent, cudaMemcpyDeviceToDevice}));
    copy.srcContext = primary_context(stated.srcDevice);
    copy.dstContext = primary_context(stated.dstDevice);
    stream ? CU(cuMemcpy3DPeerAsync, 4000, &copy, *stream) : CU(cuMemcpy3DPeer, 4000, &copy);
}

// `wrong` is the direction that would put the variable on the host.
char *within_variable(const void *symbol, size_t offset, size_t size, cudaMemcpyKind kind,
                      cudaMemcpyKind wrong) {
    void *address = nullptr;
    size_t whole = 0;
    api::cudaGetSymbolAddress(&address, symbol);
    api::cudaGetSymbolSize(&whole, symbol);
    if (offset > whole || size > whole - offset)
        fail(cudaErrorInvalidValue, "%zu bytes at %zu leave a variable of %zu", size, offset,
             whole);
    if (kind == cudaMemcpyHostToHost || kind == wrong)
        fail(cudaErrorInvalidMemcpyDirection, "kind %d puts a variable on the host", kind);
    return static_cast<char *>(address) + offset;
}

} // namespace

void api::cudaMemcpy(void *dst, const void *src, size_t size, cudaMemcpyKind kind) {
    copy_row(dst, src, size, kind, blocking);
}

void api::cudaMemcpyAsync(void *dst, const void *src, size_t size, cudaMemcpyKind kind,
                          cudaStream_t stream) {
    copy_row(dst, src, size, kind, stream);
}

void api::cudaMemcpy2D(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width,
                       size_t height, cudaMemcpyKind kind) {
    copy_plane(memory_side(dst, dst_pitch), memory_side(src, src_pitch), width, height, kind,
               blocking);
}

void api::cudaMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
                            size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    copy_plane(memory_side(dst, dst_pitch), memory_side(src, src_pitch), width, height, kind,
               stream);
}

void api::cudaMemcpy2DToArray(cudaArray_t dst, size_t x, size_t y, const void *src,
                              size_t src_pitch, size_t width, size_t height, cudaMemcpyKind kind) {
    copy_plane(array_side(dst, x, y), memory_side(src, src_pitch), width, height, kind, blocking);
}

void api::cudaMemcpy2DToArrayAsync(cudaArray_t dst, size_t x, size_t y, const void *src,
                                   size_t src_pitch, size_t width, size_t height,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
    copy_plane(array_side(dst, x, y), memory_side(src, src_pitch), width, height, kind, stream);
}

void api::cudaMemcpy2DFromArray(void *dst, size_t dst_pitch, cudaArray_const_t src, size_t x,
                                size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
    copy_plane(memory_side(dst, dst_pitch), array_side(src, x, y), width, height, kind, blocking);
}

void api::cudaMemcpy2DFromArrayAsync(void *dst, size_t dst_pitch, cudaArray_const_t src, size_t x,
                                     size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
    copy_plane(memory_side(dst, dst_pitch), array_side(src, x, y), width, height, kind, stream);
}

void api::cudaMemcpy2DArrayToArray(cudaArray_t dst, size_t dst_x, size_t dst_y,
                                   cudaArray_const_t src, size_t src_x, size_t src_y, size_t width,
                                   size_t height, cudaMemcpyKind kind) {
    copy_plane(array_side(dst, dst_x, dst_y), array_side(src, src_x, src_y), width, height, kind,
               blocking);
}

void api::cudaMemcpyToArray(cudaArray_t dst, size_t x, size_t y, const void *src, size_t size,
                            cudaMemcpyKind kind) {
    copy_wrapping(array_side(dst, x, y), memory_side(src, 0), size, kind, blocking);
}

void api::cudaMemcpyToArrayAsync(cudaArray_t dst, size_t x, size_t y, const void *src, size_t size,
                                 cudaMemcpyKind kind, cudaStream_t stream) {
    copy_wrapping(array_side(dst, x, y), memory_side(src, 0), size, kind, stream);
}

void api::cudaMemcpyFromArray(void *dst, cudaArray_const_t src, size_t x, size_t y, size_t size,
                              cudaMemcpyKind kind) {
    copy_wrapping(memory_side(dst, 0), array_side(src, x, y), size, kind, blocking);
}

void api::cudaMemcpyFromArrayAsync(void *dst, cudaArray_const_t src, size_t x, size_t y,
                                   size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
    copy_wrapping(memory_side(dst, 0), array_side(src, x, y), size, kind, stream);
}

void api::cudaMemcpyArrayToArray(cudaArray_t dst, size_t dst_x, size_t dst_y, cudaArray_const_t src,
                                 size_t src_x, size_t src_y, size_t size, cudaMemcpyKind kind) {
    copy_wrapping(array_side(dst, dst_x, dst_y), array_side(src, src_x, src_y), size, kind,
                  blocking);
}

void api::cudaMemcpy3D(const cudaMemcpy3DParms *stated) {
    copy_volume(required(stated), blocking);
}

void api::cudaMemcpy3DAsync(const cudaMemcpy3DParms *stated, cudaStream_t stream) {
    copy_volume(required(stated), stream);
}

void api::cudaMemcpyPeer(void *dst, int dst_device, const void *src, int src_device, size_t size) {
    copy_peer_row(dst, dst_device, src, src_device, size, blocking);
}

void api::cudaMemcpyPeerAsync(void *dst, int dst_device, const void *src, int src_device,
                              size_t size, cudaStream_t stream) {
    copy_peer_row(dst, dst_device, src, src_device, size, stream);
}

void api::cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *stated) {
    copy_peer_volume(required(stated), blocking);
}

void api::cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *stated, cudaStream_t stream) {
    copy_peer_volume(required(stated), stream);
}

void api::cudaMemcpyToSymbol(const void *symbol, const void *src, size_t size, size_t offset,
                             cudaMemcpyKind kind) {
    copy_row(within_variable(symbol, offset, size, kind, cudaMemcpyDeviceToHost), src, size, kind,
             blocking);
}

void api::cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t size, size_t offset,
                                  cudaMemcpyKind kind, cudaStream_t stream) {
    copy_row(within_variable(symbol, offset, size, kind, cudaMemcpyDeviceToHost), src, size, kind,
             stream);
}

void api::cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
    copy_row(dst, within_variable(symbol, offset, size, kind, cudaMemcpyHostToDevice), size, kind,
             blocking);
}

void api::cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t size, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
    copy_row(dst, within_variable(symbol, offset, size, kind, cudaMemcpyHostToDevice), size, kind,
             stream);
}

} // namespace mock::runtime
