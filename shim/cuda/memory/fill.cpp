#include "memory/fill.hpp"

#include "calls/api.hpp"
#include "graphs/capture.hpp"
#include "streams/queue.hpp"

#include <cstring>

namespace mock {
namespace {

void blocking(const CUDA_MEMSET_NODE_PARAMS &stated) {
    const auto stream = stream_for_work(nullptr);
    const auto fill = checked_fill(stated, *stream->context);
    if (!fill)
        return;
    forbid_capture(*stream);
    submit(stream, fill);
    if (fill->dst.is_awaited())
        synchronize(stream);
}

void async(const CUDA_MEMSET_NODE_PARAMS &stated, CUstream handle) {
    const auto stream = stream_for_work(handle);
    if (const auto fill = checked_fill(stated, *stream->context))
        submit(stream, fill);
}

} // namespace

bool Fill::run() const {
    Cursor to(dst);
    for (uint64_t y = 0; y < extent.height; ++y)
        for (uint64_t x = 0; x < extent.width;) {
            uint64_t length = extent.width - x;
            unsigned char *target = to.at(dst.row(y, 0) + x, length);
            std::memcpy(target, &value, element);
            for (uint64_t done = element; done < length; done *= 2)
                std::memcpy(target + done, target, std::min(done, length - done));
            x += length;
        }
    return true;
}

const char *Fill::obstacle_to(const Work &replacement) const {
    const auto &next = static_cast<const Fill &>(replacement);
    if (dst.owner != next.dst.owner)
        return "the context of a fill's memory cannot change";
    const bool same_shape =
        extent == next.extent && element == next.element && dst.pitch == next.dst.pitch;
    if (!same_shape && !(extent.one_row() && next.extent.one_row()))
        return "only a fill of one row can change its shape";
    return nullptr;
}

shared_ptr<Fill> checked_fill(const CUDA_MEMSET_NODE_PARAMS &stated, const Context &user) {
    const unsigned element = stated.elementSize;
    if (element != 1 && element != 2 && element != 4)
        invalid("the element size is %u, not 1, 2 or 4", element);
    Extent extent{0, stated.height, 1};
    if (__builtin_mul_overflow(stated.width, element, &extent.width))
        invalid("%zu elements of %u bytes overflow", stated.width, element);
    if (extent.empty())
        return nullptr;
    const uint64_t pitch = extent.one_row() ? extent.width : stated.pitch;
    if (stated.dst % element != 0 || pitch % element != 0)
        invalid("address %#llx and pitch %lu must be multiples of %u", stated.dst, pitch, element);
    if (pitch < extent.width)
        invalid("pitch %lu is less than the row's %lu bytes", pitch, extent.width);

    auto fill = std::make_shared<Fill>();
    fill->dst = checked_region(
        {"destination", CU_MEMORYTYPE_DEVICE, stated.dst, nullptr, 0, 0, 0, pitch, 0}, extent,
        Use::write, user);
    fill->stated = stated;
    fill->extent = extent;
    fill->value = stated.value;
    fill->element = element;
    return fill;
}

void api::cuMemsetD8_v2(CUdeviceptr dst, unsigned char value, size_t count) {
    blocking({dst, 0, value, 1, count, 1});
}

void api::cuMemsetD8Async(CUdeviceptr dst, unsigned char value, size_t count, CUstream stream) {
    async({dst, 0, value, 1, count, 1}, stream);
}

void api::cuMemsetD2D8_v2(CUdeviceptr dst, size_t pitch, unsigned char value, size_t width,
                          size_t height) {
    blocking({dst, pitch, value, 1, width, height});
}

void api::cuMemsetD2D8Async(CUdeviceptr dst, size_t pitch, unsigned char value, size_t width,
                            size_t height, CUstream stream) {
    async({dst, pitch, value, 1, width, height}, stream);
}

void api::cuMemsetD16_v2(CUdeviceptr dst, unsigned short value, size_t count) {
    blocking({dst, 0, value, 2, count, 1});
}

void api::cuMemsetD16Async(CUdeviceptr dst, unsigned short value, size_t count, CUstream stream) {
    async({dst, 0, value, 2, count, 1}, stream);
}

void api::cuMemsetD2D16_v2(CUdeviceptr dst, size_t pitch, unsigned short value, size_t width,
                           size_t height) {
    blocking({dst, pitch, value, 2, width, height});
}

void api::cuMemsetD2D16Async(CUdeviceptr dst, size_t pitch, unsigned short value, size_t width,
                             size_t height, CUstream stream) {
    async({dst, pitch, value, 2, width, height}, stream);
}

void api::cuMemsetD32_v2(CUdeviceptr dst, unsigned value, size_t count) {
    blocking({dst, 0, value, 4, count, 1});
}

void api::cuMemsetD32Async(CUdeviceptr dst, unsigned value, size_t count, CUstream stream) {
    async({dst, 0, value, 4, count, 1}, stream);
}

void api::cuMemsetD2D32_v2(CUdeviceptr dst, size_t pitch, unsigned value, size_t width,
                           size_t height) {
    blocking({dst, pitch, value, 4, width, height});
}

void api::cuMemsetD2D32Async(CUdeviceptr dst, size_t pitch, unsigned value, size_t width,
                             size_t height, CUstream stream) {
    async({dst, pitch, value, 4, width, height}, stream);
}

} // namespace mock
