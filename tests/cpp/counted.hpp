// An element that knows how many copies separate it from its original.
#pragma once

#include "harness.hpp"

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

struct Tally {
    int value, copies;
};

struct Counted {
    ANYWHERE Counted(const Counted &other) : tally{other.tally.value, other.tally.copies + 1} {}
    Tally tally;
};

template <std::size_t Rank, pc::Memory Where>
pc::View<Counted, Rank, Where> as_counted(const pc::View<Tally, Rank, Where> &view) {
    return {reinterpret_cast<Counted *>(view.base()), view.bytes(), view.extents(), view.strides(),
            view.offset()};
}

// Constructs a box inside a larger buffer, and compares every element with a plain copy's result.
template <pc::Memory Where, std::size_t Rank>
void expect_one_copy_each(const pc::Extents<Rank> &extents, const pc::Options &options) {
    pc::Extents<Rank> outer{}, origin{};
    std::size_t count = 1;
    for (std::size_t axis = 0; axis != Rank; ++axis) {
        origin[axis] = 1;
        count *= outer[axis] = extents[axis] + 2;
    }
    std::vector<Tally> originals(count), copied(count), expected(count, {-1, 0}), actual(count);
    for (std::size_t i = 0; i < count; ++i) {
        originals[i] = {static_cast<int>(i), 0};
        copied[i] = {static_cast<int>(i), 1};
    }
    const auto whole = [&](std::vector<Tally> &values) {
        return pc::View<Tally, Rank>(values.data(), count * sizeof(Tally), outer);
    };
    pc::Buffer<Tally, Rank, Where> dst(outer), src(outer, pc::Rows::dense);
    pc::copy(dst, whole(expected));
    pc::copy(src, whole(originals));

    pc::copy_construct(as_counted(dst.view()).subview(origin, extents),
                       as_counted(src.view()).subview({}, extents), options);
    pc::copy(whole(actual), dst, options);
    pc::copy(whole(expected).subview(origin, extents), whole(copied).subview({}, extents));
    EXPECT_BYTES(actual.data(), expected.data(), count * sizeof(Tally));
}

template <pc::Memory Where>
void expect_one_copy_each_in_every_rank(const pc::Options &options) {
    expect_one_copy_each<Where, 0>({}, options);
    expect_one_copy_each<Where, 1>({1000}, options);
    expect_one_copy_each<Where, 2>({37, 21}, options);
    expect_one_copy_each<Where, 3>({5, 11, 13}, options);
    expect_one_copy_each<Where, 2>({0, 3}, options);
}
