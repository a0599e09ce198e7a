#include "params.hpp"

#include "call.hpp"

#include <algorithm>

namespace pitchcopy::python {
namespace {

// The library's limit on the copies of one list or plan.
constexpr uint64_t most_pieces = uint64_t{1} << 24;

void add_piece(Pieces &pieces, uint64_t dst, uint64_t src, const pc_memcpynd_params &params) {
    pieces.dsts.push_back(reinterpret_cast<void *>(dst));
    pieces.srcs.push_back(reinterpret_cast<void *>(src));
    pieces.params.push_back(params);
}

// Adds a piece for each index of the axes from `axis` up to `rank`, which `params` leaves out.
void add_outer_axes(Pieces &pieces, const StridedCopy &copy, uint64_t axis, uint64_t rank,
                    uint64_t dst, uint64_t src, const pc_memcpynd_params &params) {
    if (axis == rank)
        return add_piece(pieces, dst, src, params);
    for (uint64_t i = 0; i < copy.extent[axis]; ++i)
        add_outer_axes(pieces, copy, axis + 1, rank, dst + i * copy.dst_stride[axis],
                       src + i * copy.src_stride[axis], params);
}

// Leaves the PC_MAX_RANK longest axes first, which makes the fewest pieces.
void put_longest_axes_first(StridedCopy &copy) {
    for (uint64_t axis = 0; axis < PC_MAX_RANK; ++axis) {
        const auto longest =
            std::max_element(copy.extent + axis, copy.extent + copy.params.rank) - copy.extent;
        std::swap(copy.extent[axis], copy.extent[longest]);
        std::swap(copy.dst_stride[axis], copy.dst_stride[longest]);
        std::swap(copy.src_stride[axis], copy.src_stride[longest]);
    }
}

void add_split(Pieces &pieces, StridedCopy &copy, const Array &dst, const Array &src) {
    PyObject *runs = dst.element.has_gaps ? dst.element.field_runs() : nullptr;
    const Py_ssize_t run_count = runs != nullptr ? length(runs) : 1;
    const uint64_t rank = copy.params.rank;
    if (rank > PC_MAX_RANK)
        put_longest_axes_first(copy);
    copy.params.rank = std::min<uint64_t>(rank, PC_MAX_RANK);
    uint64_t count = run_count;
    for (uint64_t axis = copy.params.rank; axis < rank && count <= most_pieces; ++axis)
        count *= std::min(copy.extent[axis], most_pieces + 1);
    check_piece_count(pieces.size() + count);

    // The whole arrays have been checked against their buffers, where those are known.
    pc_memcpynd_params params = copy.nd_params();
    params.dst_offset = params.src_offset = 0;
    params.dst_size = params.src_size = PC_SIZE_UNKNOWN;
    for (Py_ssize_t run = 0; run < run_count; ++run) {
        uint64_t offset = 0;
        if (runs != nullptr) {
            offset = as_unsigned(item(item(runs, run), 0), "field offset");
            params.element_size = as_unsigned(item(item(runs, run), 1), "field size");
        }
        add_outer_axes(pieces, copy, params.rank, rank, dst.address + offset, src.address + offset,
                       params);
    }
}

} // namespace

StridedCopy::StridedCopy(const Array &dst, const Array &src, uint32_t flags)
    : dst_pointer(reinterpret_cast<void *>(dst.address - dst.below)),
      src_pointer(reinterpret_cast<void *>(src.address - src.below)) {
    params.struct_size = sizeof params;
    params.flags = flags | PC_ALLOW_EMPTY | PC_ALLOW_BROADCAST;
    params.element_size = std::max<uint64_t>(dst.element.size, 1);
    params.extent = extent;
    params.dst_stride = dst_stride;
    params.src_stride = src_stride;
    params.dst_offset = dst.below;
    params.src_offset = src.below;
    params.dst_size = dst.size;
    params.src_size = src.size;
    params.dst_memory = dst.placement.memory;
    params.src_memory = src.placement.memory;
    const auto add_axis = [this](uint64_t count, int64_t dst_step, int64_t src_step) {
        extent[params.rank] = count;
        dst_stride[params.rank] = dst_step;
        src_stride[params.rank++] = src_step;
    };
    if (dst.is_empty()) {
        add_axis(0, 1, 1);
        return;
    }
    for (int axis = 0; axis < dst.rank; ++axis) {
        if (dst.extent[axis] != 1)
            add_axis(dst.extent[axis], dst.stride[axis], src.stride[axis]);
    }
}

void StridedCopy::merge_axes() {
    uint64_t kept = 0;
    for (uint64_t axis = 0; axis < params.rank; ++axis) {
        const auto continues = [&](const int64_t *stride) {
            int64_t whole = 0;
            return !__builtin_mul_overflow(extent[axis], stride[axis], &whole) &&
                   whole == stride[kept - 1];
        };
        uint64_t joined = 0;
        if (kept != 0 && continues(dst_stride) && continues(src_stride) &&
            !__builtin_mul_overflow(extent[kept - 1], extent[axis], &joined))
            extent[kept - 1] = joined;
        else
            extent[kept++] = extent[axis];
        dst_stride[kept - 1] = dst_stride[axis];
        src_stride[kept - 1] = src_stride[axis];
    }
    params.rank = kept;
}

pc_memcpynd_params StridedCopy::nd_params() const {
    pc_memcpynd_params nd{};
    nd.struct_size = sizeof nd;
    nd.flags = params.flags;
    nd.element_size = params.element_size;
    nd.rank = params.rank;
    for (uint64_t axis = 0; axis < params.rank; ++axis) {
        nd.extent[axis] = extent[axis];
        nd.dst_stride[axis] = dst_stride[axis];
        nd.src_stride[axis] = src_stride[axis];
    }
    nd.dst_offset = params.dst_offset;
    nd.src_offset = params.src_offset;
    nd.dst_size = params.dst_size;
    nd.src_size = params.src_size;
    nd.dst_memory = params.dst_memory;
    nd.src_memory = params.src_memory;
    return nd;
}

void check_piece_count(uint64_t count) {
    if (count > most_pieces)
        raise_error(PC_ERR_NOT_SUPPORTED,
                    owned(PyUnicode_FromString("the call needs more copies than the limit, 2^24")));
}

void Pieces::clear() {
    dsts.clear();
    srcs.clear();
    params.clear();
}

void Pieces::add(const Array &dst, const Array &src, uint32_t flags) {
    StridedCopy copy(dst, src, flags);
    copy.merge_axes();
    if (copy.params.rank > PC_MAX_RANK || (dst.element.has_gaps && !dst.is_empty()))
        return add_split(*this, copy, dst, src);
    add_piece(*this, dst.address - dst.below, src.address - src.below, copy.nd_params());
}

void PairNumbers::add_pair(size_t pieces) {
    for (size_t i = 1; i < pieces; ++i)
        later_pieces_.push_back(pieces_ + i);
    pieces_ += pieces;
}

pc_status PairNumbers::renumber(pc_status status, pc_error *error) const noexcept {
    if (status == PC_OK)
        return status;
    for (uint64_t *index : {&error->index, &error->other_index}) {
        if (*index != PC_NO_INDEX)
            *index -= std::upper_bound(later_pieces_.begin(), later_pieces_.end(), *index) -
                      later_pieces_.begin();
    }
    return status;
}

} // namespace pitchcopy::python
