// `pitchcopy info`: the library, its back ends and their devices.
#pragma once

namespace pitchcopy::tool {

void print_info();

} // namespace pitchcopy::tool
