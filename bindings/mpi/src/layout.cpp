#include "layout.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <cinttypes>

namespace pitchcopy::mpi {
namespace {

// A plan takes no more copies than this.
constexpr uint64_t max_origins = uint64_t{1} << 24;

[[noreturn]] void refuse_overflow() {
    fail(PC_ERR_INVALID_VALUE, "the size or extent of count times type overflows 63 bits");
}

Offset operator+(Offset left, Offset right) {
    return {checked_sum(left.typed, right.typed), left.packed + right.packed};
}

// Both lie in a range that has passed `checked_range`.
Offset operator-(Offset left, Offset right) {
    return {left.typed - right.typed, left.packed - right.packed};
}

ByteRange checked_range(int64_t begin, int64_t end) {
    if (int64_t length = 0; __builtin_sub_overflow(end, begin, &length))
        refuse_overflow();
    return {begin, end};
}

// Whether `outer` steps to just where `inner` would have gone next.
bool continues(const Axis &inner, const Axis &outer) {
    const auto reaches = [&](int64_t Offset::*side) {
        return __int128_t{inner.stride.*side} * inner.extent == outer.stride.*side;
    };
    return reaches(&Offset::typed) && reaches(&Offset::packed);
}

void add_axis(Shape &shape, const Axis &axis) {
    if (axis.stride == Offset{shape.block_bytes, shape.block_bytes})
        shape.block_bytes *= axis.extent;
    else if (!shape.axes.empty() && continues(shape.axes.back(), axis))
        shape.axes.back().extent *= axis.extent;
    else
        shape.axes.push_back(axis);
}

// If the origins come in equal runs at one stride, makes the run an axis and keeps each run's
// first.
bool fold_origins(Group &group) {
    std::vector<Offset> &origins = group.origins;
    if (origins.size() < 2)
        return false;
    const Offset stride = origins[1] - origins[0];
    const auto in_step = [&](size_t index) {
        return origins[index] - origins[index - 1] == stride;
    };
    size_t run = 2;
    while (run < origins.size() && in_step(run))
        ++run;
    if (origins.size() % run != 0)
        return false;
    for (size_t index = run; index < origins.size(); ++index) {
        if (index % run != 0 && !in_step(index))
            return false;
    }
    for (size_t index = 0; index < origins.size() / run; ++index)
        origins[index] = origins[index * run];
    origins.resize(origins.size() / run);
    add_axis(group.shape, {static_cast<int64_t>(run), stride});
    return true;
}

bool is_one_block(const Layout &layout) {
    return layout.groups.size() == 1 && layout.groups[0].shape.block_bytes == layout.size;
}

} // namespace

bool is_one_copy(const Layout &layout) {
    return layout.groups.size() == 1 && layout.groups[0].origins.size() == 1;
}

Summary summary_of(const Layout &layout) {
    Summary summary{};
    summary.size = layout.size;
    summary.range = layout.range;
    if (!is_one_copy(layout) || layout.groups[0].shape.axes.size() > PC_MAX_RANK)
        return summary;
    const auto &[shape, origins] = layout.groups[0];
    summary.block_bytes = shape.block_bytes;
    summary.origin = origins[0];
    summary.rank = shape.axes.size();
    std::ranges::copy(shape.axes, summary.axes.begin());
    return summary;
}

int64_t checked_sum(int64_t left, int64_t right) {
    int64_t sum = 0;
    if (__builtin_add_overflow(left, right, &sum))
        refuse_overflow();
    return sum;
}

[[gnu::hot]] int64_t checked_product(int64_t left, int64_t right) {
    int64_t product = 0;
    if (__builtin_mul_overflow(left, right, &product))
        refuse_overflow();
    return product;
}

Layout contiguous_bytes(int64_t size) {
    if (size == 0)
        return {};
    return {.groups = {Group{{size, {}}, {Offset{}}}}, .size = size, .range = {0, size}};
}

void repeat(Layout &layout, int64_t count, int64_t stride) {
    if (count == 0)
        layout = {};
    if (count == 1 || layout.size == 0)
        return;
    const Axis axis{count, {stride, layout.size}};
    const auto [begin, end] = layout.range;
    const int64_t last = checked_product(count - 1, stride);
    layout.size = checked_product(layout.size, count);
    layout.range = last < 0 ? checked_range(checked_sum(begin, last), end)
                            : checked_range(begin, checked_sum(end, last));
    layout.known_disjoint = layout.known_disjoint && std::abs(stride) >= end - begin;
    for (Group &group : layout.groups)
        add_axis(group.shape, axis);
}

void displace(Layout &layout, int64_t displacement) {
    layout.range = {checked_sum(layout.range.begin, displacement),
                    checked_sum(layout.range.end, displacement)};
    for (Group &group : layout.groups) {
        for (Offset &origin : group.origins)
            origin.typed += displacement;
    }
}

void ListBuilder::append(const Layout &entry, int64_t displacement) {
    if (entry.size == 0)
        return;
    const ByteRange range{checked_sum(entry.range.begin, displacement),
                          checked_sum(entry.range.end, displacement)};
    const int64_t packed = size_;
    size_ = checked_sum(size_, entry.size);
    entry_ranges_.push_back(range);
    entries_disjoint_ = entries_disjoint_ && entry.known_disjoint;

    const bool joins = joining_ == Joining::allowed && is_one_block(entry);
    if (!joins || range.begin != open_origin_.typed + open_bytes_)
        place_open_block();
    if (joins) {
        if (open_bytes_ == 0)
            open_origin_ = {range.begin, packed};
        open_bytes_ += entry.size;
        return;
    }
    for (const Group &group : entry.groups)
        place(group.shape, group.origins, {displacement, packed});
}

void ListBuilder::place_open_block() {
    if (open_bytes_ != 0)
        place({open_bytes_, {}}, {open_origin_}, {});
    open_bytes_ = 0;
}

void ListBuilder::place(const Shape &shape, const std::vector<Offset> &origins, Offset shift) {
    origin_count_ += origins.size();
    if (origin_count_ > max_origins)
        fail(PC_ERR_NOT_SUPPORTED,
             "type lists more than the limit of %" PRIu64 " (2^24) separate blocks; vectors and "
             "subarrays count as one",
             max_origins);
    std::vector<Offset> &placed = origins_by_shape_[shape];
    for (const Offset origin : origins)
        placed.push_back(origin + shift);
}

Layout ListBuilder::finish() {
    place_open_block();
    if (size_ == 0)
        return {};
    std::ranges::sort(entry_ranges_, {}, &ByteRange::begin);
    const auto meet = [](ByteRange lower, ByteRange higher) { return lower.end > higher.begin; };

    Layout list;
    list.size = size_;
    list.range = checked_range(entry_ranges_.front().begin,
                               std::ranges::max(entry_ranges_, {}, &ByteRange::end).end);
    list.known_disjoint =
        entries_disjoint_ && std::ranges::adjacent_find(entry_ranges_, meet) == entry_ranges_.end();
    for (auto &[shape, origins] : origins_by_shape_) {
        Group &group = list.groups.emplace_back(Group{shape, std::move(origins)});
        while (joining_ == Joining::allowed && fold_origins(group)) {
        }
        group.origins.shrink_to_fit();
    }
    return list;
}

} // namespace pitchcopy::mpi
