#include "list.hpp"

namespace pitchcopy::python {
namespace {

// pc_memcpy_batch is told neither a side's kind of memory nor its size. So the driver must be sure
// to find the right kind, and a stated size must not be needed to span two pinned ranges.
bool needs_no_description(const Array &array) {
    // DLPack gives a tensor whose storage was freed its offset for an address. The driver would
    // take that for pageable memory, so low addresses are declared as the device's, and so checked.
    constexpr uint64_t past_any_offset = uint64_t{1} << 40;
    const Kind kind = array.placement.kind;
    if (array.placement.memory == PC_MEMORY_DEVICE)
        return (kind == Kind::device || kind == Kind::managed) && array.address >= past_any_offset;
    return kind != Kind::device && (kind != Kind::pinned || array.size == PC_SIZE_UNKNOWN);
}

// The pair's bytes, if both arrays are dense in C's order.
std::optional<size_t> flat_size(const Array &dst, const Array &src) {
    auto size = static_cast<int64_t>(dst.element.size);
    for (int axis = dst.rank; axis-- > 0;) {
        if (dst.extent[axis] != 1 && (dst.stride[axis] != size || src.stride[axis] != size))
            return std::nullopt;
        if (__builtin_mul_overflow(size, dst.extent[axis], &size))
            return std::nullopt;
    }
    return size;
}

} // namespace

CopyList::CopyList(size_t pairs, uint32_t plan_flags) : plan_flags_(plan_flags) {
    check_piece_count(pairs);
    sizes_.reserve(pairs);
    pieces_.dsts.reserve(pairs);
    pieces_.srcs.reserve(pairs);
}

void CopyList::describe_flat_copies() {
    all_flat_ = false;
    pieces_.params.reserve(pieces_.dsts.capacity());
    pc_memcpynd_params params{};
    params.struct_size = sizeof params;
    params.flags = PC_ALLOW_EMPTY;
    params.element_size = params.rank = 1;
    params.dst_stride[0] = params.src_stride[0] = 1;
    params.dst_size = params.src_size = PC_SIZE_UNKNOWN;
    for (const size_t size : sizes_) {
        params.extent[0] = size;
        pieces_.params.push_back(params);
    }
    numbers_.add_simple_pairs(sizes_.size());
}

void CopyList::add(const Array &dst, const Array &src) {
    if (all_flat_) {
        const std::optional<size_t> size = dst.is_empty() ? 0 : flat_size(dst, src);
        if (size == 0U || (size && !dst.element.has_gaps && needs_no_description(dst) &&
                           needs_no_description(src))) {
            pieces_.dsts.push_back(reinterpret_cast<void *>(dst.address));
            pieces_.srcs.push_back(reinterpret_cast<void *>(src.address));
            sizes_.push_back(*size);
            return;
        }
        describe_flat_copies();
    }
    const size_t before = pieces_.size();
    pieces_.add(dst, src, plan_flags_ & PC_ALLOW_OVERLAP);
    numbers_.add_pair(pieces_.size() - before);
}

pc_status CopyList::run(const pc_options *options, pc_error *error) const noexcept {
    if (all_flat_)
        return pc_memcpy_batch(pieces_.dsts.data(), pieces_.srcs.data(), sizes_.data(),
                               sizes_.size(), plan_flags_, options, error);
    return numbers_.renumber(pc_memcpy_batchnd(pieces_.dsts.data(), pieces_.srcs.data(),
                                               pieces_.params.data(), pieces_.size(), plan_flags_,
                                               options, error),
                             error);
}

} // namespace pitchcopy::python
