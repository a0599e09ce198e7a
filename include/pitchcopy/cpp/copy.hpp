// Part of <pitchcopy.hpp>.
#ifndef PITCHCOPY_CPP_COPY_HPP
#define PITCHCOPY_CPP_COPY_HPP

#include <pitchcopy/cpp/stream.hpp>
#include <pitchcopy/cpp/view.hpp>

namespace pitchcopy {
inline namespace v1 {
namespace detail {

// The arguments of pc_memcpynd.
struct Request {
    void *dst;
    const void *src;
    pc_memcpynd_params params;
};

// The arguments of pc_memcpy_strided, with the arrays that its parameters point at.
template <std::size_t Rank>
struct ManyAxesRequest {
    void *dst;
    const void *src;
    struct {
        uint32_t struct_size, flags;
        uint64_t element_size, rank, extent[Rank];
        int64_t src_stride[Rank], dst_stride[Rank];
        uint64_t src_offset, dst_offset, src_size, dst_size;
        pc_memory src_memory, dst_memory;
    } params;

    pc_strided_params strided() const noexcept {
        const auto &p = params;
        return {sizeof(pc_strided_params),
                p.flags,
                p.element_size,
                p.rank,
                p.extent,
                p.src_stride,
                p.dst_stride,
                p.src_offset,
                p.dst_offset,
                p.src_size,
                p.dst_size,
                p.src_memory,
                p.dst_memory};
    }
};

template <std::size_t Rank>
using RequestOfRank = std::conditional_t<(Rank <= PC_MAX_RANK), Request, ManyAxesRequest<Rank>>;

// A first element below its view's base is reached by moving the pointer. Where the size is known,
// that leaves it no bytes.
template <class Viewed>
uintptr_t place(const Viewed &view, uint64_t &offset, uint64_t &size) noexcept {
    const bool below = view.offset() < 0;
    offset = below ? 0 : static_cast<uint64_t>(view.offset());
    size = below && view.bytes() != PC_SIZE_UNKNOWN ? 0 : view.bytes();
    return reinterpret_cast<uintptr_t>(below ? view.data() : view.base());
}

template <class Dst, class Src>
RequestOfRank<Dst::rank> request_for(const Dst &dst, const Src &src) {
    using T = typename Dst::element_type;
    static_assert(!std::is_const_v<T>, "the destination is read-only");
    static_assert(std::is_same_v<const T, const typename Src::element_type>,
                  "the element types differ, and a copy does not convert");
    static_assert(Dst::rank == Src::rank, "the ranks differ");
    RequestOfRank<Dst::rank> request{};
    auto &params = request.params;
    params.struct_size = sizeof params;
    params.flags = PC_ALLOW_EMPTY | PC_ALLOW_BROADCAST;
    params.element_size = sizeof(T);
    params.rank = Dst::rank;
    for (std::size_t axis = 0; axis != Dst::rank; ++axis) {
        if (dst.extents()[axis] != src.extents()[axis]) {
            throw Error(PC_ERR_INVALID_VALUE, "axis " + std::to_string(axis) + " has extent " +
                                                  std::to_string(dst.extents()[axis]) +
                                                  " in dst and " +
                                                  std::to_string(src.extents()[axis]) + " in src");
        }
        params.extent[axis] = dst.extents()[axis];
        params.dst_stride[axis] = dst.strides()[axis];
        params.src_stride[axis] = src.strides()[axis];
    }
    params.dst_memory = static_cast<pc_memory>(Dst::memory);
    params.src_memory = static_cast<pc_memory>(Src::memory);
    request.dst = reinterpret_cast<void *>(place(dst, params.dst_offset, params.dst_size));
    request.src = reinterpret_cast<void *>(place(src, params.src_offset, params.src_size));
    return request;
}

template <class Dst, class Src>
RequestOfRank<Dst::rank> bytewise_request_for(const Dst &dst, const Src &src) {
    static_assert(std::is_trivially_copyable_v<typename Dst::element_type>,
                  "the element type is not trivially copyable: see copy_construct");
    return request_for(dst, src);
}

inline void run(Request request, const Options &options) {
    request.params.flags |= options.overlap_flag();
    call(pc_memcpynd, request.dst, request.src, &request.params, options.get());
}

template <std::size_t Rank>
void run(const ManyAxesRequest<Rank> &request, const Options &options) {
    pc_strided_params params = request.strided();
    params.flags |= options.overlap_flag();
    call(pc_memcpy_strided, request.dst, request.src, &params, options.get());
}

} // namespace detail

// `dst` and `src` are anything that view() takes, with equal extents and element types.
template <class Dst, class Src>
void copy(Dst &&dst, const Src &src, const Options &options = {}) {
    detail::run(detail::bytewise_request_for(view(dst), view(src)), options);
}

// Repeats one element, in any memory, which is read as a copy's source would be.
template <class Dst, class T, Memory Where>
void fill(Dst &&dst, const View<T, 0, Where> &value, const Options &options = {}) {
    const auto target = view(dst);
    const View<T, decltype(target)::rank, Where> repeated(value.base(), value.bytes(),
                                                          target.extents(), {}, value.offset());
    pitchcopy::copy(target, repeated, options);
}

// Always blocks, and so is refused by a capturing stream: a graph would outlive `value`.
template <class Dst>
void fill(Dst &&dst, const typename decltype(view(dst))::element_type &value,
          Options options = {}) {
    const auto kept = value;
    pitchcopy::fill(dst, scalar(kept), options.blocking());
}

} // namespace v1
} // namespace pitchcopy

#endif
