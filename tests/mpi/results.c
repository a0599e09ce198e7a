/* What pitchcopy-mpi copies, and what it costs to describe. */
#include "mpi_tests.h"

#include <malloc.h>
#include <stdatomic.h>
#include <sys/mman.h>

/* MPI's profiling interface lets the test see when a type is decoded. */
static atomic_int contents_calls;
#if MPI_VERSION >= 4
int MPI_Type_get_contents_c(MPI_Datatype datatype, MPI_Count max_integers, MPI_Count max_addresses,
                            MPI_Count max_large_counts, MPI_Count max_datatypes,
                            int array_of_integers[], MPI_Aint array_of_addresses[],
                            MPI_Count array_of_large_counts[], MPI_Datatype array_of_datatypes[]) {
    ++contents_calls;
    return PMPI_Type_get_contents_c(datatype, max_integers, max_addresses, max_large_counts,
                                    max_datatypes, array_of_integers, array_of_addresses,
                                    array_of_large_counts, array_of_datatypes);
}
#else
int MPI_Type_get_contents(MPI_Datatype mtype, int max_integers, int max_addresses,
                          int max_datatypes, int array_of_integers[], MPI_Aint array_of_addresses[],
                          MPI_Datatype array_of_datatypes[]) {
    ++contents_calls;
    return PMPI_Type_get_contents(mtype, max_integers, max_addresses, max_datatypes,
                                  array_of_integers, array_of_addresses, array_of_datatypes);
}
#endif

/* Commits `type`, compares it in each form from host and device memory, and frees it. */
static void expect_type_works(MPI_Datatype type, int count) {
    type = committed(type);
    for (form each = INT_FORM; each < FORMS; ++each) {
        EXPECT(expect_same_as_mpi(&(comparison){type, count, PAGEABLE, PAGEABLE, each, NULL}));
        EXPECT(expect_same_as_mpi(&(comparison){type, count, DEVICE, PINNED, each, NULL}));
    }
    MPI_Type_free(&type);
}

TEST(random_nested_types_agree_with_mpi) {
    static const memory_kind kinds[] = {DEVICE, PINNED, PAGEABLE};
    const size_t cases = scaled(1500, 1500);
    size_t unpacked = 0;
    CUstream stream = stream_new();
    for (size_t i = 0; i < cases; ++i) {
        char text[960];
        comparison c = {.type = random_type((int)random_between(1, 5), text, sizeof text)};
        c.count = one_in(2) ? 1 : (int)random_between(0, 4);
        c.typed_kind = RANDOM_PICK(kinds);
        c.packed_kind = RANDOM_PICK(kinds);
        c.form = (form)random_between(0, FORMS - 1);
        c.stream = one_in(3) ? stream : NULL;
        note("case %zu, %s and %s, form %d: %d of %s", i, kind_name(c.typed_kind),
             kind_name(c.packed_kind), c.form, c.count, text);
        unpacked += expect_same_as_mpi(&c);
        MPI_Type_free(&c.type);
    }
    EXPECT(unpacked >= cases / 2);
    CU(cuStreamDestroy, stream);
}

TEST(predefined_types_need_no_constructor) {
    MPI_Datatype types[] = {MPI_BYTE,      MPI_PACKED,     MPI_DOUBLE,   MPI_2INT,
                            MPI_SHORT_INT, MPI_DOUBLE_INT, MPI_LONG_INT, MPI_DATATYPE_NULL};
    MPI_Type_create_f90_real(10, 100, &types[COUNT(types) - 1]);
    for (size_t i = 0; i < COUNT(types); ++i) {
        note("type %zu", i);
        EXPECT(expect_same_as_mpi(&(comparison){types[i], 7, DEVICE, PAGEABLE, INT_FORM, NULL}));
    }
}

TEST(empty_types_and_counts_copy_nothing) {
    MPI_Datatype empty, type;
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_create_struct(3, (int[]){1, 2, 1}, (MPI_Aint[]){0, 4, 12},
                           (MPI_Datatype[]){MPI_INT, empty, MPI_INT}, &type);
    expect_type_works(type, 3);
    int position = 0;
    empty = committed(empty);
    EXPECT_OK(pc_mpi_pack(NULL, 5, empty, NULL, 0, &position, NULL, &last_error));
    EXPECT_OK(pc_mpi_unpack(NULL, 0, &position, NULL, 0, MPI_INT, NULL, &last_error));
    EXPECT(position == 0);
    MPI_Type_free(&empty);
}

TEST(resized_columns_transpose_a_matrix) {
    MPI_Datatype column, type;
    MPI_Type_vector(40, 1, 30, MPI_DOUBLE, &column);
    MPI_Type_create_resized(column, 0, sizeof(double), &type);
    MPI_Type_free(&column);
    expect_type_works(type, 30);
}

/* Open MPI 4 and MPICH disagree about this one. */
TEST(a_stride_of_one_byte_backward) {
    MPI_Datatype type;
    MPI_Type_vector(6, 1, -1, MPI_CHAR, &type);
    expect_type_works(type, 2);
}

TEST(more_than_eight_axes) {
    MPI_Datatype type, inner;
    MPI_Type_indexed(3, (int[]){1, 1, 1}, (int[]){0, 2, 7}, MPI_CHAR, &type);
    for (MPI_Aint axis = 0, stride = 9; axis < 10; ++axis, stride = 2 * stride + 1) {
        inner = type;
        MPI_Type_create_hvector(2, 1, stride, inner, &type);
        MPI_Type_free(&inner);
    }
    expect_type_works(type, 1);
}

TEST(absolute_addresses_may_span_allocations_and_kinds) {
    static const memory_kind kinds[] = {PAGEABLE, DEVICE, DEVICE, PINNED};
    enum { PARTS = COUNT(kinds), BYTES = 512 };
    buffer parts[PARTS], packed = buffer_new(DEVICE, PARTS * BYTES);
    MPI_Aint addresses[PARTS];
    for (size_t i = 0; i < PARTS; ++i) {
        parts[i] = buffer_new(kinds[i], BYTES);
        MPI_Get_address(parts[i].data, &addresses[i]);
    }
    /* Any two addresses look like a stride. */
    for (int count = 2; count <= PARTS; ++count) {
        MPI_Datatype type;
        MPI_Type_create_hindexed_block(count, BYTES, addresses, MPI_BYTE, &type);
        type = committed(type);
        int position = 0;
        EXPECT_OK(pc_mpi_pack(MPI_BOTTOM, 1, type, packed.data, PARTS * BYTES, &position, NULL,
                              &last_error));
        for (int i = 0; i < count; ++i)
            memcpy(packed.expected + i * BYTES, parts[i].expected, BYTES);
        EXPECT_BUFFER(&packed);

        random_fill(packed.expected, packed.size);
        buffer_store(&packed);
        position = 0;
        EXPECT_OK(pc_mpi_unpack(packed.data, PARTS * BYTES, &position, MPI_BOTTOM, 1, type, NULL,
                                &last_error));
        EXPECT(position == count * BYTES);
        for (int i = 0; i < count; ++i) {
            memcpy(parts[i].expected, packed.expected + i * BYTES, BYTES);
            EXPECT_BUFFER(&parts[i]);
        }
        MPI_Type_free(&type);
    }
    for (size_t i = 0; i < PARTS; ++i)
        buffer_free(&parts[i]);
    buffer_free(&packed);
}

TEST(the_address_may_lie_outside_the_allocation) {
    const MPI_Aint far = (MPI_Aint)1 << 44;
    MPI_Datatype type;
    MPI_Type_create_hindexed_block(1, 64, &far, MPI_BYTE, &type);
    type = committed(type);
    buffer typed = buffer_new(DEVICE, 64);
    uint8_t packed[64];
    int position = 0;
    EXPECT_OK(pc_mpi_pack((void *)((uintptr_t)typed.data - (uintptr_t)far), 1, type, packed,
                          sizeof packed, &position, NULL, &last_error));
    EXPECT_BYTES(packed, typed.expected, sizeof packed);
    buffer_free(&typed);
    MPI_Type_free(&type);
}

static void pack_every_other_int(size_t number, void *type) {
    const int in[] = {(int)number, -1, 7};
    int out[2] = {0}, position = 0;
    EXPECT_OK(
        pc_mpi_pack(in, 1, *(MPI_Datatype *)type, out, sizeof out, &position, NULL, &last_error));
    EXPECT(out[0] == (int)number && out[1] == 7);
}

TEST(a_type_is_decoded_once) {
    MPI_Datatype type;
    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    type = committed(type);
    contents_calls = 0;
    for (size_t i = 0; i < 3; ++i)
        pack_every_other_int(i, &type);
    EXPECT(contents_calls == 1);
    MPI_Type_free(&type);
}

TEST(threads_may_race_to_a_first_use) {
    for (int round = 0; round < 50; ++round) {
        MPI_Datatype type;
        MPI_Type_vector(2, 1, 2, MPI_INT, &type);
        type = committed(type);
        in_threads(4, pack_every_other_int, &type);
        MPI_Type_free(&type);
    }
}

static int64_t heap_in_use(void) {
    const struct mallinfo2 info = mallinfo2();
    return (int64_t)(info.uordblks + info.hblkhd);
}

/* Address space with no memory behind it until it is touched. */
static uint8_t *reserve(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    EXPECT(pages != MAP_FAILED);
    return pages;
}

/* Expects the decoded type and a plan of it to take under 64 KiB together, and frees the type. */
static void expect_small_description(MPI_Datatype type, MPI_Count count, MPI_Count bytes) {
    const size_t room = 16 * GIB;
    uint8_t *typed = reserve(room), *packed = reserve(room);
    type = committed(type);
    pc_plan *plan = plan_new(0);
    MPI_Count position = 0;
    const int64_t before = heap_in_use();
    EXPECT_OK(pc_mpi_plan_add_pack(plan, typed, count, type, packed, (MPI_Count)room, &position,
                                   &last_error));
    EXPECT_AT_MOST(heap_in_use() - before, 64 * KIB);
    EXPECT(position == bytes);
    pc_plan_destroy(plan);
    MPI_Type_free(&type);
    munmap(typed, room);
    munmap(packed, room);
}

TEST(regular_types_become_strides) {
    MPI_Datatype type;
    MPI_Type_vector(100000000, 1, 2, MPI_DOUBLE, &type);
    expect_small_description(type, 1, 800000000);

    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8},
                           (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE}, &type);
    expect_small_description(type, 1000000000, 9000000000);

    /* A box of a volume, written out as a list. */
    enum { BLOCKS = 100 * 200 };
    static int displacements[BLOCKS];
    for (int i = 0; i < BLOCKS; ++i)
        displacements[i] = i / 100 * 4096 + i % 100 * 16;
    MPI_Type_create_indexed_block(BLOCKS, 3, displacements, MPI_FLOAT, &type);
    expect_small_description(type, 1, BLOCKS * 3 * sizeof(float));
}

TEST(positions_and_strides_may_pass_32_bits) {
    const size_t far = 5 * GIB;
    uint8_t *typed = reserve(2 * far), *packed = reserve(2 * far);
    MPI_Datatype type;
    MPI_Type_create_hvector(2, 1, (MPI_Aint)far, MPI_BYTE, &type);
    type = committed(type);
    typed[0] = 1;
    typed[far] = 2;
    MPI_Count position = (MPI_Count)far;
    EXPECT_OK(pc_mpi_pack_c(typed, 1, type, packed, position + 2, &position, NULL, &last_error));
    EXPECT(position == (MPI_Count)far + 2 && packed[far] == 1 && packed[far + 1] == 2);
    position = (MPI_Count)far;
    EXPECT_OK(
        pc_mpi_unpack_c(packed, position + 2, &position, typed + 1, 1, type, NULL, &last_error));
    EXPECT(typed[1] == 1 && typed[far + 1] == 2);
    MPI_Type_free(&type);
    munmap(typed, 2 * far);
    munmap(packed, 2 * far);
}

#if MPI_VERSION >= 4
TEST(types_from_the_large_count_constructors) {
    const MPI_Count lengths[] = {2, 1, 3}, places[] = {40, 0, 16}, sizes[] = {5, 6, 7};
    MPI_Datatype types[9];
    MPI_Type_contiguous_c(5, MPI_INT, &types[0]);
    MPI_Type_vector_c(5, 2, 3, MPI_INT, &types[1]);
    MPI_Type_create_hvector_c(5, 2, 12, MPI_INT, &types[2]);
    MPI_Type_indexed_c(3, lengths, places, MPI_INT, &types[3]);
    MPI_Type_create_hindexed_c(3, lengths, places, MPI_INT, &types[4]);
    MPI_Type_create_indexed_block_c(3, 2, places, MPI_INT, &types[5]);
    MPI_Type_create_hindexed_block_c(3, 2, places, MPI_INT, &types[6]);
    MPI_Type_create_struct_c(3, lengths, places, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE, MPI_CHAR},
                             &types[7]);
    MPI_Type_create_subarray_c(3, sizes, lengths, (MPI_Count[]){1, 4, 2}, MPI_ORDER_FORTRAN,
                               MPI_INT, &types[8]);
    for (size_t i = 0; i < COUNT(types); ++i) {
        note("type %zu", i);
        expect_type_works(types[i], 2);
    }
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_nested_types_agree_with_mpi),
        cmocka_unit_test(predefined_types_need_no_constructor),
        cmocka_unit_test(empty_types_and_counts_copy_nothing),
        cmocka_unit_test(resized_columns_transpose_a_matrix),
        cmocka_unit_test(a_stride_of_one_byte_backward),
        cmocka_unit_test(more_than_eight_axes),
        cmocka_unit_test(absolute_addresses_may_span_allocations_and_kinds),
        cmocka_unit_test(the_address_may_lie_outside_the_allocation),
        cmocka_unit_test(a_type_is_decoded_once),
        cmocka_unit_test(threads_may_race_to_a_first_use),
        cmocka_unit_test(regular_types_become_strides),
        cmocka_unit_test(positions_and_strides_may_pass_32_bits),
#if MPI_VERSION >= 4
        cmocka_unit_test(types_from_the_large_count_constructors),
#endif
    };
    start_mpi();
    return finish_mpi(RUN_TESTS(tests));
}
