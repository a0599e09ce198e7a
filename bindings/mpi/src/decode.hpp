// Turns an MPI datatype into a Layout, by walking the constructors that made it. Call it on a
// thread that may call MPI.
#pragma once

#include "layout.hpp"

#include <mpi.h>

namespace pitchcopy::mpi {

// What a type's displacements count from: a buffer, or MPI_BOTTOM. From MPI_BOTTOM, each entry of
// a list may lie in an allocation of its own.
enum class Addressing { relative, absolute };

struct DecodedType {
    Layout layout;  // of one element
    int64_t extent; // from one element to the next
};

DecodedType decode(MPI_Datatype type, Addressing addressing);

} // namespace pitchcopy::mpi
