// pitchcopy.hpp, on the mock or on a GPU.
#include "counted.hpp"

namespace {

using Ints = std::vector<int>;

TEST(a_box_crosses_the_device_and_leaves_the_rest_alone) {
    const Ints src = counting(4 * 5 * 6);
    Ints back(src.size());
    pc::DeviceBuffer<int, 3> volume({4, 5, 6});
    EXPECT(volume.strides()[1] > 6 * 4 && volume.strides()[0] == 5 * volume.strides()[1]);
    pc::fill(volume, -1);
    pc::copy(volume.view().subview({1, 2, 3}, {2, 3, 2}),
             pc::view(src, {4, 5, 6}).subview({0, 1, 4}, {2, 3, 2}));
    pc::copy(pc::view(back, {4, 5, 6}), volume);
    for (int i = 0; i < 4 * 5 * 6; ++i) {
        const int z = i / 30 - 1, y = i / 6 % 5 - 2, x = i % 6 - 3;
        const bool inside = z >= 0 && z < 2 && y >= 0 && x >= 0 && x < 2;
        EXPECT(back[i] == (inside ? z * 30 + (y + 1) * 6 + x + 4 : -1));
    }
}

TEST(flips_transposes_slices_and_pitches) {
    const Ints src = counting(6);
    const auto matrix = pc::view(src, {2, 3});
    Ints dst(6), column(2), padded(7);
    pc::copy(pc::view(dst, {3, 2}), matrix.flipped(1).transposed(0, 1));
    EXPECT((dst == Ints{2, 5, 1, 4, 0, 3}));
    pc::copy(column, matrix.slice(1, 2));
    EXPECT((column == Ints{2, 5}));
    pc::copy(pc::view(padded, {2, 3}, 4 * sizeof(int)), matrix);
    EXPECT((padded == Ints{0, 1, 2, 0, 3, 4, 5}));
    int one = 0;
    pc::copy(pc::scalar(one), matrix.slice(0, 1).slice(0, 1));
    EXPECT(one == 4);
}

struct ColumnMajorSpan {
    using reference = int &;
    static constexpr std::size_t rank() { return 2; }
    int *data_handle() const { return first; }
    int extent(std::size_t axis) const { return axis == 0 ? 2 : 3; }
    int stride(std::size_t axis) const { return axis == 0 ? 1 : 2; }
    int *first;
};

TEST(anything_shaped_like_mdspan) {
    Ints src = counting(6), dst(6);
    pc::copy(pc::view(dst, {2, 3}), ColumnMajorSpan{src.data()});
    EXPECT((dst == Ints{0, 2, 4, 1, 3, 5}));
    const pc::View<int, 1> backwards(&src.back(), PC_SIZE_UNKNOWN, {6}, {-4});
    pc::copy(dst, backwards.flipped(0));
    EXPECT(dst == src);
}

TEST(a_stream_queues_and_waits_as_it_ends) {
    pc::DeviceBuffer<int, 0> value;
    pc::DeviceBuffer<int> device({100});
    pc::PinnedBuffer<int> pinned({100});
    pc::fill(value, 7);
    pc::fill(pinned, 0);
    {
        pc::Stream first;
        const pc::Stream stream = std::move(first);
        pc::fill(device, value.view(), stream);
        pc::copy(pinned, device, pc::Options(stream).max_blocks(1));
        EXPECT(!on_mock() || pinned.data()[99] == 0);
    }
    EXPECT(Ints(pinned.data(), pinned.data() + 100) == Ints(100, 7));
}

TEST(bad_views_are_refused_and_empty_ones_do_nothing) {
    const Ints src = counting(12);
    Ints dst(12), none, few(11);
    const auto matrix = pc::view(src, {3, 4});
    EXPECT_THROWS(PC_ERR_OUT_OF_BOUNDS, pc::copy(pc::view(few, {3, 4}), matrix));
    EXPECT(error_of([&] { pc::copy(pc::view(none, {3, 4}), matrix); }).status() != PC_OK);
    EXPECT_THROWS(PC_ERR_INVALID_VALUE, pc::copy(pc::view(dst, {4, 3}), matrix));
    EXPECT_THROWS(PC_ERR_INVALID_VALUE, pc::view(dst, {3, 4}, 4));
    EXPECT_THROWS(PC_ERR_INVALID_VALUE, pc::view(dst, {SIZE_MAX / 2, 4}));
    EXPECT_THROWS(PC_ERR_INVALID_VALUE, matrix.flipped(2));
    EXPECT_THROWS(PC_ERR_OUT_OF_BOUNDS, matrix.subview({1, 0}, {3, 4}));
    EXPECT_THROWS(PC_ERR_OUT_OF_BOUNDS, matrix.subview({SIZE_MAX, 0}, {2, 4}));
    EXPECT_THROWS(PC_ERR_OUT_OF_BOUNDS, matrix.slice(1, 4));
    EXPECT_THROWS(PC_ERR_OUT_OF_BOUNDS, pc::fill(pc::View<int, 1>(&dst[1], 8, {2}, {4}, -4), 1));
    EXPECT_THROWS(PC_ERR_OVERLAP, pc::copy(dst, pc::view(dst).flipped(0)));
    EXPECT_THROWS(PC_ERR_INVALID_VALUE, pc::copy(pc::view<pc::Memory::device>(dst), src));
    pc::copy(pc::DeviceBuffer<int, 2>({0, 4}), matrix.subview({3, 0}, {0, 4}));
    pc::copy(none, none);
    EXPECT(dst == Ints(12) && few == Ints(11));
}

TEST(plans) {
    const Ints src = counting(8);
    Ints back(6);
    pc::DeviceBuffer<int, 2> pages({3, 2});
    const auto source = pc::view(src, {4, 2});
    pc::Plan plan;
    plan.add_indexed(pages, source.flipped(0), {2, 0}, {3, 1});
    plan.add(pages.view().slice(0, 1), source.slice(0, 3));
    EXPECT_THROWS(PC_ERR_OUT_OF_BOUNDS, plan.add_indexed(pages, source, {3}, {0}));
    EXPECT_THROWS(PC_ERR_INVALID_VALUE, plan.add_indexed(pages, source, {0}, {0, 1}));
    EXPECT(!plan.explain().empty());
    plan.run();
    pc::copy(pc::view(back, {3, 2}), pages);
    EXPECT((back == Ints{4, 5, 6, 7, 0, 1}));

    plan.add_indexed(pages, source, {0}, {0});
    const pc::Error overlap = error_of([&] { plan.run(); });
    EXPECT(overlap.status() == PC_ERR_OVERLAP && overlap.index() == 3 &&
           overlap.other_index() == 1);
    plan.clear();
    plan.run();
}

TEST(moved_buffers_are_freed_once) {
    skip_unless(on_mock(), "this counts the mock's allocations");
    const auto live = [] { return MOCK(pc_mock_live_count)(PC_MOCK_DEVICE_MEMORY); };
    const uint64_t before = live();
    {
        pc::DeviceBuffer<int> one({8}), other({16});
        other = std::move(one);
        EXPECT(live() == before + 1 && other.extents()[0] == 8);
    }
    EXPECT(live() == before);
}

TEST(a_loop_copy_constructs_each_host_element_once) {
    expect_one_copy_each_in_every_rank<pc::Memory::host>(pc::Stream());
}

TEST(the_loop_waits_for_the_stream) {
    pc::DeviceBuffer<Tally, 0> device;
    pc::PinnedBuffer<Tally, 0> src, dst;
    const pc::Stream stream;
    pc::fill(device, {42, 0});
    pc::copy(src, device, stream);
    pc::copy_construct(as_counted(dst.view()), as_counted(src.view()), stream);
    EXPECT(dst.data()->value == 42 && dst.data()->copies == 1);

    const pc::View<Counted, 0> undeclared = as_counted(device.view());
    EXPECT_THROWS(PC_ERR_INVALID_VALUE, pc::copy_construct(undeclared, as_counted(src.view())));
    EXPECT_THROWS(PC_ERR_OVERLAP,
                  pc::copy_construct(as_counted(src.view()), as_counted(src.view())));
}

struct Unassignable {
    Unassignable(int number) : value(number) {}
    Unassignable(const Unassignable &) = default;
    Unassignable &operator=(const Unassignable &other);
    int value;
};

TEST(a_trivial_constructor_goes_through_the_library) {
    const Unassignable src[] = {1, 2};
    Unassignable back[] = {0, 0};
    pc::DeviceBuffer<Unassignable> device({2});
    pc::copy_construct(device, src);
    pc::copy_construct(back, device.view().flipped(0));
    EXPECT(back[0].value == 2 && back[1].value == 1);
}

struct Fragile {
    Fragile() = default;
    Fragile(const Fragile &other) {
        if (other.breaks)
            throw pc::Error(PC_ERR_INTERNAL, "broken");
        ++live;
    }
    ~Fragile() { --live; }
    static inline int live = 0;
    bool breaks = false;
};

TEST(a_constructor_that_throws_undoes_the_others) {
    Fragile src[5];
    src[3].breaks = true;
    pc::PinnedBuffer<Fragile> dst({5});
    EXPECT_THROWS(PC_ERR_INTERNAL, pc::copy_construct(dst, src));
    EXPECT(Fragile::live == 0);
}

} // namespace

int main() {
    driver_start();
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_box_crosses_the_device_and_leaves_the_rest_alone),
        cmocka_unit_test(flips_transposes_slices_and_pitches),
        cmocka_unit_test(anything_shaped_like_mdspan),
        cmocka_unit_test(a_stream_queues_and_waits_as_it_ends),
        cmocka_unit_test(bad_views_are_refused_and_empty_ones_do_nothing),
        cmocka_unit_test(plans),
        cmocka_unit_test(moved_buffers_are_freed_once),
        cmocka_unit_test(a_loop_copy_constructs_each_host_element_once),
        cmocka_unit_test(the_loop_waits_for_the_stream),
        cmocka_unit_test(a_trivial_constructor_goes_through_the_library),
        cmocka_unit_test(a_constructor_that_throws_undoes_the_others),
    };
    return RUN_TESTS(tests);
}
