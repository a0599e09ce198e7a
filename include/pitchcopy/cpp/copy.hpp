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
Request request_for(const Dst &dst, const Src &src) {
    using T = typename Dst::element_type;
    static_assert(!std::is_const_v<T>, "the destination is read-only");
    static_assert(std::is_same_v<const T, const typename Src::element_type>,
                  "the element types differ, and a copy does not convert");
    static_assert(Dst::rank == Src::rank, "the ranks differ");
    Request request{};
    pc_memcpynd_params &params = request.params;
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
Request bytewise_request_for(const Dst &dst, const Src &src) {
    static_assert(std::is_trivially_copyable_v<typename Dst::element_type>,
                  "the element type is not trivially copyable: see copy_construct");
    return request_for(dst, src);
}

inline void run(const Request &request, const Options &options) {
    call(pc_memcpynd, request.dst, request.src, &request.params, options.get());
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
