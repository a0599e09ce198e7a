// The library's side of the private interface to the preload library; see core/offer.hpp.
#include "api/boundary.hpp"

#include "backends/cuda/exec/offer.hpp"
#include "core/check.hpp"
#include "core/params.hpp"
#include "dispatch/place.hpp"
#include "dispatch/registry.hpp"

namespace pitchcopy {
namespace {

Verdict judge_offer(const Offer &offer, OfferAnswer &answer) {
    const Verdict screened = cuda::screen_offer(offer, answer);
    if (screened != Verdict::would_take)
        return screened;
    Request request = describe(offer.params);
    check_copies(request, offer.dst, offer.src);
    place(request, {{&cuda_backend(), 0}, nullptr, nullptr});
    if (request.copies_onto_themselves != 0)
        return Verdict::unusual;
    return cuda::take_if_faster(request.transfer, offer, answer);
}

OfferAnswer answer_offer(const Offer &offer) noexcept {
    OfferAnswer answer{};
    const pc_status status = entered(nullptr, [&] { answer.verdict = judge_offer(offer, answer); });
    if (status != PC_OK) {
        const bool refused = status == PC_ERR_INVALID_VALUE || status == PC_ERR_OUT_OF_BOUNDS ||
                             status == PC_ERR_OVERLAP || status == PC_ERR_NOT_SUPPORTED;
        answer.verdict = refused ? Verdict::unusual : Verdict::failed;
    }
    return answer;
}

void open_for_offers() noexcept {
    entered(nullptr, [] {
        cuda_backend();
        cuda::open_for_offers();
    });
}

// What cannot be had now is done without: the copies that would need it are declined.
void prepare_for_offers(CUctx_st *context, const pc_options &options) noexcept {
    entered(nullptr, [&] { cuda::prepare_for_offers(context, options); });
}

} // namespace
} // namespace pitchcopy

const pitchcopy::PreloadEntries *pc_private_preload(uint32_t version) noexcept {
    using namespace pitchcopy;
    static constexpr PreloadEntries entries{open_for_offers, prepare_for_offers, answer_offer};
    return version == offer_version ? &entries : nullptr;
}
