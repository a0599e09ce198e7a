#include "halo.hpp"

#include "regions.hpp"

#include <array>

namespace {

using Direction = std::array<int, 3>;

std::size_t cells(const pc::Extents<3> &extents, std::size_t less = 0) {
    return (extents[0] - less) * (extents[1] - less) * (extents[2] - less);
}

// The ghosts (depth 0) or the outermost real cells (depth 1) that lie in a direction.
Region rim(const pc::View<double, 3> &field, Direction direction, std::size_t depth) {
    pc::Extents<3> offset{}, extents{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t last = field.extents()[axis] - 1;
        offset[axis] = direction[axis] == 0 ? 1 : direction[axis] < 0 ? depth : last - depth;
        extents[axis] = direction[axis] == 0 ? last - 1 : 1;
    }
    return {offset, extents};
}

int neighbour(MPI_Comm grid, Direction direction) {
    int rank = 0;
    Direction place{};
    MPI_Comm_rank(grid, &rank);
    MPI_Cart_coords(grid, rank, 3, place.data());
    for (std::size_t axis = 0; axis < 3; ++axis)
        place[axis] += direction[axis];
    MPI_Cart_rank(grid, place.data(), &rank);
    return rank;
}

} // namespace

Halo::Halo(const pc::View<double, 3> &field, MPI_Comm grid)
    : grid_(grid), outgoing_({cells(field.extents()) - cells(field.extents(), 2)}),
      incoming_(outgoing_.extents()) {
    std::size_t offset = 0;
    for (int code = 0; code < 27; ++code) {
        const Direction ahead{code / 9 - 1, code / 3 % 3 - 1, code % 3 - 1};
        const Direction behind{-ahead[0], -ahead[1], -ahead[2]};
        if (ahead == behind)
            continue;
        const Region sent = rim(field, ahead, 1);
        const std::size_t count = sent.cells();
        add_pack(pack_, outgoing_.data() + offset, field, sent);
        add_unpack(unpack_, field, rim(field, behind, 0), incoming_.data() + offset);
        messages_.push_back(
            {neighbour(grid, ahead), neighbour(grid, behind), offset, static_cast<int>(count)});
        offset += count;
    }
}

void Halo::exchange(const pc::Stream &stream) {
    // This wait also covers the last exchange's unpacking, which reads `incoming_`.
    pack_.run(pc::Options(stream).blocking());
    std::vector<MPI_Request> requests;
    requests.reserve(2 * messages_.size());
    // One rank may be the neighbour in several directions, so the direction is the tag.
    int tag = 0;
    for (const Message &message : messages_) {
        MPI_Irecv(incoming_.data() + message.offset, message.count, MPI_DOUBLE, message.from, tag,
                  grid_, &requests.emplace_back());
        MPI_Isend(outgoing_.data() + message.offset, message.count, MPI_DOUBLE, message.to, tag,
                  grid_, &requests.emplace_back());
        ++tag;
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    unpack_.run(stream);
}
