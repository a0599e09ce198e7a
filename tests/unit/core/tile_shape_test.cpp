// The choice of a permutation's tile.
#include "core/tile_shape.hpp"
#include "harness.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

using namespace pitchcopy;

namespace {

// Between dense arrays: output axis i is input axis perm[i], and axis 0 is fastest.
Transfer permuted(uint32_t element, const std::vector<uint64_t> &sizes,
                  const std::vector<size_t> &perm) {
    std::vector<int64_t> strides{element};
    for (const uint64_t size : sizes)
        strides.push_back(strides.back() * static_cast<int64_t>(size));
    Transfer transfer{};
    transfer.row_bytes = element;
    transfer.count = 1;
    for (const size_t axis : perm) {
        transfer.dst.stride[transfer.rank] = static_cast<int64_t>(bytes_per_copy(transfer));
        transfer.src.stride[transfer.rank] = strides[axis];
        transfer.extent[transfer.rank++] = sizes[axis];
    }
    return transfer;
}

TileShape grown(const Transfer &transfer, const TileLimits &limits) {
    TileShape tile(transfer, static_cast<uint32_t>(transfer.row_bytes));
    tile.grow(limits);
    return tile;
}

void a_matrix_has_square_tiles_unless_weighted(void **) {
    const Transfer matrix = permuted(4, {4096, 4096}, {1, 0});
    const TileShape square = grown(matrix, {16384, 16, 32});
    assert_int_equal(square.dst_run().bytes, 256);
    assert_int_equal(square.src_run().bytes, 256);
    const TileShape wide = grown(matrix, {16384, 64, 32});
    assert_int_equal(wide.dst_run().bytes, 512);
    assert_int_equal(wide.src_run().bytes, 128);
}

void runs_go_on_past_short_axes(void **) {
    const TileShape tile =
        grown(permuted(2, {4, 4, 1024, 1024, 2, 8}, {5, 4, 3, 2, 1, 0}), {32768, 16, 32});
    for (const TileRun &run : {tile.dst_run(), tile.src_run()}) {
        assert_int_equal(run.length, 3);
        assert_int_equal(run.bytes, 256);
        assert_true(run.cut);
    }
}

void a_gap_ends_a_run_and_a_flip_does_not(void **) {
    Transfer transfer = permuted(1, {8, 8, 5000}, {2, 1, 0});
    transfer.src.stride[1] = -8;
    transfer.src.stride[0] = 65;
    const TileRun run = grown(transfer, {16384, 16, 32}).src_run();
    assert_int_equal(run.bytes, 64);
    assert_false(run.cut);
}

void a_row_of_several_elements_is_an_axis(void **) {
    TileShape tile(permuted(12, {1024, 1024}, {1, 0}), 4);
    tile.grow({12 * 32 * 32, 16, 32});
    assert_int_equal(tile.axes().size(), 3);
    assert_int_equal(tile.axes()[0].size, 3);
    assert_int_equal(tile.dst_run().bytes, 12 * 32);
}

void sizes_nearly_divide_their_extents(void **) {
    assert_int_equal(even_size(20, 64, 8), 20);
    assert_int_equal(even_size(65, 64, 1), 33);
    assert_int_equal(even_size(1000, 70, 8), 64);
    assert_int_equal(even_size(75, 32, 16), 25);
    assert_int_equal(even_size(uint64_t{1} << 40, 100, 32), 96);
    assert_int_equal(even_size(7, 1, 4), 1);
}

void random_tiles_keep_their_limits(void **) {
    std::mt19937_64 generator(1);
    for (int left = 3000; left > 0; --left) {
        std::vector<uint64_t> sizes(2 + generator() % 7);
        for (uint64_t &size : sizes)
            size = 1 + generator() % (uint64_t{2} << generator() % 7);
        std::vector<size_t> perm(sizes.size());
        std::iota(perm.begin(), perm.end(), 0);
        std::shuffle(perm.begin(), perm.end(), generator);
        const Transfer transfer = permuted(1U << generator() % 5, sizes, perm);
        const TileLimits limits{512U << generator() % 7, 4U << generator() % 5, 32,
                                generator() % 2 == 0 ? UINT32_MAX : 20};
        const TileShape tile = grown(transfer, limits);

        uint64_t bytes = tile.element();
        for (const TileAxis &axis : tile.axes()) {
            assert_in_range(axis.size, 1, std::min<uint64_t>(axis.extent, limits.size));
            bytes *= axis.size;
        }
        assert_int_equal(tile.bytes(), bytes);
        assert_in_range(bytes, 1, limits.bytes);
        if (limits.size == UINT32_MAX)
            assert_true(bytes * 4 >= std::min<uint64_t>(limits.bytes, total_bytes(transfer)));
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_matrix_has_square_tiles_unless_weighted),
        cmocka_unit_test(runs_go_on_past_short_axes),
        cmocka_unit_test(a_gap_ends_a_run_and_a_flip_does_not),
        cmocka_unit_test(a_row_of_several_elements_is_an_axis),
        cmocka_unit_test(sizes_nearly_divide_their_extents),
        cmocka_unit_test(random_tiles_keep_their_limits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
