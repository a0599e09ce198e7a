// Takes or declines the copies that the preload library offers.
#include "api/boundary.hpp"

#include "api/offer.hpp"

#include <pitchcopy/compat/base.h>

#include <cuda.h>

namespace pitchcopy {
namespace {

template <class Function, class... Arguments>
bool ask_driver(const char *name, Arguments... arguments) {
    auto *function = reinterpret_cast<Function *>(pc_compat_driver_symbol(name));
    return function != nullptr && function(arguments...) == CUDA_SUCCESS;
}
#define PC_ASK(name, ...) ask_driver<decltype(name)>(#name, __VA_ARGS__)

pc_kind kind_at(const void *pointer, pc_memory memory, CUcontext &owner) {
    if (memory == PC_MEMORY_ARRAY)
        return PC_KIND_ARRAY;
    unsigned type = 0, managed = 0;
    CUpointer_attribute which[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_CONTEXT};
    void *values[] = {&type, &managed, &owner};
    if (!PC_ASK(cuPointerGetAttributes, 3U, which, values, reinterpret_cast<CUdeviceptr>(pointer)))
        return unknown_kind;
    if (managed != 0)
        return PC_KIND_MANAGED;
    return type == 0                    ? PC_KIND_PAGEABLE
           : type == CU_MEMORYTYPE_HOST ? PC_KIND_PINNED
                                        : PC_KIND_DEVICE;
}

Verdict judge(const Offer &offer, OfferAnswer &answer) {
    CUcontext current = nullptr, dst_owner = nullptr, src_owner = nullptr;
    const pc_kind dst = answer.dst_kind = kind_at(offer.dst, offer.params.dst_memory, dst_owner);
    const pc_kind src = answer.src_kind = kind_at(offer.src, offer.params.src_memory, src_owner);
    if (offer.mode == OfferMode::classify)
        return Verdict::small;
    if (dst > PC_KIND_DEVICE || src > PC_KIND_DEVICE ||
        (dst != PC_KIND_DEVICE && src != PC_KIND_DEVICE))
        return Verdict::other_memory;
    if (!PC_ASK(cuCtxGetCurrent, &current) || current == nullptr ||
        (dst_owner != nullptr && dst_owner != current) ||
        (src_owner != nullptr && src_owner != current))
        return Verdict::other_context;
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    if (!PC_ASK(cuStreamIsCapturing, reinterpret_cast<CUstream>(offer.options.stream), &capture) ||
        capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return Verdict::capturing;
    const bool pageable = dst == PC_KIND_PAGEABLE || src == PC_KIND_PAGEABLE;
    if (!pageable && (offer.params.width > 64 || offer.params.height * offer.params.depth < 32768))
        return Verdict::no_gain;
    if (offer.mode == OfferMode::predict)
        return Verdict::would_take;
    pc_options options = offer.options;
    if (dst == src)
        options.flags |= PC_FLAG_ASYNC;
    const pc_status status = pc_memcpy3d(offer.dst, offer.src, &offer.params, &options, nullptr);
    return status == PC_OK                  ? Verdict::taken
           : status <= PC_ERR_NOT_SUPPORTED ? Verdict::unusual
                                            : Verdict::failed;
}

OfferAnswer answer_offer(const Offer &offer) noexcept {
    OfferAnswer answer{};
    answer.verdict = judge(offer, answer);
    return answer;
}

void open_for_preload() noexcept {
    pc_compat_driver_symbol("cuInit");
}

void prepare_for_preload(CUcontext context, const pc_options & /*options*/) noexcept {
    CUdevice device = 0;
    if (!ask_driver<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2", context))
        return;
    if (PC_ASK(cuCtxGetDevice, &device))
        pc_prepare(device, nullptr);
    ask_driver<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2", &context);
}

} // namespace
} // namespace pitchcopy

const pitchcopy::PreloadEntries *pc_private_preload(uint32_t version) noexcept {
    using namespace pitchcopy;
    static constexpr PreloadEntries entries{open_for_preload, prepare_for_preload, answer_offer};
    return version == offer_version ? &entries : nullptr;
}
