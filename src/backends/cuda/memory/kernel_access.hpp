// What the schedule must know about a transfer's memory, and only the driver can say. Above all,
// whether a kernel may touch it: one that strays poisons its whole context. Any thread may ask.
#pragma once

#include "backends/cuda/driver/context.hpp"
#include "gpu/route_inputs.hpp"

namespace pitchcopy::cuda {

// `context` is current. In the usual case, memory of that context, it calls no driver. A transfer
// that is `batched` never goes to the driver's own pageable copy, which saves one question.
gpu::MemoryAccess memory_access(const Transfer &transfer, const Context &context, bool batched);

} // namespace pitchcopy::cuda
