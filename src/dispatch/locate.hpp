// Asking the back ends whose an address is.
#pragma once

#include "dispatch/backend.hpp"

namespace pitchcopy {

struct Located {
    const Backend *owner; // null, with a blank location, if no back end claims it
    pc_location location;
};

// Asks one back end, and throws if it fails.
pc_location locate_in(const Backend &backend, uint64_t address, pc_memory declared);

// Asks each GPU back end until one claims the address; `preferred`, if there is one, first.
Located locate(uint64_t address, pc_memory declared, const Backend *preferred);

} // namespace pitchcopy
