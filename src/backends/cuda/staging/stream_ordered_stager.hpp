// Staging that needs only queueing. Workers are started in stream order, and left to it: the
// stream moves some chunks while they copy others, and waits for a signal from them for each.
#pragma once

#include "gpu/packing.hpp"

namespace pitchcopy::cuda {

unsigned relay_workers(const Packing &packing, const StreamContext &lane) noexcept;

// Whether the stream has done all its earlier work. Only a blocking copy waits for that.
bool stream_keeps_up(Ring &ring, const StreamContext &lane);

// The host side is pinned, and the stream is not capturing. `meanwhile`, if there is one, queues
// other work for the link to do while the workers are on their first lap.
void run_relay(const Packing &packing, std::function<void()> meanwhile, bool keeps_up, Ring &ring,
               const StreamContext &lane);

} // namespace pitchcopy::cuda
