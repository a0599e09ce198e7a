// Part of <pitchcopy.hpp>.
#ifndef PITCHCOPY_CPP_BUFFER_HPP
#define PITCHCOPY_CPP_BUFFER_HPP

#include <pitchcopy/cpp/view.hpp>

namespace pitchcopy {
inline namespace v1 {

enum class Rows { pitched, dense };

// Owns device or pinned memory. It is raw storage: no constructor or destructor of T is run.
// Destroying it waits for queued work.
template <class T, std::size_t Rank, Memory Where>
class Buffer {
    static_assert(Where != Memory::any, "a buffer is on the host or on a device");
    static_assert(alignof(T) <= 256, "allocations are aligned to 256 bytes");

public:
    explicit Buffer(const Extents<Rank> &extents = {}, Rows rows = Rows::pitched,
                    int32_t device = 0)
        : whole_(allocate(extents, Rank > 1 && rows == Rows::pitched, device)) {}
    Buffer(Buffer &&other) noexcept : whole_(std::exchange(other.whole_, {nullptr, 0, {}, {}})) {}
    Buffer &operator=(Buffer other) noexcept {
        std::swap(whole_, other.whole_);
        return *this;
    }
    ~Buffer() { pc_free(whole_.base(), nullptr); }

    View<T, Rank, Where> view() noexcept { return whole_; }
    View<const T, Rank, Where> view() const noexcept { return whole_; }

    T *data() noexcept { return whole_.data(); }
    const T *data() const noexcept { return whole_.data(); }
    const Extents<Rank> &extents() const noexcept { return whole_.extents(); }
    const Strides<Rank> &strides() const noexcept { return whole_.strides(); }

private:
    static View<T, Rank, Where> allocate(const Extents<Rank> &extents, bool pitched,
                                         int32_t device) {
        std::ptrdiff_t row_bytes = sizeof(T), rows = 1;
        for (std::size_t axis = 0; axis != Rank; ++axis) {
            std::ptrdiff_t &product = axis + 1 == Rank ? row_bytes : rows;
            product = detail::advanced(0, extents[axis], product);
        }
        void *pointer = nullptr;
        auto pitch = static_cast<uint64_t>(row_bytes);
        if (row_bytes != 0 && rows != 0) {
            detail::call(pc_alloc, &pointer, pitched ? &pitch : nullptr, pitch,
                         static_cast<uint64_t>(rows), static_cast<pc_memory>(Where), device);
        }
        return {static_cast<T *>(pointer), pitch * static_cast<uint64_t>(rows), extents,
                detail::row_major(extents, sizeof(T), pitch)};
    }

    View<T, Rank, Where> whole_;
};

template <class T, std::size_t Rank = 1>
using DeviceBuffer = Buffer<T, Rank, Memory::device>;
template <class T, std::size_t Rank = 1>
using PinnedBuffer = Buffer<T, Rank, Memory::host>;

} // namespace v1
} // namespace pitchcopy

#endif
