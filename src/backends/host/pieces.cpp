#include "backends/host/pieces.hpp"

#include "backends/host/permute.hpp"
#include "backends/host/strided_transpose.hpp"
#include "backends/host/thresholds.hpp"

#include <algorithm>

namespace pitchcopy::host {

uint64_t weight(const Transfer &transfer) noexcept {
    return rows_per_copy(transfer) * transfer.count * (transfer.row_bytes + threshold::row_weight) +
           threshold::transfer_weight;
}

Pieces::Cut Pieces::cut(uint64_t extent, uint64_t most_size) noexcept {
    if (extent <= most_size)
        return {extent, 1};
    uint64_t size = divide_up(extent, divide_up(extent, most_size));
    // However narrow the rows, every piece is then aligned to lines as the first is.
    if (most_size >= line_bytes)
        size = divide_up(size, line_bytes) * line_bytes;
    count_ *= divide_up(extent, size);
    return {size, divide_up(extent, size)};
}

Pieces::Pieces(const Transfer &transfer, uint64_t piece_weight) noexcept : whole_(&transfer) {
    if (is_permutation(transfer))
        cut_permutation(transfer, piece_weight);
    else
        cut_in_order(transfer, piece_weight);
}

// A piece is a large tile, so that its own tiles have long runs on both sides.
void Pieces::cut_permutation(const Transfer &transfer, uint64_t piece_weight) noexcept {
    const uint64_t share = total_bytes(transfer) / threshold::permuted_pieces;
    const uint64_t bytes =
        piece_weight < threshold::most_piece
            ? piece_weight
            : std::clamp(share, threshold::most_piece, threshold::most_permuted_piece);
    TileShape tile(transfer, static_cast<uint32_t>(transfer.row_bytes));
    tile.grow({static_cast<uint32_t>(bytes), threshold::piece_dst_weight, line_bytes});
    row_ = {transfer.row_bytes, 1};
    // Where gaps ended the runs early, the room that is left goes to further axes.
    uint64_t room = most(bytes / tile.bytes(), 1);
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        const uint64_t size = least(tile.axes()[axis].size * room, transfer.extent[axis]);
        room /= divide_up(size, tile.axes()[axis].size);
        axes_[axis] = {size, divide_up(transfer.extent[axis], size)};
        count_ *= axes_[axis].parts;
    }
    copies_ = cut(transfer.count, room);
}

void Pieces::cut_in_order(const Transfer &transfer, uint64_t piece_weight) noexcept {
    row_ = cut(transfer.row_bytes, piece_weight);
    uint64_t room = most(piece_weight / (row_.size + threshold::row_weight), 1);

    const uint32_t transposed = transposed_axis(transfer);
    uint64_t reserved = 1;
    if (transposed != 0) {
        reserved = least(transfer.extent[transposed],
                         threshold::tile_run / magnitude(transfer.src.stride[transposed]));
        room = most(room / reserved, threshold::tile_run / transfer.row_bytes);
    }
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        if (axis == transposed)
            room *= reserved;
        axes_[axis] = cut(transfer.extent[axis], room);
        room = most(room / transfer.extent[axis], 1);
    }
    copies_ = cut(transfer.count, room);
}

Transfer Pieces::operator[](uint64_t index) const noexcept {
    // Narrows `extent` to this piece's part of it, and returns where that starts.
    const auto narrow = [&index](uint64_t &extent, const Cut &by) -> uint64_t {
        if (by.parts == 1)
            return 0;
        const uint64_t first = index % by.parts * by.size;
        index /= by.parts;
        extent = least(by.size, extent - first);
        return first;
    };
    Transfer piece = *whole_;
    const uint64_t byte = narrow(piece.row_bytes, row_);
    piece.dst.address += byte;
    piece.src.address += byte;
    for (uint32_t axis = 0; axis < piece.rank; ++axis) {
        const uint64_t first = narrow(piece.extent[axis], axes_[axis]);
        piece.dst.address += first * static_cast<uint64_t>(piece.dst.stride[axis]);
        piece.src.address += first * static_cast<uint64_t>(piece.src.stride[axis]);
    }
    if (const uint64_t first = narrow(piece.count, copies_)) {
        piece.dst.offsets += first;
        piece.src.offsets += first;
    }
    return piece;
}

} // namespace pitchcopy::host
