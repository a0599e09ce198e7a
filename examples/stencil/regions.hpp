// How one region of the field gets into a message, and out of one. regions.cpp does it with views,
// and datatypes/regions.cpp with MPI datatypes; a program links one of the two.
#pragma once

#include <pitchcopy.hpp>

namespace pc = pitchcopy;

struct Region {
    pc::Extents<3> offset, extents;

    std::size_t cells() const { return extents[0] * extents[1] * extents[2]; }
};

// `message` has room for the region's cells.
void add_pack(pc::Plan &plan, double *message, const pc::View<double, 3> &field,
              const Region &region);
void add_unpack(pc::Plan &plan, const pc::View<double, 3> &field, const Region &region,
                double *message);
