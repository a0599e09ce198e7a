#include "model.hpp"

namespace fuzz {
namespace {

constexpr Wide most = INT64_MAX;
constexpr uint32_t copy_flags = PC_ALLOW_EMPTY | PC_ALLOW_BROADCAST | PC_ALLOW_OVERLAP;

Wide magnitude(Wide value) {
    return value < 0 ? -value : value;
}

template <class Fields>
Fields read_struct(const Struct &raw, uint32_t known_flags, Verdict &verdict) {
    const auto fields = raw.fields<Fields>();
    verdict.must_fail(raw.bytes.size() < sizeof fields, PC_ERR_INVALID_VALUE);
    verdict.may_fail(raw.bytes.size() % 8 != 0, PC_ERR_INVALID_VALUE);
    verdict.must_fail((fields.flags & ~known_flags) != 0, PC_ERR_NOT_SUPPORTED);
    for (size_t at = sizeof fields; at < raw.bytes.size(); ++at)
        verdict.must_fail(raw.bytes[at] != 0, PC_ERR_NOT_SUPPORTED);
    return fields;
}

// What the three forms have in common. The extents are already in `copy`.
template <class Fields>
void read_common(Copy &copy, const Fields &fields, pc_memory last_memory) {
    copy.allow_overlap = (fields.flags & PC_ALLOW_OVERLAP) != 0;
    copy.dst.size = fields.dst_size;
    copy.src.size = fields.src_size;
    copy.dst.memory = fields.dst_memory;
    copy.src.memory = fields.src_memory;
    Verdict &verdict = copy.verdict;
    verdict.must_fail(fields.element_size == 0, PC_ERR_INVALID_VALUE);
    verdict.may_fail(fields.element_size > most, PC_ERR_INVALID_VALUE);
    verdict.must_fail(std::max(fields.dst_memory, fields.src_memory) > last_memory,
                      PC_ERR_INVALID_VALUE);
    const Wide bytes = times(copy.cell_bytes, cell_count(copy));
    copy.empty = bytes == 0;
    verdict.must_fail(copy.empty && (fields.flags & PC_ALLOW_EMPTY) == 0, PC_ERR_INVALID_VALUE);
    verdict.must_fail(bytes > most, PC_ERR_INVALID_VALUE);
}

void read_pitched_side(Copy &copy, View &view, Wide pitch, Wide slice_height, bool has_slices) {
    const auto [x, y, z] = view.origin;
    if (view.memory == PC_MEMORY_ARRAY) {
        copy.verdict.may_fail(
            std::max({x + copy.cell_bytes, y + copy.extent[0], z + copy.extent[1]}) > most,
            PC_ERR_INVALID_VALUE);
        return;
    }
    copy.verdict.must_fail(x + copy.cell_bytes > pitch || pitch > most, PC_ERR_INVALID_VALUE);
    if (has_slices) {
        view.slice_stride = times(pitch, slice_height);
        copy.verdict.must_fail(y + copy.extent[0] > slice_height, PC_ERR_INVALID_VALUE);
        copy.verdict.may_fail(view.slice_stride > most, PC_ERR_INVALID_VALUE);
    }
    view.stride = {pitch, view.slice_stride};
    view.offset = x + times(y, pitch) + times(z, view.slice_stride);
}

template <class Fields>
void read_pitched(Copy &copy, const Struct &raw) {
    constexpr bool has_slices = std::is_same_v<Fields, pc_memcpy3d_params>;
    const auto fields = read_struct<Fields>(raw, copy_flags, copy.verdict);
    copy.cell_bytes = times(fields.width, fields.element_size);
    copy.rank = 2;
    copy.extent = {fields.height, 1};
    copy.dst.origin = {times(fields.dst_x, fields.element_size), fields.dst_y, 0};
    copy.src.origin = {times(fields.src_x, fields.element_size), fields.src_y, 0};
    Wide dst_height = 0;
    Wide src_height = 0;
    if constexpr (has_slices) {
        copy.extent[1] = fields.depth;
        copy.dst.origin[2] = fields.dst_z;
        copy.src.origin[2] = fields.src_z;
        dst_height = fields.dst_height;
        src_height = fields.src_height;
    }
    read_common(copy, fields, PC_MEMORY_ARRAY);
    if (copy.empty)
        return;
    read_pitched_side(copy, copy.dst, fields.dst_pitch, dst_height, has_slices);
    read_pitched_side(copy, copy.src, fields.src_pitch, src_height, has_slices);
}

void read_strided(Copy &copy, const Struct &raw) {
    Verdict &verdict = copy.verdict;
    const auto fields = read_struct<pc_memcpynd_params>(raw, copy_flags, verdict);
    verdict.must_fail(fields.rank > PC_MAX_RANK, PC_ERR_NOT_SUPPORTED);
    copy.cell_bytes = fields.element_size;
    copy.rank = std::min<size_t>(fields.rank, PC_MAX_RANK);
    copy.dst.offset = fields.dst_offset;
    copy.src.offset = fields.src_offset;
    std::copy_n(fields.extent, PC_MAX_RANK, copy.extent.begin());
    std::copy_n(fields.dst_stride, PC_MAX_RANK, copy.dst.stride.begin());
    std::copy_n(fields.src_stride, PC_MAX_RANK, copy.src.stride.begin());
    read_common(copy, fields, PC_MEMORY_DEVICE);
    for (size_t axis = 0; axis < PC_MAX_RANK; ++axis) {
        const bool used =
            copy.extent[axis] != 0 || copy.dst.stride[axis] != 0 || copy.src.stride[axis] != 0;
        verdict.must_fail(axis >= copy.rank && used, PC_ERR_INVALID_VALUE);
        verdict.must_fail(!copy.empty && copy.extent[axis] > 1 && copy.src.stride[axis] == 0 &&
                              (fields.flags & PC_ALLOW_BROADCAST) == 0,
                          PC_ERR_INVALID_VALUE);
    }
}

void check_overflow(Copy &copy, const View &view) {
    const Range range = range_of(copy, view);
    copy.verdict.must_fail(range.end > most || range.begin < -most - 1, PC_ERR_INVALID_VALUE);
    copy.verdict.may_fail(range.end - range.begin > most, PC_ERR_INVALID_VALUE);
}

void check_size(Copy &copy, const View &view) {
    const Range range = range_of(copy, view);
    copy.verdict.must_fail(view.size != PC_SIZE_UNKNOWN &&
                               (range.begin < 0 || range.end > view.size),
                           PC_ERR_OUT_OF_BOUNDS);
}

void check_writes(Copy &copy) {
    if (cell_count(copy) <= most_listed) {
        std::vector<int64_t> cells = list_cells(copy, copy.dst);
        std::sort(cells.begin(), cells.end());
        const auto collide = [&](Wide a, Wide b) { return b - a < copy.cell_bytes; };
        copy.verdict.must_fail(
            std::adjacent_find(cells.begin(), cells.end(), collide) != cells.end(), PC_ERR_OVERLAP);
        return;
    }
    // Too many to list. An axis is harmless if it steps over all that the finer ones cover.
    bool nested = true;
    for (size_t axis = 0; axis < copy.rank; ++axis) {
        const Wide step = magnitude(copy.dst.stride[axis]);
        Wide covered = copy.cell_bytes;
        for (size_t other = 0; other < copy.rank; ++other)
            if (other != axis && magnitude(copy.dst.stride[other]) <= step)
                covered += times(magnitude(copy.dst.stride[other]), copy.extent[other] - 1);
        nested &= copy.extent[axis] == 1 || step >= covered;
    }
    const Range range = range_of(copy, copy.dst);
    const bool crowded = copy.cell_bytes * cell_count(copy) > range.end - range.begin;
    copy.verdict.must_fail(crowded, PC_ERR_OVERLAP);
    copy.verdict.may_fail(!nested, PC_ERR_OVERLAP);
    copy.verdict.may_fail(!nested && !crowded, PC_ERR_NOT_SUPPORTED);
}

} // namespace

Wide times(Wide a, Wide b) {
    constexpr Wide ceiling = Wide{1} << 100;
    if (a != 0 && magnitude(b) > ceiling / magnitude(a))
        return (a < 0) == (b < 0) ? ceiling : -ceiling;
    return a * b;
}

// Refusals come in stages: parameters, then stated sizes, then overlap.
Copy read_params(const Params &params, uint64_t dst_shift, uint64_t src_shift) {
    Copy copy;
    if (params.form == Form::two_d)
        read_pitched<pc_memcpy2d_params>(copy, params.raw);
    else if (params.form == Form::three_d)
        read_pitched<pc_memcpy3d_params>(copy, params.raw);
    else
        read_strided(copy, params.raw);
    copy.dst.offset += dst_shift;
    copy.src.offset += src_shift;
    if (copy.empty)
        return copy;

    for (const auto check : {check_overflow, check_size}) {
        for (const View *view : {&copy.dst, &copy.src})
            if (view->memory != PC_MEMORY_ARRAY)
                check(copy, *view);
        if (copy.verdict.refused())
            return copy;
    }
    if (copy.dst.memory != PC_MEMORY_ARRAY)
        check_writes(copy);
    return copy;
}

Verdict read_options(const Struct &options) {
    Verdict verdict;
    if (options.bytes.empty())
        return verdict;
    const auto fields = read_struct<pc_options>(
        options, PC_FLAG_ASYNC | PC_FLAG_NO_KERNELS | PC_FLAG_DEFERRED, verdict);
    verdict.must_fail((fields.flags & (PC_FLAG_ASYNC | PC_FLAG_DEFERRED)) == PC_FLAG_DEFERRED,
                      PC_ERR_INVALID_VALUE);
    verdict.must_fail(fields.reserved != 0, PC_ERR_NOT_SUPPORTED);
    verdict.must_fail(fields.backend != 0, PC_ERR_INVALID_VALUE); // none is loaded
    return verdict;
}

Wide cell_count(const Copy &copy) {
    Wide count = 1;
    for (size_t axis = 0; axis < copy.rank; ++axis)
        count = times(count, copy.extent[axis]);
    return count;
}

Range range_of(const Copy &copy, const View &view) {
    Range range{view.offset, view.offset + copy.cell_bytes};
    for (size_t axis = 0; axis < copy.rank; ++axis)
        (view.stride[axis] < 0 ? range.begin : range.end) +=
            times(view.stride[axis], copy.extent[axis] - 1);
    return range;
}

std::vector<int64_t> list_cells(const Copy &copy, const View &view) {
    std::vector<int64_t> cells{static_cast<int64_t>(view.offset)};
    cells.reserve(static_cast<size_t>(cell_count(copy)));
    for (size_t axis = 0; axis < copy.rank; ++axis) {
        const size_t block = cells.size();
        for (size_t cell = block; cell < block * copy.extent[axis]; ++cell)
            cells.push_back(static_cast<int64_t>(cells[cell - block] + view.stride[axis]));
    }
    return cells;
}

} // namespace fuzz
