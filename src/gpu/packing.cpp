#include "gpu/packing.hpp"

#include "backends/cuda/exec/launch.hpp"
#include "backends/cuda/exec/memcpy.hpp"
#include "core/simplify.hpp"
#include "gpu/cost_model.hpp"
#include "gpu/schedule.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace pitchcopy::cuda {
namespace {

// Finding a place in a chunk walks its transfers.
constexpr size_t most_transfers_a_chunk = 512;

// An array is cut like linear memory, by an address that holds its three coordinates.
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

// Each transfer starts on a whole word, so that a kernel can use the widest.
uint64_t padded(uint64_t bytes) {
    return (bytes + 15) / 16 * 16;
}

void make_dense(Transfer &box, Side &side, uint64_t address) {
    side = {};
    side.address = address;
    auto stride = static_cast<int64_t>(box.row_bytes);
    for (uint32_t axis = 0; axis < std::max(box.rank, 2U); ++axis) {
        side.stride[axis] = stride;
        stride *= axis < box.rank ? static_cast<int64_t>(box.extent[axis]) : 1;
    }
}

} // namespace

Packing::Packing(std::span<const Transfer> transfers, bool kernels) noexcept
    : transfers_(transfers), uploads_(is_host(transfers.front().src)), kernels_(kernels) {
    for (const Transfer &transfer : transfers) {
        bytes_ += packed_bytes(transfer);
        host_traffic_ += host::traffic(transfer, transfer.*host_side());
    }
}

unsigned Packing::threads(uint32_t max_host_threads) const noexcept {
    return staging_threads(bytes_, host_traffic_, max_host_threads);
}

// The device reads a slot soonest from the cache, however large the upload.
host::Stores Packing::stores() const noexcept {
    const bool streams = !uploads_ && bytes_ >= thresholds().stream_unpack_from_bytes;
    return streams ? host::Stores::streaming : host::Stores::cached;
}

// A broadcast source crosses the link once, and the kernel repeats it.
bool Packing::is_repeat(const Transfer &transfer, uint32_t axis) const noexcept {
    return kernels_ && uploads_ && transfer.src.stride[axis] == 0 && !is_array(transfer.dst) &&
           total_bytes(transfer) <= kernels::max_descriptor_bytes;
}

uint64_t Packing::packed_bytes(const Transfer &transfer) const noexcept {
    uint64_t bytes = transfer.row_bytes * transfer.count;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis)
        bytes *= is_repeat(transfer, axis) ? 1 : transfer.extent[axis];
    return bytes;
}

// The axes in packing order: ascending on the side that leads.
Transfer Packing::arranged(const Transfer &transfer) const noexcept {
    Transfer result = transfer;
    if (is_array(transfer.*device_side())) {
        flatten_array(result.*device_side());
        return result;
    }
    const Side Transfer::*lead = kernels_ ? host_side() : device_side();
    result.rank = 0;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        if (is_repeat(transfer, axis))
            continue;
        const uint64_t step = magnitude((transfer.*lead).stride[axis]);
        uint32_t slot = result.rank++;
        for (; slot > 0 && magnitude((result.*lead).stride[slot - 1]) > step; --slot) {
            result.extent[slot] = result.extent[slot - 1];
            result.dst.stride[slot] = result.dst.stride[slot - 1];
            result.src.stride[slot] = result.src.stride[slot - 1];
        }
        result.extent[slot] = transfer.extent[axis];
        const bool flip = (transfer.*lead).stride[axis] < 0;
        for (Side Transfer::*side : {&Transfer::dst, &Transfer::src}) {
            const int64_t stride = (transfer.*side).stride[axis];
            (result.*side).stride[slot] = flip ? -stride : stride;
            if (flip)
                (result.*side).address += static_cast<uint64_t>(stride) * (result.extent[slot] - 1);
        }
    }
    return result;
}

Chunk Packing::chunk_at(const Cursor &cursor, uint64_t most_bytes, uint64_t buffer) const noexcept {
    Chunk chunk{cursor, cursor, 0, buffer};
    while (!is_end(chunk.end) && chunk.end.transfer - cursor.transfer < most_transfers_a_chunk) {
        const Transfer &transfer = transfers_[chunk.end.transfer];
        const uint64_t left = packed_bytes(transfer) - chunk.end.position;
        if (padded(chunk.bytes) + left <= most_bytes) {
            chunk.bytes = padded(chunk.bytes) + left;
            chunk.end = {chunk.end.transfer + 1, 0};
            continue;
        }
        // Part of a transfer is one box, so that it takes one driver call.
        if (chunk.bytes == 0) {
            chunk.bytes = total_bytes(
                box_at(arranged(transfer), cursor.position, most_bytes, transfer.count));
            chunk.end.position += chunk.bytes;
        }
        break;
    }
    return chunk;
}

// Visits the boxes in bytes [from, to) of the chunk, with the buffer for their `packed` side.
template <class Visit>
void Packing::each_box(const Chunk &chunk, uint64_t from, uint64_t to, Side Transfer::*packed,
                       Visit visit) const {
    std::array<uint64_t, PassingBatch::most_copies> offsets;
    Cursor cursor = chunk.begin;
    for (uint64_t start = 0; start < to; cursor = {cursor.transfer + 1, 0}) {
        const Transfer &whole = transfers_[cursor.transfer];
        const uint64_t end = std::min(start + packed_bytes(whole) - cursor.position, to);
        if (end > from) {
            const Transfer ordered = arranged(whole);
            for (uint64_t at = std::max(start, from); at < end;) {
                Transfer box =
                    box_at(ordered, cursor.position + at - start, end - at, offsets.size());
                make_dense(box, box.*packed, chunk.buffer + at);
                at += total_bytes(box);
                if (box.count > 1) {
                    const uint64_t step = bytes_per_copy(box);
                    for (uint64_t copy = 0; copy < box.count; ++copy)
                        offsets[copy] = copy * step;
                    (box.*packed).offsets = offsets.data();
                }
                visit(box, whole);
            }
        }
        start = padded(end);
    }
}

uint64_t Packing::pieces_in(const Chunk &chunk, unsigned threads) const noexcept {
    if (threads == 1)
        return 1;
    const uint64_t sparseness = std::max<uint64_t>(host_traffic_ / bytes_, 1);
    const uint64_t traffic = chunk.bytes * sparseness;
    const Thresholds &limits = thresholds();
    const uint64_t piece =
        std::clamp<uint64_t>(traffic / (limits.pieces_a_thread * threads),
                             limits.least_piece_traffic, limits.most_piece_traffic);
    return std::min({(traffic - 1) / piece + 1, (chunk.bytes - 1) / 64 + 1, most_pieces});
}

void Packing::copy_piece(const Chunk &chunk, uint64_t piece, uint64_t pieces) const noexcept {
    const auto edge = [&](uint64_t index) {
        return std::min((chunk.bytes * index / pieces + 63) / 64 * 64, chunk.bytes);
    };
    each_box(chunk, edge(piece), edge(piece + 1), device_side(),
             [&](Transfer &box, const Transfer &) {
                 simplify(box);
                 host::copy_here(box, stores());
             });
}

void Packing::copy_on_host(const Chunk &chunk, uint32_t max_host_threads) const noexcept {
    each_box(chunk, 0, chunk.bytes, device_side(), [&](Transfer &box, const Transfer &) {
        simplify(box);
        host::copy({&box, 1}, max_host_threads);
    });
}

void Packing::finish_device_half(Transfer &box, const Transfer &whole,
                                 const Place &buffer) const noexcept {
    (box.*host_side()).place = buffer;
    if (is_array(box.*device_side())) {
        restore_array(box.*device_side());
        for (; box.rank < 2; ++box.rank)
            box.extent[box.rank] = 1;
        return;
    }
    for (uint32_t axis = 0; axis < whole.rank; ++axis) {
        if (is_repeat(whole, axis)) {
            box.extent[box.rank] = whole.extent[axis];
            box.dst.stride[box.rank] = whole.dst.stride[axis];
            box.src.stride[box.rank++] = 0;
        }
    }
    simplify(box);
}

Transfer Packing::device_half(const Transfer &transfer, const Place &buffer) const noexcept {
    Transfer half = arranged(transfer);
    make_dense(half, half.*host_side(), buffer.begin);
    finish_device_half(half, transfer, buffer);
    return half;
}

void Packing::queue_on_device(const Chunk &chunk, const Place &buffer,
                              const StreamContext &lane) const {
    const bool several = chunk.end.transfer > chunk.begin.transfer + 1;
    std::optional<PassingBatch> batch;
    each_box(chunk, 0, chunk.bytes, host_side(), [&](Transfer &box, const Transfer &whole) {
        finish_device_half(box, whole, buffer);
        const bool together = several || box.count > 1;
        if (!kernels_ || is_array(box.*device_side()) ||
            (!together && !kernel_places_chunk(box, lane.context.traits)))
            run_engine(box, lane);
        else if (together)
            (batch ? *batch : batch.emplace(lane)).add(box);
        else
            launch_alone(box, lane);
    });
    if (batch)
        batch->flush();
}

} // namespace pitchcopy::cuda
