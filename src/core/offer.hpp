// The private interface between the preload library and libpitchcopy. The preload offers the
// program's copies, and the library takes those that it can make faster with no other difference.
//
// It is no part of the ABI: both sides must have the same `offer_version`, or nothing is taken.
// Any thread may call the entries. They keep no pointer that they are given, and never throw.
#pragma once

#include <pitchcopy/backend.h>

struct CUctx_st;

namespace pitchcopy {

// To be raised with every change to this file.
inline constexpr uint32_t offer_version = 1;

// What became of a copy, with the report's words for it.
#define PC_VERDICTS(X)                                                                             \
    X(taken, "taken")                                                                              \
    X(would_take, "would be taken")                                                                \
    X(small, "too small to gain")                                                                  \
    X(no_gain, "no clear gain")                                                                    \
    X(capturing, "under capture")                                                                  \
    X(other_memory, "not plain device memory")                                                     \
    X(other_context, "in another context")                                                         \
    X(unusual, "invalid or unusual")                                                               \
    X(no_kernels, "kernels not loaded")                                                            \
    X(no_ring, "no staging ring free")                                                             \
    X(would_wait, "would have had to wait")                                                        \
    X(failed, "failed; left to the driver")                                                        \
    X(no_library, "libpitchcopy not loaded")

enum class Verdict : uint32_t {
#define PC_VERDICT_NAME(name, words) name,
    PC_VERDICTS(PC_VERDICT_NAME)
#undef PC_VERDICT_NAME
};

enum class OfferMode : uint32_t {
    take,     // run the copy if that gains
    predict,  // only say whether it would be taken
    classify, // only say which kinds of memory it joins
};

struct Offer {
    void *dst;
    const void *src;
    pc_memcpy3d_params params;
    // The stream is never 0. PC_FLAG_ASYNC tells which form of the driver's call the program made.
    pc_options options;
    OfferMode mode;
};

inline constexpr pc_kind unknown_kind = UINT32_MAX;

// Unless the verdict is `taken`, the caller hands the copy to the driver. That is right even after
// a failure part way: the sides do not overlap, and what was queued is ahead of it in the stream.
struct OfferAnswer {
    Verdict verdict;
    pc_kind dst_kind = unknown_kind, src_kind = unknown_kind;
    // The estimated time of the driver's call and of pitchcopy's route, or 0 if none was made.
    double driver_ns = 0, own_ns = 0;
};

struct PreloadEntries {
    // Does all the work that needs the dynamic loader's lock, so that `prepare` needs none.
    void (*open_driver)() noexcept;
    // Loads the kernels and pins a staging ring. Loading waits for every kernel that runs in the
    // context, so the caller must know that none does.
    void (*prepare)(CUctx_st *context, const pc_options &options) noexcept;
    OfferAnswer (*offer)(const Offer &offer) noexcept;
};

} // namespace pitchcopy

// Null if `version` is not the library's.
extern "C" [[gnu::visibility("default")]] const pitchcopy::PreloadEntries *
pc_private_preload(uint32_t version) noexcept;
