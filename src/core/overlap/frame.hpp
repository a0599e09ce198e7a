// Coordinates in which regions are boxes: the address, and its remainders by three moduli.
#pragma once

#include "core/overlap/regions.hpp"

namespace pitchcopy::overlap {

constexpr size_t dimensions = 4;

// A modulus for each dimension. The first is `unbounded`, and 1 marks one that is not in use.
using Frame = std::array<uint64_t, dimensions>;

constexpr size_t sample_size = 12;
using Sample = std::array<Region, sample_size>;

// The moduli, among the sample's strides and their common factors, that part most of its pairs.
// A poor choice costs time, never exactness.
Frame choose_frame(Search &search, const Sample &sample);

} // namespace pitchcopy::overlap
