// Part of <pitchcopy.hpp>.
#ifndef PITCHCOPY_CPP_VIEW_HPP
#define PITCHCOPY_CPP_VIEW_HPP

#include <pitchcopy/cpp/error.hpp>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace pitchcopy {
inline namespace v1 {

// For `any`, the library asks the driver.
enum class Memory : pc_memory {
    any = PC_MEMORY_AUTO,
    host = PC_MEMORY_HOST,
    device = PC_MEMORY_DEVICE,
};

// In elements, the slowest axis first, as in std::mdspan: {slices, rows, columns}.
template <std::size_t Rank>
using Extents = std::array<std::size_t, Rank>;
// In bytes, since a pitch need not be a whole number of elements.
template <std::size_t Rank>
using Strides = std::array<std::ptrdiff_t, Rank>;

namespace detail {

// start + count * stride
inline std::ptrdiff_t advanced(std::ptrdiff_t start, std::size_t count, std::ptrdiff_t stride) {
    __extension__ using Wide = __int128;
    const Wide result = start + static_cast<Wide>(count) * stride;
    if (result > PTRDIFF_MAX || result < -PTRDIFF_MAX)
        throw Error(PC_ERR_INVALID_VALUE, "a view's extents and strides overflow 63 bits");
    return static_cast<std::ptrdiff_t>(result);
}

// Rows lie `pitch` apart, or with 0, end to end.
template <std::size_t Rank>
Strides<Rank> row_major(const Extents<Rank> &extents, std::size_t element_size,
                        std::size_t pitch = 0) {
    Strides<Rank> strides{};
    std::ptrdiff_t stride = advanced(0, element_size, 1);
    for (std::size_t axis = Rank; axis-- != 0;) {
        strides[axis] = stride;
        stride = pitch != 0 && axis + 1 == Rank ? advanced(0, pitch, 1)
                                                : advanced(0, extents[axis], stride);
    }
    return strides;
}

inline void check_range(std::size_t axis, std::size_t offset, std::size_t count,
                        std::size_t extent) {
    if (offset > extent || count > extent - offset) {
        throw Error(PC_ERR_OUT_OF_BOUNDS, "offset " + std::to_string(offset) + " + extent " +
                                              std::to_string(count) + " leaves the " +
                                              std::to_string(extent) + " elements of axis " +
                                              std::to_string(axis));
    }
}

} // namespace detail

// Strided elements in memory that something else owns. A view remembers the size of that memory,
// and every copy is checked against it.
template <class T, std::size_t Rank, Memory Where = Memory::any>
class View {
    static_assert(Rank <= PC_MAX_STRIDED_RANK, "a view has at most 64 axes");

public:
    using element_type = T;
    static constexpr std::size_t rank = Rank;
    static constexpr Memory memory = Where;

    // `bytes` are available from `base` upward, or PC_SIZE_UNKNOWN. The first element lies
    // `offset` bytes in.
    View(T *base, uint64_t bytes, const Extents<Rank> &extents, const Strides<Rank> &strides,
         std::ptrdiff_t offset = 0) noexcept
        : base_(base), bytes_(bytes), offset_(offset), extents_(extents), strides_(strides) {}
    View(T *base, uint64_t bytes, const Extents<Rank> &extents)
        : View(base, bytes, extents, detail::row_major(extents, sizeof(T))) {}

    // Adds const, or forgets where the memory is.
    template <class U, Memory From,
              class = std::enable_if_t<std::is_convertible_v<U (*)[1], T (*)[1]> &&
                                       (From == Where || Where == Memory::any)>>
    View(const View<U, Rank, From> &other) noexcept
        : View(other.base(), other.bytes(), other.extents(), other.strides(), other.offset()) {}

    // The first element.
    T *data() const noexcept {
        return reinterpret_cast<T *>(reinterpret_cast<uintptr_t>(base_) +
                                     static_cast<uintptr_t>(offset_));
    }
    T *base() const noexcept { return base_; }
    uint64_t bytes() const noexcept { return bytes_; }
    std::ptrdiff_t offset() const noexcept { return offset_; }
    const Extents<Rank> &extents() const noexcept { return extents_; }
    const Strides<Rank> &strides() const noexcept { return strides_; }

    View subview(const Extents<Rank> &offset, const Extents<Rank> &extents) const {
        std::ptrdiff_t first = offset_;
        for (std::size_t axis = 0; axis != Rank; ++axis) {
            detail::check_range(axis, offset[axis], extents[axis], extents_[axis]);
            first = detail::advanced(first, offset[axis], strides_[axis]);
        }
        return {base_, bytes_, extents, strides_, first};
    }

    // Fixes one index, and so drops its axis.
    auto slice(std::size_t axis, std::size_t index) const {
        static_assert(Rank != 0, "a view of rank 0 has no axis to slice");
        detail::check_range(checked(axis), index, 1, extents_[axis]);
        Extents<Rank - 1> extents{};
        Strides<Rank - 1> strides{};
        for (std::size_t kept = 0; kept != Rank - 1; ++kept) {
            extents[kept] = extents_[kept < axis ? kept : kept + 1];
            strides[kept] = strides_[kept < axis ? kept : kept + 1];
        }
        return View<T, Rank - 1, Where>(base_, bytes_, extents, strides,
                                        detail::advanced(offset_, index, strides_[axis]));
    }

    View flipped(std::size_t axis) const {
        View result = *this;
        axis = checked(axis);
        if (extents_[axis] != 0)
            result.offset_ = detail::advanced(offset_, extents_[axis] - 1, strides_[axis]);
        result.strides_[axis] = -detail::advanced(0, 1, strides_[axis]);
        return result;
    }

    View transposed(std::size_t axis, std::size_t other_axis) const {
        View result = *this;
        axis = checked(axis);
        other_axis = checked(other_axis);
        std::swap(result.extents_[axis], result.extents_[other_axis]);
        std::swap(result.strides_[axis], result.strides_[other_axis]);
        return result;
    }

private:
    static std::size_t checked(std::size_t axis) {
        if (axis >= Rank) {
            throw Error(PC_ERR_INVALID_VALUE, "a view of rank " + std::to_string(Rank) +
                                                  " has no axis " + std::to_string(axis));
        }
        return axis;
    }

    T *base_;
    uint64_t bytes_;
    std::ptrdiff_t offset_;
    Extents<Rank> extents_;
    Strides<Rank> strides_;
};

namespace detail {

template <class T, std::size_t Rank, Memory Where>
View<T, Rank, Where> view_of(const View<T, Rank, Where> &view) {
    return view;
}

template <class Owner, class = decltype(view_of(std::declval<Owner &>().view()))>
auto view_of(Owner &owner) {
    return owner.view();
}

// Shaped like std::mdspan, which does not know the size of its memory.
template <class Span, class Handle = decltype(std::declval<const Span &>().data_handle())>
auto view_of(const Span &span) {
    static_assert(std::is_pointer_v<std::decay_t<Handle>> &&
                      std::is_lvalue_reference_v<typename Span::reference>,
                  "the mdspan's accessor must give plain references through a plain pointer");
    using T = std::remove_pointer_t<std::decay_t<Handle>>;
    constexpr std::size_t rank = Span::rank();
    Extents<rank> extents{};
    Strides<rank> strides{};
    if constexpr (rank != 0) {
        for (std::size_t axis = 0; axis != rank; ++axis) {
            extents[axis] = static_cast<std::size_t>(span.extent(axis));
            strides[axis] = advanced(0, sizeof(T), static_cast<std::ptrdiff_t>(span.stride(axis)));
        }
    }
    return View<T, rank>(span.data_handle(), PC_SIZE_UNKNOWN, extents, strides);
}

template <class Range, class Pointer = decltype(std::data(std::declval<Range &>())),
          class = decltype(std::size(std::declval<Range &>())),
          class T = std::remove_pointer_t<Pointer>>
View<T, 1> view_of(Range &range) {
    const auto count = static_cast<std::size_t>(std::size(range));
    return {std::data(range), count * sizeof(T), {count}};
}

} // namespace detail

// All of a view, a buffer, anything shaped like std::mdspan, or a contiguous range such as a
// std::vector. `Where` declares the memory of one that does not know it.
template <Memory Where = Memory::any, class Source>
auto view(Source &&source) {
    const auto whole = detail::view_of(source);
    using Whole = decltype(whole);
    static_assert(Where == Memory::any || Whole::memory == Memory::any || Where == Whole::memory,
                  "this memory is known to be of the other kind");
    constexpr Memory where = Where == Memory::any ? Whole::memory : Where;
    return View<typename Whole::element_type, Whole::rank, where>(
        whole.base(), whole.bytes(), whole.extents(), whole.strides(), whole.offset());
}

// A contiguous range as rows that lie `pitch` bytes apart, or with 0, end to end.
template <Memory Where = Memory::any, class Range, std::size_t Rank,
          class = decltype(std::size(std::declval<Range &>()))>
auto view(Range &range, const std::size_t (&extents)[Rank], std::size_t pitch = 0) {
    using T = std::remove_pointer_t<decltype(std::data(range))>;
    Extents<Rank> shape{};
    for (std::size_t axis = 0; axis != Rank; ++axis)
        shape[axis] = extents[axis];
    if (pitch != 0 && pitch / sizeof(T) < shape.back()) {
        throw Error(PC_ERR_INVALID_VALUE, "pitch " + std::to_string(pitch) +
                                              " bytes is less than " +
                                              std::to_string(shape.back()) + " elements need");
    }
    return View<T, Rank, Where>(std::data(range), std::size(range) * sizeof(T), shape,
                                detail::row_major(shape, sizeof(T), pitch));
}

// One object, as a view of rank 0.
template <class T>
View<T, 0> scalar(T &value) {
    return {__builtin_addressof(value), sizeof(T), {}};
}

} // namespace v1
} // namespace pitchcopy

#endif
