/* The interface between pitchcopy and a back end: the built-in ones and plugins alike.
 *
 * The library checks and simplifies each copy, asks the back ends whose memory it touches, and
 * hands it to that back end as a job. A back end sees checked input alone.
 *
 *  - Any thread may call any entry, several at once. An entry leaves the thread's current GPU
 *    context as it found it, and lets no exception out.
 *  - `error` is never NULL, and arrives zeroed with both indices PC_NO_INDEX. On failure, write
 *    its message and, if there is one, its driver_code. The status is the value returned.
 *  - Return PC_ERR_DRIVER or PC_ERR_INTERNAL once a byte may have been written, and no other.
 *  - Devices are the back end's own ordinals, from 0.
 *  - The library owns every struct here. Those with a `struct_size`, and pc_transfer, grow at the
 *    end; touch no field that lies past the size. The others never change.
 */
#ifndef PITCHCOPY_BACKEND_H
#define PITCHCOPY_BACKEND_H

#include <pitchcopy.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PC_BACKEND_ABI 1u

/* ---- Where memory is ---- */

typedef uint32_t pc_kind;
#define PC_KIND_PAGEABLE 0u /* from `locate`: not mine */
#define PC_KIND_PINNED 1u
#define PC_KIND_DEVICE 2u
#define PC_KIND_MANAGED 3u
#define PC_KIND_ARRAY 4u
#define PC_KIND_UNMAPPED 5u /* from `locate` alone: a hole in a reserved range */

#define PC_ACCESS_READ 1u
#define PC_ACCESS_WRITE 2u

/* All zeros for pageable memory. */
typedef struct pc_place {
    pc_kind kind;
    uint32_t access; /* PC_ACCESS_, as the memory's own device has it */
    int32_t device;
    uint32_t reserved;
    uint64_t begin, end; /* the addresses of the allocation, or of the whole reserved range */
    uint64_t identity;   /* differs for a later allocation at the same address; 0 if unknown */
    uint64_t words[2];   /* the back end's own; equal throughout an allocation */
} pc_place;

/* Arrives zeroed but for its size and `stream`. */
typedef struct pc_location {
    uint32_t struct_size;
    uint32_t texel_bytes; /* arrays */
    pc_place place;
    /* Where a range is mapped piece by piece, the piece that holds the address; the library asks
     * again for each other piece that a copy touches. Zeros stand for the whole range. */
    uint64_t mapped_begin, mapped_end;
    uint64_t array_extent[3]; /* texels, rows, and slices or layers; each at least 1 */
    /* An input, since 1.1: the stream of the async call that asks, if it is certain to be this
     * back end's; else 0. Memory that a graph allocates may be known only to the capture on it. */
    pc_stream stream;
} pc_location;

/* ---- What to copy ---- */

typedef struct pc_side {
    uint64_t address; /* of the row at index (0, 0, ...); or an array's handle */
    int64_t stride[PC_MAX_RANK];
    /* NULL, or one for each of the transfer's copies, added to `address` modulo 2^64. Both sides
     * have offsets or neither has, and arrays never do. */
    const uint64_t *offsets;
    uint64_t origin[3]; /* arrays: in bytes, rows and slices */
    pc_place place;
} pc_side;

#define PC_FORM_2D 1u
#define PC_FORM_3D 2u
#define PC_FORM_ND 3u

/* One side's indices. */
typedef struct pc_index_list {
    uint64_t address;    /* of the values; 0 stands for 0, 1, 2, ... */
    uint32_t value_size; /* 4 or 8, signed; the address is a multiple of it */
    uint32_t reserved;
    int64_t stride; /* bytes from block to block */
    uint64_t limit; /* blocks below this were checked, and no other may be touched; may be 0 */
    /* Device or managed. Or pageable, beside device indices on the other side: the library's own
     * copy of host indices, valid as long as the transfer. */
    pc_place place;
} pc_index_list;

/* Indices that must be read in stream order; pitchcopy.h has the rules. Transfers that share one
 * pc_indexing are adjacent in their job and have one shape: they are the buffers of one call. */
typedef struct pc_indexing {
    uint32_t struct_size;
    uint32_t flags; /* PC_INDEX_ */
    pc_index_list dst, src;
    uint64_t count;         /* pairs, or the most there are; above 0 */
    uint64_t count_address; /* 0, or where the true count is */
    uint32_t count_size;
    uint32_t reserved;
    uint64_t rejected_address; /* 0, or a uint64_t counter */
    pc_place count_place, rejected_place;
} pc_indexing;

/* `count` copies of one shape. Each moves `row_bytes` adjacent bytes for every index (i, j, ...)
 * below `extent`, at address + i * stride[0] + j * stride[1] + ... on each side. Nothing is empty.
 *
 * Extents are at least 2, destination strides are positive and ascend, and source strides have any
 * sign. With an array on a side, the rank is instead always 2: rows, then slices, at least 1 each.
 *
 * No byte of a job is written twice, or both read and written, so any order of work is right. A
 * pageable side may lie in part in pinned memory. */
typedef struct pc_transfer {
    uint32_t form; /* PC_FORM_: the entry point that described it */
    uint32_t rank;
    uint64_t row_bytes;
    uint64_t extent[PC_MAX_RANK];
    uint64_t count; /* 1 without offsets */
    pc_side dst, src;
    /* Since 1.1, and NULL unless the back end has PC_FEATURE_INDEXING. Then `count` is 1, the sides
     * describe block 0, and that shape is copied once for each pair of indices. */
    const pc_indexing *indexing;
} pc_transfer;

/* Some byte of the job is both read and written: read them all before writing any. Only for a
 * back end with PC_FEATURE_OVERLAP. */
#define PC_JOB_OVERLAPS 1u

/* Valid during the call. Where `compiled` is set, its transfers stay valid until `release`. */
typedef struct pc_job {
    uint32_t struct_size;
    uint32_t transfer_size; /* the distance between transfers; see pc_job_transfer */
    const pc_transfer *transfers;
    uint64_t count;            /* 0 only in `explain` and the graph entries */
    const pc_options *options; /* never NULL, and at least version 1's size */
    void *compiled;            /* from `compile`, or NULL */
    uint64_t flags;            /* PC_JOB_; since 1.1 */
} pc_job;

static inline const pc_transfer *pc_job_transfer(const pc_job *job, uint64_t index) {
    return (const pc_transfer *)(const void *)((const char *)job->transfers +
                                               index * job->transfer_size);
}

/* ---- What the library lends; valid for the life of the process ---- */

typedef struct pc_services {
    uint32_t struct_size;
    uint32_t library_version;
    /* The library's threaded copy, for memory that the CPU can touch. It ignores places, takes
     * axes in any order and of any extent above 0, calls no driver and cannot fail. It reads
     * nothing after the transfer's `src`. */
    void (*host_copy)(const pc_transfer *transfer, uint32_t max_host_threads);
    /* NULL unless PITCHCOPY_LOG is set. Prints one line. */
    void (*log)(const pc_transfer *transfer, const char *route, const char *reason);
} pc_services;

/* ---- What a back end provides ---- */

#define PC_FEATURE_INDEXING 1u /* takes transfers with `indexing` */
#define PC_FEATURE_OVERLAP 2u  /* takes jobs with PC_JOB_OVERLAPS */
#define PC_FEATURE_DEFERRED 4u /* takes PC_FLAG_DEFERRED, which is cleared for other back ends */

/* Arrives zeroed but for its size. An optional entry that is left NULL makes its public namesake
 * give PC_ERR_NOT_SUPPORTED, unless its comment says otherwise. */
typedef struct pc_backend {
    uint32_t struct_size; /* the library's; init replaces it with the bytes that it knows */
    uint32_t abi;         /* init sets it to the version that it accepted */
    const char *name;     /* required: static, unique, and 1 to 31 characters */

    /* Required. Says what `address` is, or leaves `location` alone if it is not this back end's.
     * Never initialises a driver. With no driver it fails for PC_MEMORY_DEVICE and
     * PC_MEMORY_ARRAY, and for PC_MEMORY_AUTO only if the driver has been lost since it was live.
     * For PC_MEMORY_ARRAY, `address` is a handle. */
    pc_status (*locate)(uint64_t address, pc_memory declared, pc_location *location,
                        pc_error *error);
    /* Required. Keeps pitchcopy.h's table of when a call waits. Host to host copies come here too
     * when they must be ordered with a stream. */
    pc_status (*run)(const pc_job *job, pc_error *error);

    /* Makes reusable state for a plan's transfers, for use with any options. Without these two,
     * `compiled` is always NULL. `release` never blocks, and harms no queued run or graph. */
    pc_status (*compile)(const pc_job *job, void **compiled, pc_error *error);
    void (*release)(void *compiled);
    /* Writes pc_plan_explain's text; `capacity` is at least 1. Without it, the library names the
     * back end and counts the copies. */
    pc_status (*explain)(const pc_job *job, char *text, size_t capacity, pc_error *error);

    /* The node must outlive the job and its compiled state. */
    pc_status (*graph_add)(pc_graph_node *node, pc_graph graph, const pc_graph_node *dependencies,
                           size_t count, const pc_job *job, pc_error *error);
    pc_status (*graph_set)(pc_graph_exec exec, pc_graph_node node, const pc_job *job,
                           pc_error *error);

    /* Without device_count, the back end has no devices. The library fills in info->backend. */
    pc_status (*device_count)(int32_t *count, pc_error *error);
    pc_status (*device_info)(int32_t device, pc_device_info *info, pc_error *error);

    /* Rows and their bytes are above 0, and their product fits in 63 bits. `pitch` may be NULL. */
    pc_status (*alloc)(void **pointer, uint64_t *pitch, uint64_t row_bytes, uint64_t rows,
                       pc_memory memory, int32_t device, pc_error *error);
    /* `pointer` is the start of an allocation, which `locate` has just placed. */
    pc_status (*free)(void *pointer, const pc_place *place, pc_error *error);

    pc_status (*stream_create)(pc_stream *stream, int32_t device, pc_error *error);
    pc_status (*stream_synchronize)(pc_stream stream, int32_t device, pc_error *error);
    pc_status (*stream_destroy)(pc_stream stream, int32_t device, pc_error *error);

    /* Without these, there is nothing to do. */
    pc_status (*prepare)(int32_t device, pc_error *error);
    void (*trim)(void);

    /* Lines of "key: value" on the driver found, or why none was, and the symbols that it lacks;
     * `capacity` is at least 1. Without it, the text is empty. */
    void (*describe)(char *text, size_t capacity);

    uint64_t features; /* PC_FEATURE_; since 1.1 */
} pc_backend;

/* The shortest table: up to and including `run`. */
#define PC_BACKEND_MIN_SIZE 32u

/* A plugin's one export. The library offers each ABI version that it speaks, newest first; decline
 * one with PC_ERR_NOT_SUPPORTED. It touches no driver, and may be called more than once. */
typedef pc_status (*pc_backend_init_fn)(uint32_t abi, const pc_services *services,
                                        pc_backend *table, pc_error *error);
#if defined(__GNUC__)
__attribute__((visibility("default")))
#endif
pc_status
pc_backend_init(uint32_t abi, const pc_services *services, pc_backend *table, pc_error *error);

/* Exported by the library: each back end's name and `describe` text, cut to `capacity` bytes. */
pc_status pc_backend_describe(char *text, size_t capacity, pc_error *error);

#ifdef __cplusplus
}
#endif

#endif
