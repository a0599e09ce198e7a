// Judges the copies that the preload library offers, and runs those that gain.
//
// The program did not ask for pitchcopy, so unlike the library's own copies these never load
// kernels, pin memory or retain a context, and never wait where the driver would not. A copy that
// would need any of that is declined. Any thread may call these; they throw a Failure.
#pragma once

#include "core/offer.hpp"
#include "core/transfer.hpp"

namespace pitchcopy::cuda {

// Opens the driver's library, without initialising it.
void open_for_offers() noexcept;

// Loads the kernels and pins one ring, in a context where nothing runs yet.
void prepare_for_offers(CUctx_st *handle, const pc_options &options);

// Notes the kinds of memory in `answer`, and declines what can be told from those, the context and
// the stream. Otherwise gives `would_take`; placing the copy then has no effect on any context.
Verdict screen_offer(const Offer &offer, OfferAnswer &answer);

// For a screened offer, with its checked and placed transfer. Notes the estimates in `answer`.
Verdict take_if_faster(const Transfer &transfer, const Offer &offer, OfferAnswer &answer);

} // namespace pitchcopy::cuda
