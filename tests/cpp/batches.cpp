// Lists, indexed copies, overlap and many axes through pitchcopy.hpp, on the mock or on a GPU.
#include "harness.hpp"

#include <typeinfo>

namespace {

using Ints = std::vector<int>;

template <std::size_t Rank>
Ints downloaded(const pc::View<int, Rank, pc::Memory::device> &source) {
    std::size_t count = 1;
    for (const std::size_t extent : source.extents())
        count *= extent;
    Ints values(count);
    pc::copy(pc::View<int, Rank>(values.data(), count * sizeof(int), source.extents()), source);
    return values;
}

TEST(a_list_of_crops_is_collated) {
    const Ints image = counting(4 * 5);
    pc::DeviceBuffer<int, 3> batch({2, 2, 3});
    const auto whole = pc::view(image, {4, 5});
    const std::vector crops{whole.subview({0, 0}, {2, 3}),
                            whole.subview({1, 3}, {3, 2}).transposed(0, 1)};
    pc::copy_many(std::array{batch.view().slice(0, 0), batch.view().slice(0, 1)}, crops);
    EXPECT((downloaded(batch.view()) == Ints{0, 1, 2, 5, 6, 7, 8, 13, 18, 9, 14, 19}));

    std::vector<Ints> dsts{Ints(2), Ints(), Ints(1)};
    pc::copy_many(dsts, std::vector<Ints>{{1, 2}, {}, {3}});
    EXPECT((dsts == std::vector<Ints>{{1, 2}, {}, {3}}));
    EXPECT_THROWS(PC_ERR_INVALID_VALUE, pc::copy_many(dsts, std::vector<Ints>(2)));
    const pc::Error unequal = error_of([&] {
        pc::copy_many(dsts, std::vector<Ints>{{7, 7}, {}, {}});
    });
    EXPECT(unequal.status() == PC_ERR_INVALID_VALUE && unequal.index() == 2 && dsts[0][0] == 1);
    EXPECT_TEXT(unequal.what(), "copy 2: axis 0");
}

TEST(rows_are_gathered_and_scattered) {
    const Ints table = counting(4 * 2);
    const auto rows = pc::view(table, {4, 2});
    Ints out(3 * 2, -1);
    const auto target = pc::view(out, {3, 2});
    pc::copy_indexed(target, rows.flipped(0), {}, std::array<int64_t, 3>{0, 0, 2});
    EXPECT((out == Ints{6, 7, 6, 7, 2, 3}));
    pc::copy_indexed(target, rows, Ints{-1, 0}, {}, {}, pc::Indexing().wrap_negative());
    EXPECT((out == Ints{2, 3, 6, 7, 0, 1}));
    pc::copy_indexed(target, rows, Ints{0, 2}, Ints{1, 3}, {},
                     pc::Indexing().from_one().skip_negative());
    pc::copy_indexed(target, rows, Ints{}, {});
    EXPECT((out == Ints{2, 3, 4, 5, 0, 1}));

    EXPECT(error_of([&] { pc::copy_indexed(target, rows, {}, Ints{0, 4}); }).index() == 1);
    EXPECT_THROWS(PC_ERR_INVALID_VALUE, pc::copy_indexed(target, rows, Ints{0}, Ints{0, 1}));
    EXPECT_THROWS(PC_ERR_INVALID_VALUE, pc::copy_indexed(target, rows, {}, {}));
    EXPECT_THROWS(PC_ERR_INVALID_VALUE, pc::copy_indexed(target, rows, {}, rows.slice(1, 0)));
    EXPECT((out == Ints{2, 3, 4, 5, 0, 1}));
}

TEST(layers_may_be_interleaved_and_each_keeps_its_own_bounds) {
    const Ints saved = counting(3 * 2 * 2); // block, layer, element
    const auto all = pc::view(saved, {3, 2, 2});
    const std::vector sources{all.slice(1, 1), all.slice(1, 0)};
    std::vector<pc::DeviceBuffer<int, 2>> caches;
    for (int layer = 0; layer < 2; ++layer)
        pc::fill(caches.emplace_back(pc::Extents<2>{2, 2}), -1);
    pc::Plan plan;
    plan.add_blocks(pc::layers(caches), pc::layers(sources), Ints{1}, Ints{2});
    plan.run();
    EXPECT((downloaded(caches[0].view()) == Ints{-1, -1, 10, 11}));
    EXPECT((downloaded(caches[1].view()) == Ints{-1, -1, 8, 9}));

    std::vector faulty = sources;
    faulty[0] = {all.base(), all.bytes() - 1, {3, 2}, sources[0].strides(), sources[0].offset()};
    const auto restore = [&] {
        pc::copy_indexed(pc::layers(caches), pc::layers(faulty), {}, Ints{0});
    };
    EXPECT_THROWS(PC_ERR_OUT_OF_BOUNDS, restore());
    faulty[1] = sources[1].flipped(1);
    EXPECT_TEXT(error_of(restore).what(), "layer 1: its extents or strides differ");
}

TEST(indices_a_count_and_a_counter_on_the_device) {
    pc::DeviceBuffer<int> table({5}), out({4}), indices({4});
    pc::DeviceBuffer<int, 0> count;
    pc::PinnedBuffer<uint64_t, 0> rejected;
    pc::copy(table, counting(5));
    pc::copy(indices, Ints{4, 5, 2, 1});
    pc::fill(out, -1);
    pc::fill(count, 3);
    *rejected.data() = 0;
    const pc::Stream stream;
    pc::copy_indexed(out, table, {}, indices, stream,
                     pc::Indexing().device_count(count.view()).rejected(rejected.view()));
    stream.synchronize();
    EXPECT((downloaded(out.view()) == Ints{4, -1, 2, -1}) && *rejected.data() == 1);
}

TEST(overlap_may_be_allowed) {
    Ints values = counting(4);
    const auto front = pc::view(values).subview({0}, {3}),
               back = pc::view(values).subview({1}, {3});
    EXPECT_THROWS(PC_ERR_OVERLAP, pc::copy(back, front));
    pc::copy(back, front, pc::Options().allow_overlap());
    EXPECT((values == Ints{0, 0, 1, 2}));
    pc::copy_indexed(values, values, Ints{2, 3}, Ints{3, 2}, pc::Options().allow_overlap());
    EXPECT((values == Ints{0, 0, 2, 1}));
    pc::copy_many(std::array{front}, std::array{back}, pc::Options().allow_overlap());
    EXPECT((values == Ints{0, 2, 1, 1}));
}

TEST(a_view_may_have_many_axes) {
    constexpr std::size_t rank = 10, count = std::size_t{1} << rank;
    const Ints src = counting(count);
    Ints dst(count), planned(count);
    pc::Extents<rank> twos{};
    twos.fill(2);
    pc::View<const int, rank> reversed(src.data(), count * sizeof(int), twos);
    for (std::size_t axis = 0; axis < rank / 2; ++axis)
        reversed = reversed.transposed(axis, rank - 1 - axis);
    pc::copy(pc::View<int, rank>(dst.data(), count * sizeof(int), twos), reversed);
    pc::Plan plan;
    plan.add(pc::View<int, rank>(planned.data(), count * sizeof(int), twos), reversed);
    plan.run();
    EXPECT(dst[1] == 512 && dst[0b1100000010] == 0b0100000011 && planned == dst);
}

TEST(a_deferred_upload_needs_a_stream) {
    const Ints src = counting(1000);
    pc::DeviceBuffer<int> device({1000});
    EXPECT_THROWS(PC_ERR_INVALID_VALUE, pc::copy(device, src, pc::Options().deferred()));
    const pc::Stream stream;
    pc::fill(device, 0, pc::Options(stream).deferred());
    pc::copy(device, src, pc::Options(stream).deferred());
    stream.synchronize();
    EXPECT(downloaded(device.view()) == src);
}

// Code built against an older header may share the process, and with it any inline function of the
// same linker name.
TEST(each_layout_of_the_options_has_a_linker_name_of_its_own) {
    EXPECT(sizeof(pc::Options) == 40);
    EXPECT(std::string(typeid(pc::Options).name()).find("v1_1") != std::string::npos);
}

} // namespace

int main() {
    driver_start();
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_list_of_crops_is_collated),
        cmocka_unit_test(rows_are_gathered_and_scattered),
        cmocka_unit_test(layers_may_be_interleaved_and_each_keeps_its_own_bounds),
        cmocka_unit_test(indices_a_count_and_a_counter_on_the_device),
        cmocka_unit_test(overlap_may_be_allowed),
        cmocka_unit_test(a_view_may_have_many_axes),
        cmocka_unit_test(a_deferred_upload_needs_a_stream),
        cmocka_unit_test(each_layout_of_the_options_has_a_linker_name_of_its_own),
    };
    return RUN_TESTS(tests);
}
