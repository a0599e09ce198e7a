// The state of one search for overlap between copies: a 16-byte Region for each side of each copy,
// the distinct shapes, the work budget and the result. find_clash owns it, on the calling thread.
#pragma once

#include "core/overlap/shape.hpp"

#include <vector>

namespace pitchcopy::overlap {

struct Region {
    uint64_t address; // of the lowest byte
    uint32_t shape;   // in Search::shapes
    uint32_t index : 31;
    uint32_t writes : 1;
};

// Functions that take a Search return true when it is over, with the reason in `clash`.
struct Search {
    std::vector<Shape> shapes;
    Budget budget;
    Clash clash{Overlap::none, PC_NO_INDEX, PC_NO_INDEX};
};

inline Interval range_of(const Search &search, Region region) {
    return {region.address, region.address + search.shapes[region.shape].last};
}

inline bool conclude(Search &search, Overlap overlap, Region a, Region b) {
    if (overlap == Overlap::none)
        return false;
    const uint64_t first = a.index;
    const uint64_t second = b.index;
    search.clash = first > second ? Clash{overlap, first, second} : Clash{overlap, second, first};
    return true;
}

inline bool may_clash(Region a, Region b) {
    return (a.writes != 0 || b.writes != 0) && a.index != b.index;
}

inline bool compare_exactly(Search &search, Region a, Region b) {
    return may_clash(a, b) &&
           conclude(search,
                    share_a_byte(search.shapes[a.shape], a.address, search.shapes[b.shape],
                                 b.address, search.budget),
                    a, b);
}

// Projects regions onto one modulus. Neighbours mostly have the same shape, so it keeps the last.
class Projector {
public:
    Projector(const Search &search, uint64_t modulus, uint64_t origin)
        : shapes_(search.shapes.data()), modulus_(modulus), origin_(origin) {}

    // The region lies at or above the origin.
    Interval operator()(Region region) {
        if (region.shape != shape_) {
            shape_ = region.shape;
            projection_ = Projection(shapes_[shape_], modulus_);
        }
        return projection_.at(region.address - origin_);
    }

private:
    const Shape *shapes_;
    uint64_t modulus_, origin_;
    uint32_t shape_ = UINT32_MAX;
    Projection projection_;
};

} // namespace pitchcopy::overlap
