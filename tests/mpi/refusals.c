/* Each refusal names its cause, writes nothing, and leaves `position` and a plan as they were. */
#include "mpi_tests.h"

enum { TYPED_BYTES = 256, START = 4 };

/* Tries both directions, in each form, between a device buffer of TYPED_BYTES and a packed one of
 * `packed_size`. Commits and frees `type`. */
static void expect_refused(MPI_Datatype type, int count, int packed_size, pc_status status,
                           const char *message) {
    type = committed(type);
    buffer typed = buffer_new(DEVICE, TYPED_BYTES), packed = buffer_new(PAGEABLE, 1024);
    pc_plan *plan = plan_new(0);
    int position = START;
    MPI_Count large = START;
#define REFUSED(function, ...)                                                                     \
    EXPECT_STATUS(status, function(__VA_ARGS__, &last_error));                                     \
    EXPECT_MESSAGE(message);                                                                       \
    EXPECT(position == START && large == START)
    REFUSED(pc_mpi_pack, typed.data, count, type, packed.data, packed_size, &position, NULL);
    REFUSED(pc_mpi_unpack, packed.data, packed_size, &position, typed.data, count, type, NULL);
    REFUSED(pc_mpi_pack_c, typed.data, count, type, packed.data, packed_size, &large, NULL);
    REFUSED(pc_mpi_unpack_c, packed.data, packed_size, &large, typed.data, count, type, NULL);
    REFUSED(pc_mpi_plan_add_pack, plan, typed.data, count, type, packed.data, packed_size, &large);
    REFUSED(pc_mpi_plan_add_unpack, plan, packed.data, packed_size, &large, typed.data, count,
            type);
#undef REFUSED
    EXPECT_OK(pc_plan_run(plan, NULL, &last_error));
    EXPECT_BUFFER(&typed);
    EXPECT_BUFFER(&packed);
    pc_plan_destroy(plan);
    buffer_free(&typed);
    buffer_free(&packed);
    MPI_Type_free(&type);
}

static MPI_Datatype strided_ints(int count, MPI_Aint stride) {
    MPI_Datatype type;
    MPI_Type_create_hvector(count, 1, stride, MPI_INT, &type);
    return type;
}

TEST(a_short_packed_buffer) {
    expect_refused(strided_ints(4, 8), 2, START + 31, PC_ERR_OUT_OF_BOUNDS,
                   "_size 35 is 1 bytes short");
    expect_refused(strided_ints(4, 8), 0, START - 1, PC_ERR_OUT_OF_BOUNDS, "position 4 is past");
}

TEST(a_type_that_leaves_its_allocation) {
    expect_refused(strided_ints(33, 8), 1, 1024, PC_ERR_OUT_OF_BOUNDS, "4 bytes past its device");
    expect_refused(strided_ints(2, -8), 1, 1024, PC_ERR_OUT_OF_BOUNDS, "begins at byte -8");

    /* The first entry fits, and must not be copied. */
    MPI_Datatype type;
    MPI_Type_create_hindexed(2, (int[]){1, 2}, (MPI_Aint[]){0, TYPED_BYTES - 4}, MPI_INT, &type);
    expect_refused(type, 1, 1024, PC_ERR_OUT_OF_BOUNDS, "4 bytes past its device");
    MPI_Type_create_hindexed_block(1, 1, (MPI_Aint[]){TYPED_BYTES}, MPI_INT, &type);
    expect_refused(type, 1, 1024, PC_ERR_OUT_OF_BOUNDS, "begins at byte 256");
}

TEST(a_darray_however_deep) {
    MPI_Datatype darray, type;
    MPI_Type_create_darray(2, 0, 1, (int[]){8}, (int[]){MPI_DISTRIBUTE_CYCLIC},
                           (int[]){MPI_DISTRIBUTE_DFLT_DARG}, (int[]){2}, MPI_ORDER_C, MPI_INT,
                           &darray);
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_INT, darray},
                           &type);
    expect_refused(type, 1, 1024, PC_ERR_NOT_SUPPORTED, "darray");
    expect_refused(darray, 1, 1024, PC_ERR_NOT_SUPPORTED, "darray");
}

TEST(nesting_past_the_limit) {
    MPI_Datatype type = strided_ints(1, 4), inner;
    for (int depth = 0; depth < 256; ++depth) {
        inner = type;
        MPI_Type_contiguous(1, inner, &type);
        MPI_Type_free(&inner);
    }
    expect_refused(type, 1, 1024, PC_ERR_NOT_SUPPORTED, "limit of 256 deep");
}

TEST(negative_and_overflowing_numbers) {
    expect_refused(strided_ints(1, 4), -1, 1024, PC_ERR_INVALID_VALUE, "count -1 is negative");
    expect_refused(strided_ints(1, 4), 1, -1, PC_ERR_INVALID_VALUE, "_size -1 is negative");
    expect_refused(strided_ints(2, (MPI_Aint)1 << 60), 16, 1024, PC_ERR_INVALID_VALUE, "overflows");

    int in = 1, out = 0, position = -1;
    EXPECT_STATUS(PC_ERR_INVALID_VALUE,
                  pc_mpi_pack(&in, 1, MPI_INT, &out, 4, &position, NULL, &last_error));
    EXPECT_MESSAGE("position -1 is negative");
    MPI_Count large = 0;
    EXPECT_STATUS(PC_ERR_INVALID_VALUE,
                  pc_mpi_pack_c(&in, INT64_MAX, MPI_INT, &out, 4, &large, NULL, &last_error));
    EXPECT_MESSAGE("overflows");
    EXPECT(out == 0 && position == -1 && large == 0);
}

TEST(null_arguments) {
    int in = 1, out = 0, position = 0;
    MPI_Count large = 0;
    MPI_Datatype inner_part;
    MPI_Type_create_subarray(1, (int[]){1 << 20}, (int[]){1}, (int[]){1 << 19}, MPI_ORDER_C,
                             MPI_INT, &inner_part);
    inner_part = committed(inner_part);
#define INVALID(call, message)                                                                     \
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, call);                                                     \
    EXPECT_MESSAGE(message)
    INVALID(pc_mpi_pack(&in, 1, MPI_DATATYPE_NULL, &out, 4, &position, NULL, &last_error),
            "MPI_DATATYPE_NULL");
    INVALID(pc_mpi_pack(&in, 1, MPI_INT, &out, 4, NULL, NULL, &last_error), "position is NULL");
    INVALID(pc_mpi_pack(&in, 1, MPI_INT, NULL, 4, &position, NULL, &last_error), "out, the packed");
    INVALID(pc_mpi_unpack(NULL, 4, &position, &out, 1, MPI_INT, NULL, &last_error),
            "in, the packed");
    INVALID(pc_mpi_pack(NULL, 1, inner_part, &out, 4, &position, NULL, &last_error),
            "no absolute addresses");
    INVALID(pc_mpi_plan_add_pack(NULL, &in, 1, MPI_INT, &out, 4, &large, &last_error),
            "plan is NULL");
#undef INVALID
    EXPECT(pc_mpi_pack(&in, 1, MPI_INT, &out, 3, &position, NULL, NULL) == PC_ERR_OUT_OF_BOUNDS);
    EXPECT(out == 0 && position == 0 && large == 0);
    MPI_Type_free(&inner_part);
}

TEST(packing_over_the_source) {
    MPI_Datatype type;
    MPI_Type_indexed(2, (int[]){1, 2}, (int[]){0, 2}, MPI_INT, &type);
    type = committed(type);
    int values[] = {1, 2, 3, 4, 5, 6}, position = 3 * sizeof(int);
    EXPECT_STATUS(PC_ERR_OVERLAP, pc_mpi_pack(values, 1, type, values, sizeof values, &position,
                                              NULL, &last_error));
    EXPECT(values[3] == 4 && values[4] == 5 && position == 3 * sizeof(int));
    MPI_Type_free(&type);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_packed_buffer),
        cmocka_unit_test(a_type_that_leaves_its_allocation),
        cmocka_unit_test(a_darray_however_deep),
        cmocka_unit_test(nesting_past_the_limit),
        cmocka_unit_test(negative_and_overflowing_numbers),
        cmocka_unit_test(null_arguments),
        cmocka_unit_test(packing_over_the_source),
    };
    start_mpi();
    return finish_mpi(RUN_TESTS(tests));
}
