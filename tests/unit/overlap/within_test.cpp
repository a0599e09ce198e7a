// Overlap within one copy: against brute force, then at sizes that brute force cannot reach.
#include "copies.hpp"

using namespace pitchcopy;
using namespace pitchcopy::test;

namespace {

constexpr uint64_t huge = uint64_t{1} << 40;

Transfer random_copy(Random &random) {
    const uint64_t rank = random.below(PC_MAX_RANK + 1);
    const int64_t most_extent = rank <= 1 ? 40 : rank == 2 ? 9 : rank <= 4 ? 3 : 2;
    // Small strides collide, common factors part them, and vast ones strain the arithmetic.
    const int64_t limit = int64_t{4} << random.below(9);
    const int64_t factor = random.below(8) == 0 ? (INT64_MAX / 64 / limit) : random.between(1, 4);
    const auto stride = [&] {
        return random.between(-limit + 1, limit - 1) * factor + (random.below(8) == 0 ? 1 : 0);
    };
    std::vector<Axis> axes(rank);
    for (Axis &axis : axes)
        axis = {static_cast<uint64_t>(random.between(1, most_extent)), stride(), stride()};
    const uint64_t src = elsewhere + static_cast<uint64_t>(stride()) + random.below(3);
    return copy(elsewhere, src, 1 + random.below(3), axes);
}

void random_copies_agree_with_brute_force(void **) {
    Random random(1);
    constexpr int rounds = 20000;
    int twice = 0;
    int shared = 0;
    for (int round = 0; round < rounds; ++round) {
        const Transfer transfer = random_copy(random);
        const std::vector<uint64_t> written = bytes_of(transfer, transfer.dst);
        const bool reads = share(bytes_of(transfer, transfer.src), written);
        assert_overlap(writes_twice(transfer), verdict(repeats(written)));
        assert_overlap(reads_what_it_writes(transfer), verdict(reads));
        twice += repeats(written);
        shared += reads;
    }
    assert_in_range(twice, rounds / 10, rounds * 9 / 10);
    assert_in_range(shared, rounds / 10, rounds * 9 / 10);
}

void arrays_are_compared_by_handle_and_box(void **) {
    Random random(2);
    for (int round = 0; round < 2000; ++round) {
        const Transfer transfer = array_copy(random, 3);
        assert_overlap(writes_twice(transfer), Overlap::none);
        assert_overlap(
            reads_what_it_writes(transfer),
            verdict(share(bytes_of(transfer, transfer.src), bytes_of(transfer, transfer.dst))));
    }
    Transfer from_linear = array_copy(random, 1);
    from_linear.src = from_linear.dst;
    from_linear.src.place.kind = PC_KIND_DEVICE;
    assert_overlap(reads_what_it_writes(from_linear), Overlap::none);
}

void boxes_in_a_vast_volume_overlap_as_boxes_do(void **) {
    Random random(3);
    for (int round = 0; round < 5000; ++round) {
        uint64_t extent[3];
        int64_t stride[4] = {1};
        uint64_t dst = base;
        uint64_t src = base;
        bool overlaps = true;
        for (int axis = 0; axis < 3; ++axis) {
            const uint64_t whole = 2 + random.below(uint64_t{1} << 20);
            extent[axis] = 1 + random.below(whole / 2);
            const uint64_t a = random.below(whole - extent[axis] + 1);
            const uint64_t edge = std::min(a + extent[axis], whole - extent[axis]);
            const uint64_t b = edge - random.below(std::min<uint64_t>(edge + 1, 3));
            overlaps &= std::max(a, b) - std::min(a, b) < extent[axis];
            dst += a * static_cast<uint64_t>(stride[axis]);
            src += b * static_cast<uint64_t>(stride[axis]);
            stride[axis + 1] = stride[axis] * static_cast<int64_t>(whole);
        }
        const Transfer transfer =
            copy(dst, src, extent[0],
                 {{extent[1], stride[1], stride[1]}, {extent[2], stride[2], stride[2]}});
        assert_overlap(reads_what_it_writes(transfer), verdict(overlaps));
    }
}

// `src` lies just clear of the destination, and one byte lower it does not.
void assert_just_clear(uint64_t src, uint64_t row_bytes, const std::vector<Axis> &axes) {
    assert_overlap(writes_twice(copy(base, src, row_bytes, axes)), Overlap::none);
    assert_overlap(reads_what_it_writes(copy(base, src, row_bytes, axes)), Overlap::none);
    assert_overlap(reads_what_it_writes(copy(base, src - 1, row_bytes, axes)), Overlap::found);
}

void everyday_layouts_are_decided_at_any_size(void **) {
    assert_just_clear(base + 512, 512, {{huge, 1024, 1024}});                      // halves
    assert_just_clear(base + 512 + (huge - 1) * 1024, 512, {{huge, 1024, -1024}}); // a flip
    assert_just_clear(base + 4, 4, {{huge, 8, 8}});                                // even, odd
    assert_just_clear(base + 1, 1, {{4096, 3, 3}, {huge, 12800, 12800}});          // channels
    assert_just_clear(base + 100, 100, {{huge, 512, 768}});                        // two pitches
    assert_just_clear(base + 4096, 4, {{1024, 4, 0}, {huge, 8192, 0}});            // a fill
    assert_just_clear(base + (4 << 20), 4, {{1 << 20, 4, 8 << 20}, {1 << 20, 8 << 20, 4}});
    assert_just_clear(base + 64, 64, {{1 << 20, 384, 640}, {1 << 30, 384LL << 21, 640LL << 22}});
}

void coprime_pitches_meet_where_arithmetic_says(void **) {
    // i * pitch = 1 + j * (pitch + 1) first holds at i = pitch.
    constexpr int64_t pitch = int64_t{1} << 30;
    assert_overlap(reads_what_it_writes(copy(base, base + 1, 1, {{pitch, pitch, pitch + 1}})),
                   Overlap::none);
    assert_overlap(reads_what_it_writes(copy(base, base + 1, 1, {{pitch + 1, pitch, pitch + 1}})),
                   Overlap::found);
    assert_overlap(writes_twice(copy(base, 0, 1, {{pitch + 1, pitch, 0}, {pitch, pitch + 1, 0}})),
                   Overlap::none);
    assert_overlap(
        writes_twice(copy(base, 0, 1, {{pitch + 2, pitch, 0}, {pitch + 1, pitch + 1, 0}})),
        Overlap::found);
}

void volumes_with_unrelated_pitches_are_decided(void **) {
    Random random(4);
    for (int round = 0; round < 2000; ++round) {
        const auto size = [&] { return random.between(2, int64_t{2} << random.below(13)); };
        const int64_t width = size();
        const int64_t height = size();
        const int64_t dst_pitch = width + size();
        const int64_t src_pitch = width + size();
        const Transfer transfer =
            copy(base, base + random.below(1 << 20), static_cast<uint64_t>(width),
                 {{static_cast<uint64_t>(height), dst_pitch, src_pitch},
                  {static_cast<uint64_t>(size()), dst_pitch * (height + size()),
                   src_pitch * (height + size())}});
        assert_true(reads_what_it_writes(transfer) != Overlap::undecided);
    }
}

void a_knapsack_spends_the_budget(void **) {
    Random random(5);
    std::vector<Axis> axes(PC_MAX_RANK);
    for (Axis &axis : axes)
        axis = {12, random.between(1LL << 55, 1LL << 56), random.between(1LL << 55, 1LL << 56)};
    assert_overlap(reads_what_it_writes(copy(base, base + 12345, 1, axes)), Overlap::undecided);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(random_copies_agree_with_brute_force),
        cmocka_unit_test(arrays_are_compared_by_handle_and_box),
        cmocka_unit_test(boxes_in_a_vast_volume_overlap_as_boxes_do),
        cmocka_unit_test(everyday_layouts_are_decided_at_any_size),
        cmocka_unit_test(coprime_pitches_meet_where_arithmetic_says),
        cmocka_unit_test(volumes_with_unrelated_pitches_are_decided),
        cmocka_unit_test(a_knapsack_spends_the_budget),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
