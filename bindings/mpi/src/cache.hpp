// Keeps each datatype's decoded form as an MPI attribute, which the datatype owns. Any thread that
// may call MPI may call this.
#pragma once

#include "decode.hpp"

namespace pitchcopy::mpi {

// Decodes at first use. The result lasts until `type` is freed. Also gives the summary of its
// layout, which spares most calls from reading the result at all.
const DecodedType &decoded_type(MPI_Datatype type, Addressing addressing, Summary &summary);

} // namespace pitchcopy::mpi
