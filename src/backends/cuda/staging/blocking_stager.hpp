// Staging at full speed: threads work on some slots of a ring while the others cross the link.
#pragma once

#include "gpu/packing.hpp"

namespace pitchcopy::cuda {

uint64_t chunk_bytes_for(uint64_t bytes) noexcept;

// Returns when it is done with the host side. An upload's last slots may still be crossing.
void run_pipeline(const Packing &packing, Ring &ring, const StreamContext &lane);

} // namespace pitchcopy::cuda
