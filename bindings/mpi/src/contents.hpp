// How a datatype was constructed, as MPI reports it. This file and cache.cpp make all the MPI
// calls. A Contents owns the handles that MPI gives it. Use it on a thread that may call MPI.
#pragma once

#include "layout.hpp"

#include <mpi.h>

#include <cstdint>
#include <vector>

namespace pitchcopy::mpi {

// Throws unless `result` is MPI_SUCCESS.
void check_mpi(int result, const char *function);

int64_t size_of(MPI_Datatype type);
int64_t extent_of(MPI_Datatype type);
ByteRange true_bounds_of(MPI_Datatype type);

// Whether types of this combiner are MPI's own, which have no parts and are never freed.
bool is_predefined(int combiner);

class Contents {
public:
    explicit Contents(MPI_Datatype type);
    Contents(const Contents &) = delete;
    Contents &operator=(const Contents &) = delete;
    ~Contents();

    int combiner = MPI_COMBINER_NAMED;
    // The constructor's counts, strides and displacements, in the order of its parameters.
    std::vector<int64_t> numbers;
    std::vector<MPI_Datatype> types;
};

} // namespace pitchcopy::mpi
