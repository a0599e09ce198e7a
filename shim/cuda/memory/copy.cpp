#include "memory/copy.hpp"

#include "graphs/capture.hpp"
#include "memory/array.hpp"
#include "streams/queue.hpp"

#include <cstring>

namespace mock {
namespace {

// The most that the driver takes from pageable memory without waiting for the stream.
constexpr uint64_t staging_size = 64 * KiB;

// In a huge copy most of both sides has usually never been written, and should stay unbacked.
void move_sparingly(unsigned char *target, const unsigned char *source, uint64_t length) {
    constexpr uint64_t chunk = 64 * KiB;
    for (uint64_t at = 0; at < length; at += chunk)
        if (const uint64_t part = std::min(chunk, length - at);
            std::memcmp(target + at, source + at, part) != 0)
            std::memmove(target + at, source + at, part);
}

uint64_t address_of(CUmemorytype type, const void *host, CUdeviceptr device) {
    return type == CU_MEMORYTYPE_HOST ? reinterpret_cast<uint64_t>(host) : device;
}

// Opposite layers of one row each, the driver steps by the pitch whatever the slice height.
Operand facing(Operand side, const Operand &other) {
    const auto array = other.type == CU_MEMORYTYPE_ARRAY ? try_find<Array>(other.array) : nullptr;
    if (side.type != CU_MEMORYTYPE_ARRAY && array && array->descriptor.Height == 0 &&
        array->descriptor.Depth != 0 && side.y <= UINT64_MAX - side.z) {
        side.z += side.y;
        side.y = 0;
        side.height = 1;
    }
    return side;
}

// Strict mode has already refused the layouts whose rows do not ascend.
void check_disjoint(const Copy &copy) {
    const auto [width, height, depth] = copy.extent;
    const Region &dst = copy.dst;
    if (copy.src.array != dst.array || copy.src.end(copy.extent) <= dst.first ||
        dst.end(copy.extent) <= copy.src.first)
        return;
    for (uint64_t z = 0; z < depth; ++z)
        for (uint64_t y = 0; y < height; ++y) {
            const uint64_t row = copy.src.row(y, z);
            if (row + width <= dst.first)
                continue;
            // Only the last row of the destination that starts before this one ends can reach it.
            const uint64_t offset = row + width - 1 - dst.first;
            const uint64_t dst_z = depth > 1 ? std::min(offset / dst.slice, depth - 1) : 0;
            const uint64_t dst_y = std::min((offset - dst_z * dst.slice) / dst.pitch, height - 1);
            if (dst.row(dst_y, dst_z) + width > row)
                invalid("source row %lu of slice %lu overlaps destination row %lu of slice %lu "
                        "(strict)",
                        y, z, dst_y, dst_z);
        }
}

bool fits_staging(const Extent &extent) {
    return extent.height <= staging_size / extent.width &&
           extent.depth <= staging_size / (extent.width * extent.height);
}

void stage(Copy &copy) {
    const auto [width, height, depth] = copy.extent;
    copy.staged.resize(width * height * depth);
    Copy gather;
    gather.src = copy.src;
    gather.extent = copy.extent;
    gather.dst = {Place::pageable, reinterpret_cast<uint64_t>(copy.staged.data()),
                  static_cast<int64_t>(width), static_cast<int64_t>(width * height)};
    gather.run();
    copy.src = gather.dst;
}

shared_ptr<Copy> split_tail(Copy &copy) {
    copy.withheld = std::min(copy.extent.width, staging_size);
    auto tail = std::make_shared<Copy>();
    tail->src = copy.src;
    tail->dst = copy.dst;
    tail->src.first = copy.src.end(copy.extent) - copy.withheld;
    tail->dst.first = copy.dst.end(copy.extent) - copy.withheld;
    tail->extent = {copy.withheld, 1, 1};
    return tail;
}

// Even a blocking upload from pageable memory returns once the source has been read, with the last
// of it still on its way to the device.
void upload_pageable(shared_ptr<Copy> copy, const shared_ptr<Stream> &stream, Form form) {
    if (!fits_staging(copy->extent)) {
        auto tail = split_tail(*copy);
        submit(stream, copy);
        synchronize(stream);
        copy = std::move(tail);
    } else if (form == Form::blocking) {
        synchronize(stream);
    }
    stage(*copy);
    submit(stream, copy);
}

} // namespace

bool Copy::run() const {
    Cursor from(src);
    Cursor to(dst);
    Extent rows = extent;
    if (src.pitch == dst.pitch && static_cast<uint64_t>(src.pitch) == rows.width)
        rows = {rows.width * rows.height, 1, rows.depth};

    for (uint64_t z = 0; z < rows.depth; ++z)
        for (uint64_t y = 0; y < rows.height; ++y) {
            const bool last = y + 1 == rows.height && z + 1 == rows.depth;
            const uint64_t width = rows.width - (last ? withheld : 0);
            for (uint64_t x = 0; x < width;) {
                uint64_t length = width - x;
                const unsigned char *source = from.at(src.row(y, z) + x, length);
                unsigned char *target = to.at(dst.row(y, z) + x, length);
                if (length > GiB && src.hidden_from_host() && dst.hidden_from_host())
                    move_sparingly(target, source, length);
                else
                    std::memmove(target, source, length);
                x += length;
            }
        }
    return true;
}

shared_ptr<const Work> Copy::at_launch(Launching &launch) const {
    if (dst.place == Place::pageable) {
        launch.written_begin = std::min(launch.written_begin, dst.first);
        launch.written_end = std::max(launch.written_end, dst.end(extent));
    }
    if (src.place != Place::pageable || dst.on_host() ||
        (src.first < launch.written_end && launch.written_begin < src.end(extent)))
        return nullptr;
    const auto early = std::make_shared<Copy>(*this);
    stage(*early);
    launch.bytes_read += early->staged.size();
    return early;
}

const char *Copy::obstacle_to(const Work &replacement) const {
    const auto &next = static_cast<const Copy &>(replacement);
    if (src == next.src && dst == next.dst && extent == next.extent)
        return nullptr;
    if (!extent.one_row() || !next.extent.one_row())
        return "only a copy of one row can change";
    if (src.place != next.src.place || dst.place != next.dst.place || src.owner != next.src.owner ||
        dst.owner != next.dst.owner)
        return "a copy's kinds of memory and their contexts cannot change";
    return nullptr;
}

CUDA_MEMCPY3D linear(CUmemorytype dst_type, CUdeviceptr dst, CUmemorytype src_type, CUdeviceptr src,
                     size_t bytes) {
    CUDA_MEMCPY3D copy{};
    copy.srcMemoryType = src_type;
    copy.srcDevice = src;
    copy.srcHost = reinterpret_cast<const void *>(src);
    copy.dstMemoryType = dst_type;
    copy.dstDevice = dst;
    copy.dstHost = reinterpret_cast<void *>(dst);
    copy.WidthInBytes = bytes;
    copy.Height = copy.Depth = 1;
    return copy;
}

shared_ptr<Copy> checked_copy(const CUDA_MEMCPY3D &stated, const Context &user) {
    const Extent extent{stated.WidthInBytes, stated.Height, stated.Depth};
    if (extent.empty())
        return nullptr;
    auto copy = std::make_shared<Copy>();
    copy->stated = stated;
    copy->extent = extent;
    const Operand src{"source",
                      stated.srcMemoryType,
                      address_of(stated.srcMemoryType, stated.srcHost, stated.srcDevice),
                      stated.srcArray,
                      stated.srcXInBytes,
                      stated.srcY,
                      stated.srcZ,
                      stated.srcPitch,
                      stated.srcHeight};
    const Operand dst{"destination",
                      stated.dstMemoryType,
                      address_of(stated.dstMemoryType, stated.dstHost, stated.dstDevice),
                      stated.dstArray,
                      stated.dstXInBytes,
                      stated.dstY,
                      stated.dstZ,
                      stated.dstPitch,
                      stated.dstHeight};
    copy->src = checked_region(facing(src, dst), extent, Use::read, user);
    copy->dst = checked_region(facing(dst, src), extent, Use::write, user);
    if (settings().strict)
        check_disjoint(*copy);
    return copy;
}

void issue(const CUDA_MEMCPY3D &stated, const shared_ptr<Stream> &stream, Form form) {
    const auto copy = checked_copy(stated, *stream->context);
    if (!copy)
        return;
    if (form == Form::blocking)
        forbid_capture(*stream);
    if (stream->capture)
        return submit(stream, copy);

    const Region &src = copy->src;
    const Region &dst = copy->dst;
    const bool may_return_early = form == Form::async || !dst.is_awaited();
    if (src.place == Place::pageable && !dst.on_host() && may_return_early)
        return upload_pageable(copy, stream, form);
    const bool waits = form == Form::blocking
                           ? src.is_awaited() || dst.is_awaited()
                           : dst.place == Place::pageable || (src.on_host() && dst.on_host());
    submit(stream, copy);
    if (waits)
        synchronize(stream);
}

} // namespace mock
