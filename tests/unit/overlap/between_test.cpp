// Overlap between copies. The budget is linear in the copies, so a large plan that is decided at
// all was decided in near-linear time.
#include "copies.hpp"

#include <functional>
#include <unordered_set>

using namespace pitchcopy;
using namespace pitchcopy::test;

namespace {

using Plan = std::vector<Transfer>;

bool clashes(const Transfer &a, const Transfer &b) {
    return share(bytes_of(a, a.dst), bytes_of(b, b.dst)) ||
           share(bytes_of(a, a.dst), bytes_of(b, b.src)) ||
           share(bytes_of(a, a.src), bytes_of(b, b.dst));
}

// Packs in as many random copies as will fit, so that near misses abound. Then tries some of those
// that did not fit, each at a random place in the plan.
void check_against_brute_force(Random &random, uint64_t tries,
                               const std::function<Transfer()> &make) {
    Plan plan;
    Plan misfits;
    std::unordered_set<uint64_t> written;
    std::unordered_set<uint64_t> touched;
    for (; tries > 0; --tries) {
        const Transfer transfer = make();
        const std::vector<uint64_t> dst = bytes_of(transfer, transfer.dst);
        const std::vector<uint64_t> src = bytes_of(transfer, transfer.src);
        if (repeats(dst) || share(dst, src))
            continue;
        if (std::any_of(dst.begin(), dst.end(),
                        [&](uint64_t at) { return touched.contains(at); }) ||
            std::any_of(src.begin(), src.end(),
                        [&](uint64_t at) { return written.contains(at); })) {
            misfits.push_back(transfer);
            continue;
        }
        plan.push_back(transfer);
        written.insert(dst.begin(), dst.end());
        touched.insert(dst.begin(), dst.end());
        touched.insert(src.begin(), src.end());
    }
    assert_overlap(clash_in(plan).overlap, Overlap::none);

    misfits.resize(std::min<size_t>(misfits.size(), 6));
    for (const Transfer &misfit : misfits) {
        Plan spoilt = plan;
        spoilt.insert(spoilt.begin() + random.between(0, std::ssize(plan)), misfit);
        const Clash clash = clash_in(spoilt);
        assert_overlap(clash.overlap, Overlap::found);
        assert_true(clash.other_index < clash.index && clash.index < spoilt.size());
        assert_true(clashes(spoilt[clash.index], spoilt[clash.other_index]));
    }
}

void random_plans_agree_with_brute_force(void **) {
    Random random(1);
    for (int round = 0; round < 300; ++round) {
        const uint64_t tries = 2 + random.below(uint64_t{4} << random.below(8));
        const uint64_t room = tries * (uint64_t{8} << random.below(6));
        const uint64_t sources = random.below(4) == 0 ? elsewhere : base;
        const uint64_t grain = 1 + random.below(3);
        std::vector<int64_t> strides(1 + random.below(6));
        for (int64_t &stride : strides)
            stride = random.between(
                         1, std::max<int64_t>(2, static_cast<int64_t>(room >> random.below(8)))) *
                     static_cast<int64_t>(grain);
        const auto stride = [&] { return strides[random.below(strides.size())]; };
        check_against_brute_force(random, tries, [&] {
            std::vector<Axis> axes(random.below(4));
            for (Axis &axis : axes)
                axis = {1 + random.below(3), stride(), stride() * random.between(-1, 1)};
            return copy(base + random.below(room) * grain, sources + random.below(room) * grain,
                        1 + random.below(3), axes);
        });
    }
}

void random_columns_agree_with_brute_force(void **) {
    Random random(2);
    for (int round = 0; round < 100; ++round) {
        const int64_t pitch = random.between(8, 400);
        check_against_brute_force(random, 2 + random.below(150), [&] {
            const auto place = [&] {
                return base + random.below(static_cast<uint64_t>(pitch) * 2);
            };
            return copy(place(), place(), 1 + random.below(2), {{4, pitch, pitch}});
        });
    }
}

void random_array_plans_agree_with_brute_force(void **) {
    Random random(3);
    for (int round = 0; round < 40; ++round) {
        const uint64_t side_length = 3 + random.below(20);
        check_against_brute_force(random, 2 + random.below(300), [&] {
            return random.below(8) == 0 ? copy(base + random.below(99), base + 99, 2, {})
                                        : array_copy(random, side_length);
        });
    }
}

void assert_clash(const Clash &clash, uint64_t index, uint64_t other_index) {
    assert_overlap(clash.overlap, Overlap::found);
    assert_int_equal(clash.index, index);
    assert_int_equal(clash.other_index, other_index);
}

// Accepted in order and shuffled, and refused with one copy repeated.
void check_large_plan(Plan plan) {
    assert_overlap(clash_in(plan).overlap, Overlap::none);
    Random(plan.size()).shuffle(plan);
    assert_overlap(clash_in(plan).overlap, Overlap::none);
    const uint64_t repeated = plan.size() / 3;
    plan.push_back(plan[repeated]);
    assert_clash(clash_in(plan), plan.size() - 1, repeated);
}

void columns_added_singly(void **) {
    constexpr int64_t columns = 32768;
    Plan plan;
    for (uint64_t column = 0; column < columns; ++column)
        plan.push_back(copy(base + column * 4, elsewhere, 4, {{1ULL << 40, columns * 4, 4}}));
    check_large_plan(plan);
}

void indexed_pages_of_two_blocks(void **) {
    constexpr uint64_t pages = 8192;
    std::vector<uint64_t> offsets(2 * pages);
    for (uint64_t page = 0; page < offsets.size(); ++page)
        offsets[page] = (page - pages) << 15; // half of them are negative
    Random(4).shuffle(offsets);
    Transfer indexed = copy(base, base, 1 << 15, {{2, 1 << 29, 1 << 29}});
    indexed.count = pages;
    indexed.dst.offsets = offsets.data();
    indexed.src.offsets = offsets.data() + pages;
    const Plan plan{copy(elsewhere, elsewhere + 8, 8, {}), indexed};
    assert_overlap(clash_in(plan).overlap, Overlap::none);

    offsets[pages + 70] = offsets[pages + 71];
    assert_overlap(clash_in(plan).overlap, Overlap::none);
    offsets[pages + 9] = offsets[500] + (1 << 29);
    assert_clash(clash_in(plan), 501, 10);
}

// One box of random size somewhere in each cell of a grid. Each is written, and read by another
// copy from the cell's other half.
Plan scattered_boxes(uint64_t across, uint64_t deep) {
    Random random(5);
    const auto pitch = static_cast<int64_t>(across * 32);
    const auto slice = pitch * static_cast<int64_t>(across * 16 + 16);
    Plan plan;
    for (uint64_t cell = 0; cell < across * across * deep; ++cell) {
        const uint64_t x = cell % across;
        const uint64_t y = cell / across % across * 16 + x * 7 % 16 + random.below(8);
        const uint64_t z = deep == 1 ? 0 : cell / across / across * 16 + x % 16 + random.below(8);
        const uint64_t dst = base + 5 + x * 32 + random.below(8) + y * pitch + z * slice;
        plan.push_back(copy(dst, dst + 16, 1 + random.below(8),
                            {{1 + random.below(8), pitch, pitch},
                             {deep == 1 ? 1 : 1 + random.below(8), slice, slice}}));
    }
    return plan;
}

void scattered_tiles_and_boxes(void **) {
    check_large_plan(scattered_boxes(128, 1));
    check_large_plan(scattered_boxes(24, 24));
}

void halos_exchanged_within_a_grid(void **) {
    for (const int64_t side : {258, 1026}) {
        Plan plan;
        for (int piece = 0; piece < 27; ++piece) {
            uint64_t dst = base;
            uint64_t src = base;
            std::vector<Axis> axes;
            for (int64_t stride = 8, rest = piece; axes.size() < 3; stride *= side, rest /= 3) {
                const int64_t to[] = {0, 1, side - 1};
                const int64_t from[] = {side - 2, 1, 1};
                dst += to[rest % 3] * stride;
                src += from[rest % 3] * stride;
                axes.push_back(
                    {static_cast<uint64_t>(rest % 3 == 1 ? side - 2 : 1), stride, stride});
            }
            if (dst != src)
                plan.push_back(copy(dst, src, 8, axes));
        }
        assert_int_equal(plan.size(), 26);
        check_large_plan(plan);
    }
}

void sources_that_all_overlap(void **) {
    // Each copy reduces most of the image's middle to a column at its left or right.
    constexpr int64_t pitch = 1 << 16;
    Random random(6);
    Plan plan;
    for (uint64_t column = 0; column < 16384; ++column)
        plan.push_back(copy(base + column + (column % 2 == 0 ? 0 : 49152),
                            base + 16384 + random.below(999) + random.below(999) * pitch, 1,
                            {{30000, pitch, 1}, {30000, pitch * 30000, pitch}}));
    check_large_plan(plan);
}

void many_pitches_joined_by_one_sparse_copy(void **) {
    constexpr uint64_t matrices = 40;
    constexpr int64_t spacing = 1 << 24;
    Plan plan{copy(base - 1, elsewhere, 1, {{matrices + 1, spacing, 1}})};
    for (uint64_t matrix = 0; matrix < matrices; ++matrix)
        for (uint64_t column = 0; column < 500; ++column)
            plan.push_back(copy(base + matrix * spacing + column, elsewhere, 1,
                                {{1000, static_cast<int64_t>(501 + 7 * matrix), 1}}));
    check_large_plan(plan);
}

void a_region_copied_onto_itself_counts_as_read(void **) {
    const Transfer onto_itself = copy(base, base, 64, {});
    const Transfer reader = copy(elsewhere, base, 64, {});
    const Transfer writer = copy(base + 63, elsewhere + 64, 64, {});
    const NumberedCopies copies[] = {
        {&onto_itself, 0, false}, {&onto_itself, 1, false}, {&reader, 2, true}};
    assert_overlap(find_clash(copies).overlap, Overlap::none);
    const NumberedCopies spoilt[] = {{&onto_itself, 3, false}, {&writer, 7, true}};
    assert_clash(find_clash(spoilt), 7, 3);
    assert_overlap(find_clash({}).overlap, Overlap::none);
}

void a_pitch_for_each_copy_spends_the_budget(void **) {
    Random random(7);
    Plan plan;
    for (uint64_t index = 0; index < 4000; ++index)
        plan.push_back(
            copy(base + index, elsewhere, 1, {{100, random.between(1LL << 50, 1LL << 51), 1}}));
    const Clash clash = clash_in(plan);
    assert_overlap(clash.overlap, Overlap::undecided);
    assert_true(clash.other_index < clash.index && clash.index < plan.size());
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(random_plans_agree_with_brute_force),
        cmocka_unit_test(random_columns_agree_with_brute_force),
        cmocka_unit_test(random_array_plans_agree_with_brute_force),
        cmocka_unit_test(columns_added_singly),
        cmocka_unit_test(indexed_pages_of_two_blocks),
        cmocka_unit_test(scattered_tiles_and_boxes),
        cmocka_unit_test(halos_exchanged_within_a_grid),
        cmocka_unit_test(sources_that_all_overlap),
        cmocka_unit_test(many_pitches_joined_by_one_sparse_copy),
        cmocka_unit_test(a_region_copied_onto_itself_counts_as_read),
        cmocka_unit_test(a_pitch_for_each_copy_spends_the_budget),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
