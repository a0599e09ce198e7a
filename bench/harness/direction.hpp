// The kinds of memory, and the six directions between them.
#pragma once

#include <pitchcopy.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace pitchcopy::bench {

enum class Memory { device, pinned, pageable };

constexpr pc_memory declared(Memory memory) {
    return memory == Memory::device ? PC_MEMORY_DEVICE : PC_MEMORY_HOST;
}

struct Direction {
    const char *name;
    Memory src, dst;

    constexpr bool operator==(const Direction &other) const {
        return src == other.src && dst == other.dst;
    }
    constexpr bool has_pageable_side() const {
        return src == Memory::pageable || dst == Memory::pageable;
    }
};

inline constexpr Direction d2d{"d2d", Memory::device, Memory::device};
inline constexpr Direction h2d_pinned{"h2d_pinned", Memory::pinned, Memory::device};
inline constexpr Direction d2h_pinned{"d2h_pinned", Memory::device, Memory::pinned};
inline constexpr Direction h2d_pageable{"h2d_pageable", Memory::pageable, Memory::device};
inline constexpr Direction d2h_pageable{"d2h_pageable", Memory::device, Memory::pageable};
inline constexpr Direction h2h{"h2h", Memory::pageable, Memory::pageable};
inline constexpr std::array all_directions{d2d,          h2d_pinned,   d2h_pinned,
                                           h2d_pageable, d2h_pageable, h2h};

// What bounds a direction's speed: across the link, pageable memory is judged against pinned.
constexpr Direction fastest_form(Direction direction) {
    if (direction == h2d_pageable)
        return h2d_pinned;
    return direction == d2h_pageable ? d2h_pinned : direction;
}

// An empty filter admits every name.
inline bool admits(const std::vector<std::string> &filter, const std::string &name) {
    return filter.empty() || std::find(filter.begin(), filter.end(), name) != filter.end();
}

inline std::vector<std::string> direction_names() {
    std::vector<std::string> names;
    names.reserve(all_directions.size());
    for (const Direction &direction : all_directions)
        names.emplace_back(direction.name);
    return names;
}

inline std::vector<Direction> directions_named(const std::vector<std::string> &filter) {
    std::vector<Direction> directions;
    for (const Direction &direction : all_directions)
        if (admits(filter, direction.name))
            directions.push_back(direction);
    return directions;
}

} // namespace pitchcopy::bench
