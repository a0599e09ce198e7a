#include "preload/copies.hpp"

#include "preload/library.hpp"
#include "preload/tally.hpp"

#include <cerrno>
#include <ctime>

namespace pitchcopy::preload {
namespace {

uint64_t now_ns() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(now.tv_nsec);
}

pc_options options_for(CUstream stream, bool per_thread, uint32_t flags) {
    return with_limits(pc_compat_options_on_(
        stream, per_thread ? PC_COMPAT_PER_THREAD_STREAM_ : PC_COMPAT_LEGACY_STREAM_, flags));
}

// The driver documents no meaning for a pitch of 0 or one past 31 bits, nor for a slice height of 0
// that matters. What it does with them is left to it.
bool is_documented(CUmemorytype type, const CUDA_MEMCPY3D &copy, uint64_t pitch,
                   uint64_t slice_height, bool has_origin_in_slice, uint64_t z) {
    if (type == CU_MEMORYTYPE_ARRAY)
        return true;
    if (rows_of(copy) == 1 && !has_origin_in_slice && z == 0)
        return true;
    return pitch != 0 && pitch <= INT32_MAX && (slice_height != 0 || (copy.Depth == 1 && z == 0));
}

bool is_documented(const CUDA_MEMCPY3D &copy) {
    return copy.srcLOD == 0 && copy.dstLOD == 0 && copy.reserved0 == nullptr &&
           copy.reserved1 == nullptr &&
           is_documented(copy.dstMemoryType, copy, copy.dstPitch, copy.dstHeight,
                         copy.dstXInBytes != 0 || copy.dstY != 0, copy.dstZ) &&
           is_documented(copy.srcMemoryType, copy, copy.srcPitch, copy.srcHeight,
                         copy.srcXInBytes != 0 || copy.srcY != 0, copy.srcZ);
}

OfferAnswer offer_to_library(const CUDA_MEMCPY3D &copy, const pc_options &options) {
    const PreloadEntries *entries = library();
    if (entries == nullptr)
        return {Verdict::no_library};
    const pc_compat_copy_ translated = pc_compat_translate_(&copy);
    const auto offer = [&](OfferMode mode) {
        return entries->offer({translated.dst, translated.src, translated.params, options, mode});
    };
    const bool small = copy.WidthInBytes == 0 || is_small(copy);
    if (!small && is_documented(copy))
        return offer(settings().watch ? OfferMode::predict : OfferMode::take);
    OfferAnswer answer = is_reporting() ? offer(OfferMode::classify) : OfferAnswer{};
    answer.verdict = small ? Verdict::small : Verdict::unusual;
    return answer;
}

} // namespace

InterceptedCopy::InterceptedCopy(const CUDA_MEMCPY3D &copy, bool per_thread)
    : InterceptedCopy(copy, options_for(nullptr, per_thread, 0)) {}

InterceptedCopy::InterceptedCopy(const CUDA_MEMCPY3D &copy, bool per_thread, CUstream stream)
    : InterceptedCopy(copy, options_for(stream, per_thread, PC_FLAG_ASYNC)) {}

InterceptedCopy::InterceptedCopy(const CUDA_MEMCPY3D &copy, pc_options options)
    : extent_{copy.WidthInBytes, copy.Height, copy.Depth} {
    if (guard_.is_nested())
        return;
    const int programs_errno = errno;
    const uint64_t offered_ns = is_reporting() ? now_ns() : 0;
    answer_ = offer_to_library(copy, options);
    // The time of a copy that is not taken is the driver's alone.
    start_ns_ = offered_ns == 0 || taken() ? offered_ns : now_ns();
    errno = programs_errno;
}

InterceptedCopy::~InterceptedCopy() {
    if (start_ns_ != 0)
        count_copy(extent_, answer_, now_ns() - start_ns_);
}

} // namespace pitchcopy::preload
