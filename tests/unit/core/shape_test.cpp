// Simplification and footprints, against a list of every byte.
#include "core/footprint.hpp"
#include "core/simplify.hpp"
#include "harness.hpp"

#include <algorithm>
#include <random>
#include <vector>

using namespace pitchcopy;
using test::Axis;

namespace {

using Moves = std::vector<std::pair<uint64_t, uint64_t>>;

std::mt19937_64 generator(1); // NOLINT(bugprone-throwing-static-initialization): it cannot

uint64_t below(uint64_t limit) {
    return generator() % limit;
}

Transfer transfer_of(uint64_t row_bytes, const std::vector<Axis> &axes) {
    Transfer transfer{};
    transfer.row_bytes = row_bytes;
    transfer.dst.address = 1 << 20;
    transfer.src.address = 2 << 20;
    for (const Axis &axis : axes) {
        transfer.extent[transfer.rank] = axis.extent;
        transfer.dst.stride[transfer.rank] = axis.dst;
        transfer.src.stride[transfer.rank++] = axis.src;
    }
    return transfer;
}

// The destination nests. The source often continues an axis too, so that there is much to merge.
Transfer random_transfer() {
    const uint64_t row_bytes = 1 + below(3);
    std::vector<Axis> axes(below(6));
    auto dst = static_cast<int64_t>(row_bytes);
    int64_t src = dst;
    for (Axis &axis : axes) {
        dst += below(3) == 0 ? static_cast<int64_t>(below(4)) : 0;
        src = below(3) == 0 ? static_cast<int64_t>(below(81)) - 40 : src;
        const int64_t sign = below(4) == 0 ? -1 : 1;
        axis = {1 + below(4), sign * dst, sign * src};
        dst *= static_cast<int64_t>(axis.extent);
        src *= static_cast<int64_t>(axis.extent);
    }
    std::shuffle(axes.begin(), axes.end(), generator);
    return transfer_of(row_bytes, axes);
}

Moves moves_of(const Transfer &transfer) {
    Moves moves;
    for (uint64_t byte = 0; byte < bytes_per_copy(transfer); ++byte) {
        uint64_t dst = transfer.dst.address + byte % transfer.row_bytes;
        uint64_t src = transfer.src.address + byte % transfer.row_bytes;
        uint64_t row = byte / transfer.row_bytes;
        for (uint32_t axis = 0; axis < transfer.rank; row /= transfer.extent[axis++]) {
            dst += row % transfer.extent[axis] * static_cast<uint64_t>(transfer.dst.stride[axis]);
            src += row % transfer.extent[axis] * static_cast<uint64_t>(transfer.src.stride[axis]);
        }
        moves.emplace_back(dst, src);
    }
    std::sort(moves.begin(), moves.end());
    return moves;
}

void assert_canonical(const Transfer &transfer) {
    auto dst_step = static_cast<int64_t>(transfer.row_bytes);
    int64_t src_step = dst_step;
    for (uint32_t axis = 0; axis < transfer.rank; ++axis) {
        const auto extent = static_cast<int64_t>(transfer.extent[axis]);
        assert_true(extent >= 2);
        assert_true(transfer.dst.stride[axis] >= dst_step);
        assert_false(transfer.dst.stride[axis] == dst_step &&
                     transfer.src.stride[axis] == src_step);
        dst_step = transfer.dst.stride[axis] * extent;
        src_step = transfer.src.stride[axis] * extent;
    }
}

void simplifying_keeps_every_move(void **) {
    for (int round = 0; round < 3000; ++round) {
        const Transfer given = random_transfer();
        Transfer simplified = given;
        simplify(simplified);
        assert_true(moves_of(given) == moves_of(simplified));
        assert_canonical(simplified);
    }
}

void one_copy_has_one_form(void **) {
    Transfer plain = transfer_of(480, {{100, 512, 640}});
    Transfer roundabout =
        transfer_of(4, {{10, 5120, 6400}, {1, 7, 9}, {10, 512, 640}, {120, -4, -4}});
    roundabout.dst.address += 476;
    roundabout.src.address += 476;
    simplify(plain);
    simplify(roundabout);
    assert_memory_equal(&plain, &roundabout, sizeof plain);
}

void footprints_find_the_next_byte(void **) {
    for (int round = 0; round < 1000; ++round) {
        const Transfer transfer = random_transfer();
        const Footprint footprint(transfer, transfer.src);
        const uint64_t lowest =
            transfer.src.address + static_cast<uint64_t>(byte_range(transfer, transfer.src).begin);
        std::vector<bool> touched(footprint.span());
        for (const auto &move : moves_of(transfer))
            touched.at(move.second - lowest) = true;
        assert_true(touched.back());
        uint64_t next = footprint.span();
        assert_int_equal(footprint.next_touched(next + 1), next);
        for (uint64_t position = next; position-- > 0;) {
            next = touched[position] ? position : next;
            assert_int_equal(footprint.next_touched(position), next);
        }
    }
}

void a_footprint_too_dense_to_search_skips_nothing(void **) {
    constexpr uint64_t many = 1 << 20;
    const Transfer even = transfer_of(1, {{many, 1, 2}, {many, 1, 4}, {many, 1, 6}});
    assert_int_equal(Footprint(even, even.src).next_touched(6 * many + 1), 6 * many + 1);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(simplifying_keeps_every_move),
        cmocka_unit_test(one_copy_has_one_form),
        cmocka_unit_test(footprints_find_the_next_byte),
        cmocka_unit_test(a_footprint_too_dense_to_search_skips_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
