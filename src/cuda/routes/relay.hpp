// Staging for a call that may only queue. Workers are started in stream order, and left to it: the
// stream moves some chunks while they copy others, and waits for a signal from them for each.
#pragma once

#include "cuda/routes/packing.hpp"

namespace pitchcopy::cuda {

// The host side is pinned, and the stream is not capturing.
void run_relay(const Packing &packing, Ring &ring, const Lane &lane);

} // namespace pitchcopy::cuda
