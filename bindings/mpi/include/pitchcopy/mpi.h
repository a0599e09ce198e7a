/* MPI_Pack and MPI_Unpack for host or GPU memory on either side. Link with pitchcopy-mpi.
 *
 * The packed bytes are those of MPI_Pack between ranks of one architecture. A datatype is decoded
 * at its first use, and the result is kept as an attribute that is deleted with it.
 *
 * Each function calls MPI, so call it between MPI_Init and MPI_Finalize, from a thread that may
 * call MPI. `options` and `error` are as in <pitchcopy.h>, and may be NULL. `position` advances on
 * success alone, and at once even if the copy is only queued.
 */
#ifndef PITCHCOPY_MPI_H
#define PITCHCOPY_MPI_H

#include <mpi.h>
#include <pitchcopy.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Packs `count` elements of `type` from `in`, which may be MPI_BOTTOM, to `out` + *position. */
pc_status pc_mpi_pack(const void *in, int count, MPI_Datatype type, void *out, int out_size,
                      int *position, const pc_options *options, pc_error *error);
/* The reverse. A type that would write a byte twice is PC_ERR_OVERLAP. */
pc_status pc_mpi_unpack(const void *in, int in_size, int *position, void *out, int count,
                        MPI_Datatype type, const pc_options *options, pc_error *error);

/* For counts and sizes past 2^31. Named as in MPI 4, though MPI 3 is enough. */
pc_status pc_mpi_pack_c(const void *in, MPI_Count count, MPI_Datatype type, void *out,
                        MPI_Count out_size, MPI_Count *position, const pc_options *options,
                        pc_error *error);
pc_status pc_mpi_unpack_c(const void *in, MPI_Count in_size, MPI_Count *position, void *out,
                          MPI_Count count, MPI_Datatype type, const pc_options *options,
                          pc_error *error);

/* Add the same copies to a plan, which then needs neither the type nor MPI. A refusal leaves the
 * plan as it was, unless the plan is full or host memory ran out: clear it after those. */
pc_status pc_mpi_plan_add_pack(pc_plan *plan, const void *in, MPI_Count count, MPI_Datatype type,
                               void *out, MPI_Count out_size, MPI_Count *position, pc_error *error);
pc_status pc_mpi_plan_add_unpack(pc_plan *plan, const void *in, MPI_Count in_size,
                                 MPI_Count *position, void *out, MPI_Count count, MPI_Datatype type,
                                 pc_error *error);

#ifdef __cplusplus
}
#endif

#endif
