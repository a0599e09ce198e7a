#include "gpu/packing.hpp"

#include "backends/host/copy.hpp"
#include "core/simplify.hpp"
#include "core/split.hpp"
#include "gpu/fresh_pages.hpp"
#include "gpu/thresholds.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace pitchcopy::gpu {
namespace {

// Finding a piece's place in a chunk walks the chunk's transfers.
constexpr size_t most_transfers_a_chunk = 512;

// A CUDA array has an origin and no address. So that it can be cut like linear memory, it is given
// an address whose bit fields are its three coordinates, and its handle waits in the origin.
constexpr unsigned array_row_shift = 24, array_slice_shift = 44;

void flatten_array(Side &side) {
    const uint64_t handle = side.address;
    side.address =
        side.origin[0] | side.origin[1] << array_row_shift | side.origin[2] << array_slice_shift;
    side.stride[0] = int64_t{1} << array_row_shift;
    side.stride[1] = int64_t{1} << array_slice_shift;
    side.origin[0] = handle;
}

void restore_array(Side &side) {
    const uint64_t flat = std::exchange(side.address, side.origin[0]);
    side.origin[0] = flat % (uint64_t{1} << array_row_shift);
    side.origin[1] = flat % (uint64_t{1} << array_slice_shift) >> array_row_shift;
    side.origin[2] = flat >> array_slice_shift;
}

// Each transfer starts at a multiple of 16 in the buffer, so that a kernel can use its widest word.
uint64_t padded(uint64_t bytes) {
    return (bytes + 15) / 16 * 16;
}

void make_dense(Transfer &part, Side &side, uint64_t address) {
    side = {};
    side.address = address;
    auto stride = static_cast<int64_t>(part.row_bytes);
    for (uint32_t axis = 0; axis < std::max(part.rank, 2U); ++axis) {
        side.stride[axis] = stride;
        stride *= axis < part.rank ? static_cast<int64_t>(part.extent[axis]) : 1;
    }
}

} // namespace

Packing::Packing(std::span<const Transfer> transfers, PackingOrder order) noexcept
    : transfers_(transfers), uploads_(is_host(transfers.front().src)), order_(order) {
    for (const Transfer &transfer : transfers)
        bytes_ += packed_bytes(transfer);
}

uint64_t Packing::count_host_traffic() const noexcept {
    uint64_t traffic = 0;
    for (const Transfer &transfer : transfers_)
        traffic += host::traffic(transfer, transfer.*host_side());
    return traffic;
}

// A broadcast source crosses PCIe once, and the kernel repeats it.
bool Packing::is_repeat(const Transfer &transfer, uint32_t axis) const noexcept {
    return order_ == PackingOrder::host && uploads_ && transfer.src.stride[axis] == 0 &&
           total_bytes(transfer) <= kernels::max_descriptor_bytes;
}

uint64_t Packing::packed_bytes(const Transfer &transfer) const noexcept {
    uint64_t bytes = transfer.row_bytes * transfer.count;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis)
        bytes *= is_repeat(transfer, axis) ? 1 : transfer.extent[axis];
    return bytes;
}

// The same transfer, with strides positive and ascending on the side whose order is followed.
Transfer Packing::in_packing_order(const Transfer &transfer) const noexcept {
    Transfer result = transfer;
    if (is_array(transfer.*device_side())) {
        flatten_array(result.*device_side());
        return result;
    }
    const Side &lead = transfer.*(order_ == PackingOrder::host ? host_side() : device_side());
    result.rank = 0;
    for (const uint32_t axis : axes_by_stride(transfer, lead)) {
        if (is_repeat(transfer, axis))
            continue;
        const uint32_t slot = result.rank++;
        result.extent[slot] = transfer.extent[axis];
        const bool flip = lead.stride[axis] < 0;
        for (Side Transfer::*side : {&Transfer::dst, &Transfer::src}) {
            const int64_t stride = (transfer.*side).stride[axis];
            (result.*side).stride[slot] = flip ? -stride : stride;
            if (flip)
                (result.*side).address += static_cast<uint64_t>(stride) * (result.extent[slot] - 1);
        }
    }
    return result;
}

Chunk Packing::chunk_after(const Chunk &previous, ChunkSizes sizes) const noexcept {
    const Cursor &begin = previous.end;
    Chunk chunk{begin, begin, 0, previous.bytes_before + previous.bytes};

    // PCIe is idle while an upload's first chunk is packed, or a download's last is unpacked, so
    // chunks are short at that end and grow away from it.
    const uint64_t before = std::min(chunk.bytes_before, bytes_);
    const uint64_t from_end = uploads_ ? before : bytes_ - before;
    const uint64_t room = std::min(std::max(from_end / 2 / 4096 * 4096, sizes.least), sizes.most);

    while (!is_last(chunk) && chunk.end.transfer - begin.transfer < most_transfers_a_chunk) {
        const Transfer &transfer = transfers_[chunk.end.transfer];
        const uint64_t left = packed_bytes(transfer) - chunk.end.position;
        if (padded(chunk.bytes) + left <= room) {
            chunk.bytes = padded(chunk.bytes) + left;
            chunk.end = {chunk.end.transfer + 1, 0};
            continue;
        }
        // The part that fits is rectangular, so that it takes one driver call. After other
        // transfers it is taken only if it is long, since short chunks leave PCIe idle between
        // them.
        const uint64_t start = padded(chunk.bytes);
        if (start == 0 || room - start >= sizes.least) {
            const uint64_t part = total_bytes(sub_transfer_at(
                in_packing_order(transfer), chunk.end.position, room - start, transfer.count));
            chunk.bytes = start + part;
            chunk.end.position += part;
        }
        break;
    }
    return chunk;
}

// Visits the sub-transfers in bytes [from, to) of the chunk, with the buffer as their `packed`
// side.
template <class Visit>
void Packing::for_each_part(const Chunk &chunk, uint64_t buffer, uint64_t from, uint64_t to,
                            Side Transfer::*packed, std::span<uint64_t> offsets,
                            Visit visit) const {
    Cursor cursor = chunk.begin;
    for (uint64_t start = 0; start < to; cursor = {cursor.transfer + 1, 0}) {
        const Transfer &whole = transfers_[cursor.transfer];
        const uint64_t end = std::min(start + packed_bytes(whole) - cursor.position, to);
        if (end > from) {
            const Transfer ordered = in_packing_order(whole);
            for (uint64_t at = std::max(start, from); at < end;) {
                Transfer part = sub_transfer_at(ordered, cursor.position + at - start, end - at,
                                                offsets.size());
                make_dense(part, part.*packed, buffer + at);
                at += total_bytes(part);
                if (part.count > 1) {
                    const uint64_t step = bytes_per_copy(part);
                    for (uint64_t copy = 0; copy < part.count; ++copy)
                        offsets[copy] = copy * step;
                    (part.*packed).offsets = offsets.data();
                }
                visit(part, whole);
            }
        }
        start = padded(end);
    }
}

void Packing::copy_piece(const Chunk &chunk, uint64_t buffer, uint64_t piece, uint64_t pieces,
                         host::Stores stores, bool prefault) const noexcept {
    // Pieces meet at cache lines of the buffer, so that no two threads write the same line.
    const auto edge = [&](uint64_t index) {
        return std::min((chunk.bytes * index / pieces + 63) / 64 * 64, chunk.bytes);
    };
    std::array<uint64_t, 128> offsets;
    for_each_part(chunk, buffer, edge(piece), edge(piece + 1), device_side(), offsets,
                  [&](Transfer &part, const Transfer &) {
                      simplify(part);
                      if (prefault)
                          prefault_destination(part);
                      host::copy_here(part, stores);
                  });
}

bool Packing::lands_in_fresh_pages() const noexcept {
    return !uploads_ && bytes_ >= thresholds().prefault_from_bytes &&
           has_fresh_destination(transfers_[transfers_.size() / 2]);
}

// Undoes what was done to the part so that it could be cut: the array's address, and the repeats.
void Packing::finish_device_part(Transfer &part, const Transfer &whole,
                                 const Place &buffer) const noexcept {
    (part.*host_side()).place = buffer;
    if (is_array(part.*device_side())) {
        restore_array(part.*device_side());
        for (; part.rank < 2; ++part.rank)
            part.extent[part.rank] = 1;
        return;
    }
    for (uint32_t axis = 0; axis < whole.rank; ++axis) {
        if (is_repeat(whole, axis)) {
            part.extent[part.rank] = whole.extent[axis];
            part.dst.stride[part.rank] = whole.dst.stride[axis];
            part.src.stride[part.rank++] = 0;
        }
    }
    simplify(part);
}

void Packing::for_each_device_part(const Chunk &chunk, uint64_t buffer, const Place &place,
                                   std::span<uint64_t> offsets,
                                   const std::function<void(const Transfer &)> &visit) const {
    for_each_part(chunk, buffer, 0, chunk.bytes, host_side(), offsets,
                  [&](Transfer &part, const Transfer &whole) {
                      finish_device_part(part, whole, place);
                      visit(part);
                  });
}

Transfer Packing::whole_device_half(const Transfer &transfer) const noexcept {
    Place pinned{};
    pinned.kind = PC_KIND_PINNED;
    Transfer half = in_packing_order(transfer);
    make_dense(half, half.*host_side(), 0);
    finish_device_part(half, transfer, pinned);
    return half;
}

} // namespace pitchcopy::gpu
