// The two ways in which the host's loops write. A plain value, for any thread.
#pragma once

namespace pitchcopy::host {

enum class Stores {
    cached,    // ordinary stores
    streaming, // non-temporal wherever a whole cache line is written
};

} // namespace pitchcopy::host
