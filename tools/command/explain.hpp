// `pitchcopy explain`: a copy's layout and route, or why it is refused.
#pragma once

#include "region.hpp"

namespace pitchcopy::tool {

struct ExplainSettings {
    std::string direction; // empty: device to device if there is a device, else host to host
    int32_t device = 0;
    bool no_kernels = false;
};

// Throws a refusal.
void print_explanation(const Region &region, const ExplainSettings &settings);

} // namespace pitchcopy::tool
