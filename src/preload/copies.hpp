// What the wrappers of the driver's copies do. A small copy is passed on here, by arithmetic alone;
// any other is offered to the library first. Any thread may call these.
#pragma once

#include "core/offer.hpp"
#include "preload/reentry.hpp"
#include "preload/settings.hpp"

#include <pitchcopy/compat/translate.h>

namespace pitchcopy::preload {

// With fewer bytes and fewer rows than these, no route gains enough to pay for asking the driver
// where the two sides are.
inline constexpr uint64_t least_bytes = 512 << 10;
inline constexpr uint64_t least_rows = 512;
// The same for a copy that is declared to stay on the device, where the driver is far quicker.
inline constexpr uint64_t least_device_bytes = 4 << 20;
inline constexpr uint64_t least_device_rows = 40'000;

// A product that wraps around belongs to an invalid copy, which may go either way.
inline bool is_small(uint64_t width, uint64_t rows, CUmemorytype dst, CUmemorytype src) {
    if (dst == CU_MEMORYTYPE_DEVICE && src == CU_MEMORYTYPE_DEVICE)
        return rows < least_device_rows && width * rows < least_device_bytes;
    return rows < least_rows && width * rows < least_bytes;
}

// One call of the program's, from the offer to its line in the report.
class InterceptedCopy {
public:
    // Offers the copy, and so may run it. The first is for the driver's blocking forms.
    InterceptedCopy(const CUDA_MEMCPY3D &copy, bool per_thread);
    InterceptedCopy(const CUDA_MEMCPY3D &copy, bool per_thread, CUstream stream);
    // Counts it, with the time that the call has taken.
    ~InterceptedCopy();
    InterceptedCopy(const InterceptedCopy &) = delete;
    InterceptedCopy &operator=(const InterceptedCopy &) = delete;

    bool taken() const { return answer_.verdict == Verdict::taken; }

private:
    InterceptedCopy(const CUDA_MEMCPY3D &copy, pc_options options);

    ReentryGuard guard_;
    uint64_t extent_[3];
    OfferAnswer answer_{Verdict::small};
    uint64_t start_ns_ = 0; // 0 unless it is to be counted
};

// In each handler, `Stream` is the last parameter of an async form, or nothing.

template <CUmemorytype dst_type, CUmemorytype src_type, class Dst, class Src, class... Stream>
CUresult flat_copy(bool per_thread, CUresult (*next)(Dst, Src, size_t, Stream...), Dst dst, Src src,
                   size_t bytes, Stream... stream) {
    // Within a device, the driver's flat copy already runs at the speed of memory.
    constexpr bool on_device = dst_type == src_type && dst_type == CU_MEMORYTYPE_DEVICE;
    if ((on_device || is_small(bytes, 1, dst_type, src_type)) && !is_reporting())
        return next(dst, src, bytes, stream...);
    CUDA_MEMCPY3D copy = pc_compat_extent_(bytes, 1, 1);
    PC_COMPAT_SET_POINTER_(copy, dst, dst_type, dst, bytes);
    PC_COMPAT_SET_POINTER_(copy, src, src_type, src, bytes);
    const InterceptedCopy call(copy, per_thread, stream...);
    return call.taken() ? CUDA_SUCCESS : next(dst, src, bytes, stream...);
}

inline uint64_t rows_of(const CUDA_MEMCPY2D &copy) {
    return copy.Height;
}
inline uint64_t rows_of(const CUDA_MEMCPY3D &copy) {
    return copy.Height * copy.Depth;
}
inline CUDA_MEMCPY3D as_3d(const CUDA_MEMCPY2D &copy) {
    return pc_compat_from_2d_(&copy);
}
inline CUDA_MEMCPY3D as_3d(const CUDA_MEMCPY3D &copy) {
    return copy;
}

template <class Descriptor>
bool is_small(const Descriptor &copy) {
    return is_small(copy.WidthInBytes, rows_of(copy), copy.dstMemoryType, copy.srcMemoryType);
}

template <class Descriptor, class... Stream>
CUresult pitched_copy(bool per_thread, CUresult (*next)(const Descriptor *, Stream...),
                      const Descriptor *copy, Stream... stream) {
    if (copy == nullptr || (is_small(*copy) && !is_reporting()))
        return next(copy, stream...);
    const InterceptedCopy call(as_3d(*copy), per_thread, stream...);
    return call.taken() ? CUDA_SUCCESS : next(copy, stream...);
}

} // namespace pitchcopy::preload
