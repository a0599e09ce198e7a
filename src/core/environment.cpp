#include "core/environment.hpp"

#include <algorithm>

namespace pitchcopy {

bool parse_switch(std::string_view value) noexcept {
    return !value.empty() && value != "0";
}

std::vector<std::string> parse_paths(std::string_view value) {
    std::vector<std::string> paths;
    for (size_t begin = 0; begin < value.size();) {
        const size_t end = std::min(value.find(':', begin), value.size());
        if (end > begin)
            paths.emplace_back(value.substr(begin, end - begin));
        begin = end + 1;
    }
    return paths;
}

} // namespace pitchcopy
