/* Seeded random datatypes, from every constructor that pitchcopy-mpi takes. */
#include "mpi_tests.h"

enum { MOST_ENTRIES = 6, LARGEST_SIZE = 4096, LARGEST_EXTENT = 1 << 15 };

typedef enum constructor {
    CONTIGUOUS,
    VECTOR,
    HVECTOR,
    SUBARRAY,
    INDEXED,
    HINDEXED,
    INDEXED_BLOCK,
    HINDEXED_BLOCK,
    STRUCT,
    RESIZED,
    DUP,
    CONSTRUCTORS
} constructor;

static const char *const constructor_names[] = {
    "contiguous",    "vector",         "hvector", "subarray", "indexed", "hindexed",
    "indexed_block", "hindexed_block", "struct",  "resized",  "dup"};

static int between(int low, int high) {
    return low + (int)random_between(0, (uint64_t)(high - low));
}

static MPI_Aint reach_of(MPI_Datatype type) {
    MPI_Aint lower_bound = 0, extent = 0, true_extent = 0;
    MPI_Type_get_extent(type, &lower_bound, &extent);
    MPI_Type_get_true_extent(type, &lower_bound, &true_extent);
    return labs(extent) > true_extent ? labs(extent) : true_extent;
}

static MPI_Datatype predefined(FILE *text) {
    const MPI_Datatype types[] = {MPI_BYTE,      MPI_CHAR,       MPI_SHORT,
                                  MPI_INT,       MPI_FLOAT,      MPI_DOUBLE,
                                  MPI_SHORT_INT, MPI_DOUBLE_INT, MPI_C_DOUBLE_COMPLEX};
    MPI_Datatype type = types[between(0, COUNT(types) - 1)];
    char name[MPI_MAX_OBJECT_NAME];
    int length = 0;
    MPI_Type_get_name(type, name, &length);
    fputs(name, text);
    return type;
}

static void release(MPI_Datatype type) {
    int integers = 0, addresses = 0, types = 0, combiner = 0;
    MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
    if (combiner != MPI_COMBINER_NAMED)
        MPI_Type_free(&type);
}

/* Mostly clear of a block of `block` units, in either direction; now and then within it. */
static int random_stride(int block) {
    const int stride = one_in(10) ? between(0, block) : block + (one_in(3) ? 0 : between(1, 5));
    return one_in(4) ? -stride : stride;
}

static MPI_Datatype nested_type(int depth, FILE *text);

static MPI_Datatype subarray_of(MPI_Datatype element, FILE *text) {
    int sizes[4], subsizes[4], starts[4];
    const int rank = between(1, 4), order = one_in(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    for (int axis = 0; axis < rank; ++axis) {
        sizes[axis] = between(1, 5);
        subsizes[axis] = between(1, sizes[axis]);
        starts[axis] = between(0, sizes[axis] - subsizes[axis]);
        fprintf(text, ", %d+%d/%d", starts[axis], subsizes[axis], sizes[axis]);
    }
    fputs(order == MPI_ORDER_C ? ", C" : ", Fortran", text);
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_subarray(rank, sizes, subsizes, starts, order, element, &type);
    return type;
}

static MPI_Datatype list_of(constructor kind, MPI_Datatype element, int depth, FILE *text) {
    const bool in_bytes = kind == HINDEXED || kind == HINDEXED_BLOCK || kind == STRUCT;
    const bool regular = one_in(4), one_length = kind == INDEXED_BLOCK || kind == HINDEXED_BLOCK;
    const int count = between(1, MOST_ENTRIES), length = between(1, 3), gap = between(0, 3);
    int lengths[MOST_ENTRIES], displacements[MOST_ENTRIES], next = between(-8, 8);
    MPI_Aint byte_displacements[MOST_ENTRIES];
    MPI_Datatype types[MOST_ENTRIES], type = MPI_DATATYPE_NULL;

    /* Entries take their places in a shuffled order. */
    uint64_t order[MOST_ENTRIES] = {0, 1, 2, 3, 4, 5};
    if (one_in(2))
        random_shuffle(order, (size_t)count);
    for (int i = 0; i < count; ++i) {
        const uint64_t at = order[i];
        fprintf(text, ", [%d] ", (int)at);
        types[at] = kind == STRUCT && i > 0 && !regular ? nested_type(depth - 1, text) : element;
        lengths[at] = regular || one_length ? length : between(i == 0, 3);
        byte_displacements[at] = displacements[at] = next;
        fprintf(text, " %d@%d", lengths[at], next);
        next += lengths[at] * (in_bytes ? (int)reach_of(types[at]) : 1);
        next += regular ? gap : one_in(2) ? 0 : between(-1, 9);
    }

    if (kind == INDEXED)
        MPI_Type_indexed(count, lengths, displacements, element, &type);
    else if (kind == HINDEXED)
        MPI_Type_create_hindexed(count, lengths, byte_displacements, element, &type);
    else if (kind == INDEXED_BLOCK)
        MPI_Type_create_indexed_block(count, length, displacements, element, &type);
    else if (kind == HINDEXED_BLOCK)
        MPI_Type_create_hindexed_block(count, length, byte_displacements, element, &type);
    else
        MPI_Type_create_struct(count, lengths, byte_displacements, types, &type);
    for (int i = 0; i < count; ++i) {
        if (types[i] != element)
            release(types[i]);
    }
    return type;
}

static MPI_Datatype constructed(constructor kind, MPI_Datatype element, int depth, FILE *text) {
    const int count = between(1, 6), length = between(1, 3), reach = (int)reach_of(element);
    MPI_Datatype type = MPI_DATATYPE_NULL;
    if (kind == CONTIGUOUS) {
        fprintf(text, ", %d", count);
        MPI_Type_contiguous(count, element, &type);
    } else if (kind == VECTOR) {
        const int stride = random_stride(length);
        fprintf(text, ", %d, %d, %d", count, length, stride);
        MPI_Type_vector(count, length, stride, element, &type);
    } else if (kind == HVECTOR) {
        const int stride = random_stride(length * reach);
        fprintf(text, ", %d, %d, %d", count, length, stride);
        MPI_Type_create_hvector(count, length, stride, element, &type);
    } else if (kind == RESIZED) {
        /* A short extent interleaves the elements, as for the columns of a matrix. */
        const int lower_bound = between(-8, 8);
        int extent = one_in(4) ? 8 : random_stride(reach);
#ifdef MPICH
        /* Given nested negative extents, MPICH 4.0 packs from outside the bounds that it reports.
         */
        extent = abs(extent);
#endif
        fprintf(text, ", %d, %d", lower_bound, extent);
        MPI_Type_create_resized(element, lower_bound, extent, &type);
    } else if (kind == DUP) {
        MPI_Type_dup(element, &type);
    } else {
        type = kind == SUBARRAY ? subarray_of(element, text) : list_of(kind, element, depth, text);
    }
    return type;
}

static MPI_Datatype nested_type(int depth, FILE *text) {
    if (depth == 0 || one_in(8))
        return predefined(text);
    const constructor kind = (constructor)between(0, CONSTRUCTORS - 1);
    fprintf(text, "%s(", constructor_names[kind]);
    MPI_Datatype element = nested_type(depth - 1, text);
    int size = 0;
    MPI_Type_size(element, &size);
    const bool large = size > LARGEST_SIZE / 16 || reach_of(element) > LARGEST_EXTENT / 16;
    fputs(large ? " as dup" : "", text);
    MPI_Datatype type = constructed(large ? DUP : kind, element, depth, text);
    fputs(")", text);
    release(element);
    return type;
}

MPI_Datatype random_type(int depth, char *text, size_t capacity) {
    FILE *stream = fmemopen(text, capacity, "w");
    MPI_Datatype nested = nested_type(depth, stream), type = MPI_DATATYPE_NULL;
    fclose(stream);
    MPI_Type_dup(nested, &type);
    release(nested);
    return committed(type);
}
