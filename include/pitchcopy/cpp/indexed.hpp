// Part of <pitchcopy.hpp>.
#ifndef PITCHCOPY_CPP_INDEXED_HPP
#define PITCHCOPY_CPP_INDEXED_HPP

#include <pitchcopy/cpp/many.hpp>

#include <algorithm>

namespace pitchcopy {
inline namespace v1 {
namespace detail {

template <class T>
inline constexpr bool is_index = std::is_integral_v<T> &&std::is_signed_v<T> &&
                                 (sizeof(T) == 4 || sizeof(T) == 8);

// The first of a view's elements, which must be adjacent and lie within its stated size.
template <class Viewed>
auto *adjacent(const Viewed &values, const char *what) {
    constexpr auto size = static_cast<std::ptrdiff_t>(sizeof(typename Viewed::element_type));
    std::size_t count = 1;
    if constexpr (Viewed::rank == 1) {
        count = values.extents()[0];
        if (count > 1 && values.strides()[0] != size)
            throw Error(PC_ERR_INVALID_VALUE, std::string(what) + " must be adjacent");
    }
    if (values.bytes() != PC_SIZE_UNKNOWN && count != 0 &&
        (values.offset() < 0 ||
         static_cast<uint64_t>(advanced(values.offset(), count, size)) > values.bytes()))
        throw Error(PC_ERR_OUT_OF_BOUNDS, std::string(what) + " must lie within the view's size");
    return values.data();
}

} // namespace detail

// One side's block numbers, in any memory, which something else owns.
class Indices {
public:
    // 0, 1, 2, ...
    Indices() noexcept = default;
    // Anything of rank 1 that view() takes.
    template <class Source, class = decltype(detail::view_of(std::declval<const Source &>()))>
    Indices(const Source &source) : given_(true) {
        const auto values = view(source);
        using Values = decltype(values);
        static_assert(Values::rank == 1 && detail::is_index<typename Values::element_type>,
                      "indices are signed integers of 32 or 64 bits, along one axis");
        count_ = values.extents()[0];
        list_.values = detail::adjacent(values, "indices");
        list_.value_size = sizeof(typename Values::element_type);
        list_.memory = static_cast<pc_memory>(Values::memory);
    }

    bool given() const noexcept { return given_; }
    std::size_t size() const noexcept { return count_; }
    // With no stride or limit yet.
    const pc_indices &get() const noexcept { return list_; }

private:
    bool given_ = false;
    std::size_t count_ = 0;
    pc_indices list_{};
};

// How indices are read. By default, a negative one is out of range.
class Indexing {
public:
    Indexing() noexcept { params_.struct_size = sizeof params_; }

    // A pair with a negative index is padding.
    Indexing &skip_negative() noexcept { return with(PC_INDEX_SKIP_NEGATIVE); }
    // A negative index counts from the end.
    Indexing &wrap_negative() noexcept { return with(PC_INDEX_WRAP_NEGATIVE); }
    // The first block is 1.
    Indexing &from_one() noexcept { return with(PC_INDEX_FROM_ONE); }
    // Promises that no block is written twice, or both read and written.
    Indexing &disjoint() noexcept { return with(PC_INDEX_DISJOINT); }

    // An integer in device memory, read with the indices: only so many pairs are copied.
    template <class T, Memory Where>
    Indexing &device_count(const View<T, 0, Where> &count) {
        static_assert(detail::is_index<T>, "the count is a signed integer of 32 or 64 bits");
        params_.device_count = detail::adjacent(count, "the count");
        params_.device_count_size = sizeof(T);
        return *this;
    }
    // In device or pinned memory. Each pair with a device index out of range adds 1 to it.
    template <Memory Where>
    Indexing &rejected(const View<uint64_t, 0, Where> &counter) {
        params_.rejected = detail::adjacent(counter, "the counter");
        return *this;
    }

    // With no lists or count yet.
    const pc_indexed_params &get() const noexcept { return params_; }

private:
    Indexing &with(uint32_t flag) noexcept {
        params_.flags |= flag;
        return *this;
    }

    pc_indexed_params params_{};
};

// Marks a container of arrays that the same indices apply to, such as a model's layers.
template <class Container>
struct Layers {
    Container &arrays;
};

template <class Container>
Layers<Container> layers(Container &arrays) noexcept {
    return {arrays};
}

namespace detail {

template <class T>
inline constexpr bool is_layers = false;
template <class Container>
inline constexpr bool is_layers<Layers<Container>> = true;

// Index 0 of the first axis, even if that is empty.
template <class T, std::size_t Rank, Memory Where>
auto first_block(const View<T, Rank, Where> &whole) {
    static_assert(Rank != 0 && Rank <= PC_MAX_RANK + 1, "an indexed view has 1 to 9 axes");
    Extents<Rank> extents = whole.extents();
    extents[0] = 1;
    return View<T, Rank, Where>(whole.base(), whole.bytes(), extents, whole.strides(),
                                whole.offset())
        .slice(0, 0);
}

// One side's pointers. Its layers must share an offset and a size, so those are the least room that
// any layer has below and above its first element, and the pointers take up the differences.
template <class Pointer>
class LayerPointers {
public:
    void add(Pointer base, uint64_t offset, uint64_t size) {
        pointers_.push_back(moved(base, offset));
        below_ = std::min(below_, offset);
        if (size != PC_SIZE_UNKNOWN)
            above_ = std::min(above_, size - std::min(size, offset));
    }

    std::vector<Pointer> finish(uint64_t &offset, uint64_t &size) {
        for (Pointer &pointer : pointers_)
            pointer = moved(pointer, 0 - below_);
        offset = pointers_.empty() ? 0 : below_;
        size = above_ == PC_SIZE_UNKNOWN ? above_ : below_ + above_;
        return std::move(pointers_);
    }

    bool empty() const noexcept { return pointers_.empty(); }

private:
    static Pointer moved(Pointer pointer, uint64_t bytes) noexcept {
        const auto address = reinterpret_cast<uintptr_t>(pointer);
        return reinterpret_cast<Pointer>(address != 0 ? address + bytes : 0);
    }

    std::vector<Pointer> pointers_;
    uint64_t below_ = UINT64_MAX, above_ = PC_SIZE_UNKNOWN;
};

// The arguments of pc_memcpy_indexed.
struct IndexedRequest {
    template <class Dst, class Src>
    IndexedRequest(Dst &dst, const Src &src, const Indices &dst_indices, const Indices &src_indices,
                   const Indexing &indexing)
        : indices(indexing.get()) {
        static_assert(is_layers<std::remove_const_t<Dst>> == is_layers<Src>,
                      "both sides are layers(), or neither is");
        indices.dst = dst_indices.get();
        indices.src = src_indices.get();
        block.struct_size = sizeof block;
        block.element_size = 1;
        if constexpr (is_layers<Src>) {
            for_each_pair(dst.arrays, src.arrays, "layer",
                          [&](const auto &to, const auto &from) { add(to, from); });
        } else {
            add(view(dst), view(src));
        }
        dsts = dst_layers_.finish(block.dst_offset, block.dst_size);
        srcs = src_layers_.finish(block.src_offset, block.src_size);
        indices.count = dst_indices.given() ? dst_indices.size() : src_indices.size();
        if (dst_indices.given() && src_indices.given())
            require_equal(dst_indices.size(), src_indices.size(), "indices");
        if (!dst_indices.given() && !src_indices.given()) {
            require_equal(indices.dst.limit, indices.src.limit, "blocks");
            indices.count = indices.dst.limit;
        }
    }

    std::vector<void *> dsts;
    std::vector<const void *> srcs;
    pc_memcpynd_params block{};
    pc_indexed_params indices;

private:
    static void require_equal(uint64_t in_dst, uint64_t in_src, const char *what) {
        if (in_dst != in_src) {
            throw Error(PC_ERR_INVALID_VALUE, "dst has " + std::to_string(in_dst) + " " + what +
                                                  ", and src " + std::to_string(in_src));
        }
    }

    template <class To, class From>
    void add(const To &to, const From &from) {
        const Request request = bytewise_request_for(first_block(to), first_block(from));
        const pc_memcpynd_params &own = request.params;
        if (dst_layers_.empty()) {
            block = own;
            indices.dst.stride = to.strides()[0];
            indices.dst.limit = to.extents()[0];
            indices.src.stride = from.strides()[0];
            indices.src.limit = from.extents()[0];
        }
        if (indices.dst.stride != to.strides()[0] || indices.dst.limit != to.extents()[0] ||
            indices.src.stride != from.strides()[0] || indices.src.limit != from.extents()[0] ||
            !std::equal(own.extent, own.extent + own.rank, block.extent) ||
            !std::equal(own.dst_stride, own.dst_stride + own.rank, block.dst_stride) ||
            !std::equal(own.src_stride, own.src_stride + own.rank, block.src_stride))
            throw Error(PC_ERR_INVALID_VALUE, "its extents or strides differ from layer 0's");
        dst_layers_.add(request.dst, own.dst_offset, own.dst_size);
        src_layers_.add(request.src, own.src_offset, own.src_size);
    }

    LayerPointers<void *> dst_layers_;
    LayerPointers<const void *> src_layers_;
};

} // namespace detail

// For each pair of indices (i, j), copies src.slice(0, j) to dst.slice(0, i). `dst` and `src` are
// anything that view() takes, or both are layers() of such. Indices in device memory are read when
// the stream reaches the copy, and must stay alive until then.
template <class Dst, class Src>
void copy_indexed(Dst &&dst, const Src &src, const Indices &dst_indices, const Indices &src_indices,
                  const Options &options = {}, const Indexing &indexing = {}) {
    detail::IndexedRequest request(dst, src, dst_indices, src_indices, indexing);
    request.block.flags |= options.overlap_flag();
    detail::call(pc_memcpy_indexed, request.dsts.data(), request.srcs.data(), request.dsts.size(),
                 &request.block, &request.indices, options.get());
}

} // namespace v1
} // namespace pitchcopy

#endif
