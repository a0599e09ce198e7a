// Parses the values of the library's environment variables; others read them. Pure functions, which
// any thread may call.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pitchcopy {

// PITCHCOPY_LOG: off when empty, "0", "off", "no" or "false", in any letter case.
bool parse_switch(std::string_view value) noexcept;

// PITCHCOPY_BACKENDS: separated by colons. Empty entries are dropped.
std::vector<std::string> parse_paths(std::string_view value);

} // namespace pitchcopy
