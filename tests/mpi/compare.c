/* One pack and one unpack, beside MPI's own. */
#include "mpi_tests.h"

MPI_Datatype committed(MPI_Datatype type) {
    MPI_Type_commit(&type);
    return type;
}

static pc_status pack_or_unpack(const comparison *c, bool packs, void *typed, const buffer *packed,
                                int *position) {
    const pc_options options = c->stream ? async_on(c->stream) : blocking_on(NULL);
    const int size = (int)packed->size;
    MPI_Count large_position = *position;
    pc_status status = PC_OK;
    if (c->form == INT_FORM) {
        status = packs ? pc_mpi_pack(typed, c->count, c->type, packed->data, size, position,
                                     &options, &last_error)
                       : pc_mpi_unpack(packed->data, size, position, typed, c->count, c->type,
                                       &options, &last_error);
    } else if (c->form == LARGE_FORM) {
        status = packs ? pc_mpi_pack_c(typed, c->count, c->type, packed->data, size,
                                       &large_position, &options, &last_error)
                       : pc_mpi_unpack_c(packed->data, size, &large_position, typed, c->count,
                                         c->type, &options, &last_error);
        *position = (int)large_position;
    } else {
        pc_plan *plan = plan_new(0);
        status = packs ? pc_mpi_plan_add_pack(plan, typed, c->count, c->type, packed->data, size,
                                              &large_position, &last_error)
                       : pc_mpi_plan_add_unpack(plan, packed->data, size, &large_position, typed,
                                                c->count, c->type, &last_error);
        /* A plan finds overlap between its copies only when it runs. */
        if (status == PC_OK)
            status = pc_plan_run(plan, &options, &last_error);
        if (status == PC_OK)
            *position = (int)large_position;
        pc_plan_destroy(plan);
    }
    if (c->stream)
        CU(cuStreamSynchronize, c->stream);
    return status;
}

/* MPI lets a buffer's address lie outside the memory that its type describes. */
static void *displaced(uint8_t *data, MPI_Aint by) {
    return (void *)((uintptr_t)data + (uintptr_t)by);
}

/* How many different bytes the entries cover, as MPI sees it. */
static size_t covered_bytes(const comparison *c, size_t span, MPI_Aint lowest, size_t bytes) {
    uint8_t *ones = malloc(bytes + 1), *marks = calloc(span, 1);
    int position = 0;
    size_t covered = 0;
    memset(ones, 1, bytes);
    MPI_Unpack(ones, (int)bytes + 1, &position, displaced(marks, -lowest), c->count, c->type,
               MPI_COMM_SELF);
    for (size_t i = 0; i < span; ++i)
        covered += marks[i];
    free(ones);
    free(marks);
    return covered;
}

bool expect_same_as_mpi(const comparison *c) {
    MPI_Aint lower_bound = 0, extent = 0, true_lower_bound = 0, true_extent = 0;
    int size = 0;
    MPI_Type_size(c->type, &size);
    MPI_Type_get_extent(c->type, &lower_bound, &extent);
    MPI_Type_get_true_extent(c->type, &true_lower_bound, &true_extent);
    const size_t bytes = (size_t)size * (size_t)c->count;

    /* On the heap the buffer fits the entries exactly. Elsewhere it also holds the address. */
    const MPI_Aint last = bytes ? (c->count - 1) * extent : 0;
    MPI_Aint lowest = bytes ? true_lower_bound + (last < 0 ? last : 0) : 0;
    MPI_Aint end = bytes ? true_lower_bound + true_extent + (last > 0 ? last : 0) : 1;
    if (c->typed_kind != PAGEABLE) {
        lowest = lowest < 0 ? lowest : 0;
        end = end > 0 ? end : 0;
    }
    const int start = (int)random_between(1, 9);
    buffer typed = buffer_new(c->typed_kind, (size_t)(end - lowest));
    buffer packed = buffer_new(c->packed_kind, (size_t)start + bytes);
    void *address = displaced(typed.data, -lowest);
    void *expected_address = displaced(typed.expected, -lowest);

    int position = start, expected_position = start;
    MPI_Pack(expected_address, c->count, c->type, packed.expected, (int)packed.size,
             &expected_position, MPI_COMM_SELF);
    EXPECT_OK(pack_or_unpack(c, true, address, &packed, &position));
    EXPECT(position == expected_position);
    EXPECT_BUFFER(&packed);
    EXPECT_BUFFER(&typed);

    random_fill(packed.expected, packed.size);
    buffer_store(&packed);
    position = expected_position = start;
    const bool disjoint = covered_bytes(c, typed.size, lowest, bytes) == bytes;
    if (disjoint)
        MPI_Unpack(packed.expected, (int)packed.size, &expected_position, expected_address,
                   c->count, c->type, MPI_COMM_SELF);
    EXPECT_STATUS(disjoint ? PC_OK : PC_ERR_OVERLAP,
                  pack_or_unpack(c, false, address, &packed, &position));
    EXPECT(position == expected_position);
    EXPECT_BUFFER(&typed);
    EXPECT_BUFFER(&packed);
    buffer_free(&typed);
    buffer_free(&packed);
    return disjoint;
}
