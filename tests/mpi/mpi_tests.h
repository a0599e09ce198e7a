/* What the tests of pitchcopy-mpi share. They run against the MPI that it was built with. */
#ifndef TESTS_MPI_MPI_TESTS_H
#define TESTS_MPI_MPI_TESTS_H

#include "support/support.h"

#include <pitchcopy/mpi.h>

/* A new, committed type of up to `depth` nested constructors, and of a few KiB at most. Its entries
 * may overlap. `text` gets a description of it. */
MPI_Datatype random_type(int depth, char *text, size_t capacity);

typedef enum form { INT_FORM, LARGE_FORM, PLAN_FORM, FORMS } form;

typedef struct comparison {
    MPI_Datatype type;
    int count;
    memory_kind typed_kind, packed_kind;
    form form;
    CUstream stream; /* NULL for a blocking copy */
} comparison;

/* Packs, then unpacks, between exact-fit buffers, and expects the bytes and the position that MPI
 * gives. If the entries overlap, it expects unpacking to be refused, and returns false. */
bool expect_same_as_mpi(const comparison *c);

MPI_Datatype committed(MPI_Datatype type);

/* Each also expects a call outside MPI's lifetime to be refused. The second returns `status`. */
void start_mpi(void);
int finish_mpi(int status);

#endif
