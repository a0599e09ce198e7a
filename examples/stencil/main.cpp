// A 27-point stencil on a periodic grid in device memory, split between MPI ranks. It writes the
// final grid to standard output as raw doubles, which are the same for any number of ranks.
//
//   mpirun -n 8 stencil-mpi >grid.bin
#include "halo.hpp"

#include <array>
#include <cstdio>

namespace {

constexpr pc::Extents<3> whole{24, 20, 36};
constexpr int steps = 6;

std::size_t cell_count(const pc::Extents<3> &extents) {
    return extents[0] * extents[1] * extents[2];
}

pc::View<double, 3> shaped(std::vector<double> &values, const pc::Extents<3> &extents) {
    return pc::view(values, {extents[0], extents[1], extents[2]});
}

// Stands in for a kernel, so that the example runs on the mock driver too. No two neighbours have
// the same weight, so a misplaced ghost changes the result.
void relax(const pc::View<double, 3> &field, const pc::Extents<3> &block,
           const pc::Stream &stream) {
    const pc::Extents<3> &padded = field.extents();
    std::vector<double> before(cell_count(padded)), after(cell_count(block));
    pc::copy(shaped(before, padded), field, pc::Options(stream).blocking());
    for (std::size_t cell = 0; cell < after.size(); ++cell) {
        const std::size_t z = cell / block[2] / block[1], y = cell / block[2] % block[1];
        const std::size_t x = cell % block[2];
        for (std::size_t k = 0; k < 27; ++k) {
            const std::size_t row = (z + k / 9) * padded[1] + y + k / 3 % 3;
            after[cell] += static_cast<double>(k + 1) / 378 * before[row * padded[2] + x + k % 3];
        }
    }
    pc::copy(field.subview({1, 1, 1}, block), shaped(after, block), stream);
}

void simulate() {
    int ranks = 0, rank = 0;
    std::array<int, 3> splits{}, periodic{1, 1, 1};
    MPI_Comm grid = MPI_COMM_NULL;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 3, splits.data());
    MPI_Cart_create(MPI_COMM_WORLD, 3, splits.data(), periodic.data(), 0, &grid);
    MPI_Comm_rank(grid, &rank);

    pc::Extents<3> block{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (whole[axis] % splits[axis] != 0)
            throw std::runtime_error("the grid does not divide evenly between this many ranks");
        block[axis] = whole[axis] / splits[axis];
    }
    std::vector<double> values(cell_count(whole));
    for (std::size_t cell = 0; cell < values.size(); ++cell)
        values[cell] = static_cast<double>(cell * cell % 1009);
    const auto block_of = [&](int owner) {
        std::array<int, 3> place{};
        MPI_Cart_coords(grid, owner, 3, place.data());
        return shaped(values, whole)
            .subview({place[0] * block[0], place[1] * block[1], place[2] * block[2]}, block);
    };

    pc::DeviceBuffer<double, 3> field({block[0] + 2, block[1] + 2, block[2] + 2});
    const auto interior = field.view().subview({1, 1, 1}, block);
    Halo halo(field.view(), grid);
    const pc::Stream stream;
    pc::copy(interior, block_of(rank));
    for (int step = 0; step < steps; ++step) {
        halo.exchange(stream);
        relax(field.view(), block, stream);
    }

    std::vector<double> own(cell_count(block)), blocks(values.size());
    const int count = static_cast<int>(own.size());
    pc::copy(shaped(own, block), interior, stream);
    MPI_Gather(own.data(), count, MPI_DOUBLE, blocks.data(), count, MPI_DOUBLE, 0, grid);
    if (rank != 0)
        return;
    const auto gathered =
        pc::view(blocks, {static_cast<std::size_t>(ranks), block[0], block[1], block[2]});
    for (int owner = 0; owner < ranks; ++owner)
        pc::copy(block_of(owner), gathered.slice(0, owner));
    if (std::fwrite(values.data(), sizeof(double), values.size(), stdout) != values.size() ||
        std::fflush(stdout) != 0)
        throw std::runtime_error("the grid cannot be written");
}

} // namespace

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    try {
        simulate();
    } catch (const std::exception &error) {
        std::fprintf(stderr, "stencil: %s\n", error.what());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
}
