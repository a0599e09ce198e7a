// Reserves a vector's memory ahead of a change, so that the change itself cannot fail half way. It
// needs exclusive use of the vector.
#pragma once

#include <algorithm>
#include <vector>

namespace pitchcopy {

// Unlike a bare reserve, grows geometrically.
template <class Item, class Allocator>
void reserve_more(std::vector<Item, Allocator> &items, size_t more) {
    if (items.capacity() - items.size() < more)
        items.reserve(std::max(items.size() + more, 2 * items.capacity()));
}

} // namespace pitchcopy
