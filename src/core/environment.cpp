#include "core/environment.hpp"

#include <algorithm>

namespace pitchcopy {
namespace {

// Unlike std::tolower, the same in every locale.
char ascii_lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

} // namespace

bool parse_switch(std::string_view value) noexcept {
    constexpr std::string_view off[] = {"", "0", "off", "no", "false"};
    return std::ranges::none_of(off, [&](std::string_view word) {
        return std::ranges::equal(value, word, {}, ascii_lower);
    });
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
