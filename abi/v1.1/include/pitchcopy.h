/* pitchcopy: checked, fast 2D, 3D and strided copies between host and GPU memory.
 *
 * For every function:
 *  - Any thread may call it. The thread's current GPU context is left as it was found.
 *  - Bytes between rows are never written.
 *  - `options` and `error` may be NULL. `error` is written only on failure.
 *  - Zero a struct, then set `struct_size` to its sizeof. Structs grow only at the end, 8 bytes at
 *    a time. A size below version 1's is PC_ERR_INVALID_VALUE; fields that an older caller lacks
 *    read as zero; a flag or non-zero field that this library does not know is
 *    PC_ERR_NOT_SUPPORTED. In an output struct, fields that it does not know are left alone.
 */
#ifndef PITCHCOPY_H
#define PITCHCOPY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Version and errors ---- */

#define PC_VERSION 10100u /* major * 10000 + minor * 100 + patch */
uint32_t pc_version(void);

/* Any non-zero value is a failure. After PC_ERR_DRIVER or PC_ERR_INTERNAL the destination region
 * may be partly written. After any other, no byte was written and no work queued. */
typedef int32_t pc_status;
#define PC_OK 0
#define PC_ERR_INVALID_VALUE 1 /* a NULL, a missing field, fields that disagree, or overflow */
#define PC_ERR_OUT_OF_BOUNDS 2 /* the region leaves the stated size, allocation or array */
#define PC_ERR_OVERLAP 3       /* a byte would be written twice, or both read and written */
#define PC_ERR_NOT_SUPPORTED 4 /* valid, but past a limit, or the driver lacks a function */
#define PC_ERR_NO_DRIVER 5     /* absent, a stub, shut down, or lost to fork */
#define PC_ERR_NO_DEVICE 6
#define PC_ERR_OUT_OF_MEMORY 7
#define PC_ERR_DRIVER 8 /* see pc_error.driver_code */
#define PC_ERR_INTERNAL 9

/* A static string for any value; never NULL. */
const char *pc_error_string(pc_status status);

#define PC_NO_INDEX UINT64_MAX

/* Owned by the caller; its size never changes. */
typedef struct pc_error {
    pc_status status;
    int32_t driver_code;  /* the driver's own result, or 0 */
    uint64_t index;       /* which copy of a plan or list, or which index; or PC_NO_INDEX */
    uint64_t other_index; /* the copy that it overlaps; or PC_NO_INDEX */
    uint64_t reserved[3];
    char message[464]; /* names the field, its value and the limit that it broke */
} pc_error;

/* ---- Where and how a copy runs ---- */

/* Memory that contradicts its declared kind is PC_ERR_INVALID_VALUE. Managed memory is both. */
typedef uint32_t pc_memory;
#define PC_MEMORY_AUTO 0u /* ask the driver. To it, freed device memory looks like host memory */
#define PC_MEMORY_HOST 1u /* pageable or pinned */
#define PC_MEMORY_DEVICE 2u
#define PC_MEMORY_ARRAY 3u /* 2D and 3D: the pointer is a CUarray; pitch, height, size unused */

/* A CUstream or cudaStream_t. 0 is the legacy default stream; 2 is the per-thread one. */
typedef uintptr_t pc_stream;

/* Without PC_FLAG_ASYNC, every byte has landed on return. With it:
 *
 *   device or pinned to device, device to pinned   returns once queued
 *   pageable on one side                           may wait; is done with that side on return
 *   host to host                                   copies in the call, after waiting for the
 *                                                  stream, unless it is 0 and both are pageable
 *   any of these, on a capturing stream            is recorded, not run
 *
 * The first kernel used in a context waits for the kernels running there; see pc_prepare. After
 * that, a copy of device or pinned memory waits for no stream, and uses no host thread. */
#define PC_FLAG_ASYNC 1u
/* Use the copy engines alone, leaving the multiprocessors to the caller. */
#define PC_FLAG_NO_KERNELS 2u
/* With PC_FLAG_ASYNC, or PC_ERR_INVALID_VALUE. The caller keeps its pageable memory alive, and a
 * source unchanged, until the stream has passed the copy, as for pinned memory. In return the call
 * only queues: host threads pack or unpack when the stream gets there. They may also help with
 * sparse rows of pinned memory. If threads or buffers cannot be had, the call waits instead.
 *
 * It uses no host function, so those of other streams do not hold it up. The worker threads are
 * shared by the whole process. A pageable to pageable copy on stream 0 is still made in the call.
 */
#define PC_FLAG_DEFERRED 4u

typedef struct pc_options {
    uint32_t struct_size;
    uint32_t flags; /* PC_FLAG_ */
    pc_stream stream;
    uint32_t max_blocks;       /* cap on a kernel's thread blocks; 0 is no cap */
    uint32_t max_host_threads; /* the caller's included; 0 lets the library pick */
    uint32_t backend;          /* from pc_backend_load; 0: the memory decides, else CUDA */
    uint32_t reserved;
} pc_options;

/* ---- Copies ----
 *
 * Nothing about a region is assumed: a forgotten element size, pitch or size is refused by name.
 * `width`, `src_x` and `dst_x` count elements of `element_size` bytes. Pitches, strides, offsets
 * and sizes are always bytes. Origins count from 0.
 *
 * `src_size` and `dst_size` are the bytes available from each pointer upward; 0 is an empty
 * buffer, so PC_ERR_OUT_OF_BOUNDS. Device memory is also checked against the allocation that holds
 * the pointer; so is pinned memory, if its size is unknown. Overlap is judged by address. A region
 * copied exactly onto itself is left as it is.
 */

#define PC_SIZE_UNKNOWN UINT64_MAX

#define PC_ALLOW_EMPTY 1u     /* a zero extent copies nothing and succeeds; pointers may be NULL */
#define PC_ALLOW_BROADCAST 2u /* ND: a zero source stride repeats its element; all zeros fill */
/* The result is as if every source byte had been read before any was written, as in memmove.
 * Writing a byte twice is still refused. It costs nothing unless the sides do overlap; then the
 * copy goes through scratch memory of at most its own size. */
#define PC_ALLOW_OVERLAP 4u

/* On each side, (x + width) * element_size <= pitch < 2^63, or PC_ERR_INVALID_VALUE. In an array,
 * x and width must come to whole texels. */
typedef struct pc_memcpy2d_params {
    uint32_t struct_size;
    uint32_t flags; /* PC_ALLOW_ */
    uint64_t element_size;
    uint64_t width, height;
    uint64_t src_pitch, dst_pitch;
    uint64_t src_x, src_y;
    uint64_t dst_x, dst_y;
    uint64_t src_size, dst_size;
    pc_memory src_memory, dst_memory;
} pc_memcpy2d_params;

/* As in 2D, and y + height <= src_height or dst_height, the rows in that side's whole slice. */
typedef struct pc_memcpy3d_params {
    uint32_t struct_size;
    uint32_t flags;
    uint64_t element_size;
    uint64_t width, height, depth;
    uint64_t src_pitch, dst_pitch;
    uint64_t src_height, dst_height;
    uint64_t src_x, src_y, src_z;
    uint64_t dst_x, dst_y, dst_z;
    uint64_t src_size, dst_size;
    pc_memory src_memory, dst_memory;
} pc_memcpy3d_params;

#define PC_MAX_RANK 8u

/* Element (i, j, ...) lies at pointer + offset + i * stride[0] + j * stride[1] + ...
 * Axes come in any order, and entries past `rank` must be 0. Rank 0 is one element. A negative
 * stride flips; it may lead below the pointer only if that side's size is PC_SIZE_UNKNOWN. */
typedef struct pc_memcpynd_params {
    uint32_t struct_size;
    uint32_t flags;
    uint64_t element_size;
    uint64_t rank;
    uint64_t extent[PC_MAX_RANK];
    int64_t src_stride[PC_MAX_RANK], dst_stride[PC_MAX_RANK];
    uint64_t src_offset, dst_offset;
    uint64_t src_size, dst_size;
    pc_memory src_memory, dst_memory;
} pc_memcpynd_params;

pc_status pc_memcpy2d(void *dst, const void *src, const pc_memcpy2d_params *params,
                      const pc_options *options, pc_error *error);
pc_status pc_memcpy3d(void *dst, const void *src, const pc_memcpy3d_params *params,
                      const pc_options *options, pc_error *error);
pc_status pc_memcpynd(void *dst, const void *src, const pc_memcpynd_params *params,
                      const pc_options *options, pc_error *error);

#define PC_MAX_STRIDED_RANK 64u

/* As pc_memcpynd_params, with `rank` entries behind each pointer. They are read during the call,
 * and may be NULL for rank 0. Axes are merged first; what still has more than PC_MAX_RANK is copied
 * all the same. */
typedef struct pc_strided_params {
    uint32_t struct_size;
    uint32_t flags;
    uint64_t element_size;
    uint64_t rank;
    const uint64_t *extent;
    const int64_t *src_stride, *dst_stride;
    uint64_t src_offset, dst_offset;
    uint64_t src_size, dst_size;
    pc_memory src_memory, dst_memory;
} pc_strided_params;

pc_status pc_memcpy_strided(void *dst, const void *src, const pc_strided_params *params,
                            const pc_options *options, pc_error *error);

/* ---- Lists: many unrelated copies in one call, in no order ----
 *
 * As a plan that is run once: `plan_flags` are those of pc_plan_create, at most 2^24 copies are
 * taken, and a refusal names its copy in pc_error.index. The arrays are host memory, read during
 * the call, and may be NULL if `count` is 0.
 */

/* Flat copies of sizes[i] bytes; one of 0 bytes is skipped. Neighbours that adjoin on both sides
 * are merged. */
pc_status pc_memcpy_batch(void *const *dsts, const void *const *srcs, const size_t *sizes,
                          size_t count, uint32_t plan_flags, const pc_options *options,
                          pc_error *error);
/* Strided copies. `params` is an array of `count` structs with one struct_size. */
pc_status pc_memcpy_batchnd(void *const *dsts, const void *const *srcs,
                            const pc_memcpynd_params *params, size_t count, uint32_t plan_flags,
                            const pc_options *options, pc_error *error);

/* ---- Indexed copies: gather, scatter or both, over many buffers at once ----
 *
 * For each b below `buffers` and each i below the count, block src.values[i] of srcs[b] goes to
 * block dst.values[i] of dsts[b]. `block` describes block 0 of every buffer, and its sizes are the
 * bytes available from each pointer. Blocks 0 to limit - 1 of every buffer are checked during the
 * call, so no index can lead outside them; no two of the destination's may overlap. The pointer
 * lists are read during the call. At most 2^16 buffers and 2^30 pairs are taken.
 *
 * Indices in host memory, pinned or not, are read during the call. One out of range is
 * PC_ERR_OUT_OF_BOUNDS, as is a count above the limit of a side without values. A destination
 * block that is written twice is PC_ERR_OVERLAP, and so is a block that is both read and written,
 * unless block->flags has PC_ALLOW_OVERLAP. pc_error.index is the position in the indices.
 *
 * Indices in device or managed memory are read when the stream reaches the copy, and at each
 * replay of a graph; they must stay alive until then. The call waits for them only if a side is
 * pageable or no kernel can run. A pair with an index out of range is skipped, and counted in
 * `rejected`. If a destination index repeats, each byte of that block comes from one of its
 * sources. If any block of `dsts` may share bytes with any block of `srcs`, the copy needs
 * PC_ALLOW_OVERLAP in block->flags, or PC_INDEX_DISJOINT.
 */

typedef struct pc_indices {
    const void *values;  /* adjacent signed integers; NULL stands for 0, 1, 2, ... */
    uint32_t value_size; /* 4 or 8; unused without values */
    pc_memory memory;    /* of the values */
    int64_t stride;      /* bytes from block i to block i + 1 */
    uint64_t limit;      /* how many blocks each buffer has */
} pc_indices;

/* A negative index is out of range, unless one of these two is set. */
#define PC_INDEX_SKIP_NEGATIVE 1u /* it is padding: the pair is skipped, and not counted */
#define PC_INDEX_WRAP_NEGATIVE 2u /* it counts from the end: -1 is block limit - 1 */
/* The caller promises that no block is written twice, or both read and written. */
#define PC_INDEX_DISJOINT 4u
/* Values count from 1, as in Fortran and Julia: 1 is subtracted before any other rule applies, so
 * 0 is negative. Not with PC_INDEX_WRAP_NEGATIVE. */
#define PC_INDEX_FROM_ONE 8u

typedef struct pc_indexed_params {
    uint32_t struct_size;
    uint32_t flags; /* PC_INDEX_ */
    pc_indices dst, src;
    uint64_t count; /* pairs of indices; 0 copies nothing. With device_count, the most there are */
    /* NULL, or a signed integer in device memory that is read with the indices: only that many
     * pairs are copied. It is clamped to between 0 and `count`. */
    const void *device_count;
    uint32_t device_count_size; /* 4 or 8; unused without device_count */
    uint32_t reserved;
    /* NULL, or a counter in device or pinned memory. Each pair that is skipped for an index out of
     * range adds 1 to it, in stream order, however many buffers there are. */
    uint64_t *rejected;
} pc_indexed_params;

pc_status pc_memcpy_indexed(void *const *dsts, const void *const *srcs, size_t buffers,
                            const pc_memcpynd_params *block, const pc_indexed_params *indices,
                            const pc_options *options, pc_error *error);

/* ---- Checking parameters, with no buffer and no driver ---- */

typedef struct pc_layout {
    uint32_t struct_size;
    uint32_t reserved;
    uint64_t bytes;             /* copied */
    int64_t src_begin, src_end; /* the bytes touched lie in [pointer + begin, pointer + end) */
    int64_t dst_begin, dst_end;
    uint64_t src_slice_stride, dst_slice_stride; /* 3D; otherwise 0 */
    char text[256];                              /* "2D[480x100, src_pitch=512, dst_pitch=512]" */
} pc_layout;

/* `layout` may be NULL. It is filled for refused parameters too: figures saturate, and an empty
 * region gives zeros. */
pc_status pc_check2d(const pc_memcpy2d_params *params, pc_layout *layout, pc_error *error);
pc_status pc_check3d(const pc_memcpy3d_params *params, pc_layout *layout, pc_error *error);
pc_status pc_checknd(const pc_memcpynd_params *params, pc_layout *layout, pc_error *error);
pc_status pc_check_strided(const pc_strided_params *params, pc_layout *layout, pc_error *error);

/* ---- Plans: many copies that run together, in no order, any number of times ----
 *
 * Each copy is checked as it is added. Overlap between copies is checked by the first run after a
 * change. A plan keeps the pointers, and may span devices but not back ends. Several threads may
 * run it; changing it needs exclusive use. Clearing or destroying it never waits for the GPU, and
 * harms no queued run, capture or graph. An empty plan runs, and does nothing.
 */

typedef struct pc_plan pc_plan;

#define PC_PLAN_DISJOINT 1u /* the caller promises that copies do not overlap each other */

/* `flags` may also hold PC_ALLOW_OVERLAP: each run is then as if it read every source of the plan
 * before it wrote anything. In one copy's parameters, that flag lets the copy overlap itself alone.
 */
pc_status pc_plan_create(pc_plan **plan, uint32_t flags, pc_error *error);
void pc_plan_clear(pc_plan *plan);
void pc_plan_destroy(pc_plan *plan);

/* A refused add leaves the plan as it was. */
pc_status pc_plan_add2d(pc_plan *plan, void *dst, const void *src, const pc_memcpy2d_params *params,
                        pc_error *error);
pc_status pc_plan_add3d(pc_plan *plan, void *dst, const void *src, const pc_memcpy3d_params *params,
                        pc_error *error);
pc_status pc_plan_addnd(pc_plan *plan, void *dst, const void *src, const pc_memcpynd_params *params,
                        pc_error *error);
pc_status pc_plan_add_strided(pc_plan *plan, void *dst, const void *src,
                              const pc_strided_params *params, pc_error *error);
/* `count` copies of one shape: copy i adds dst_offsets[i] and src_offsets[i] to the offsets in
 * `params`. Both arrays are host memory, read during the call. */
pc_status pc_plan_add_indexed(pc_plan *plan, void *dst, const void *src,
                              const pc_memcpynd_params *params, const uint64_t *dst_offsets,
                              const uint64_t *src_offsets, size_t count, pc_error *error);
/* What pc_memcpy_indexed would copy. Host indices are read now, and device indices at each run.
 * With device indices, any block may be touched, so no other copy of the plan may write one, or
 * read one of `dsts`, unless the plan's flags allow it. Each pair counts as a copy of the plan. */
pc_status pc_plan_add_blocks(pc_plan *plan, void *const *dsts, const void *const *srcs,
                             size_t buffers, const pc_memcpynd_params *block,
                             const pc_indexed_params *indices, pc_error *error);

/* Device or pinned memory freed since it was added is refused, not touched. */
pc_status pc_plan_run(pc_plan *plan, const pc_options *options, pc_error *error);

/* Which route a run would take, in how many driver calls, and why. Cut to `capacity` bytes, its
 * terminator included. */
pc_status pc_plan_explain(pc_plan *plan, const pc_options *options, char *text, size_t capacity,
                          pc_error *error);

/* ---- Graphs: a plan as one node. Its memory must stay as it is while the graph may run. ---- */

typedef struct CUgraph_st *pc_graph;
typedef struct CUgraphNode_st *pc_graph_node;
typedef struct CUgraphExec_st *pc_graph_exec;

pc_status pc_graph_add(pc_graph_node *node, pc_graph graph, const pc_graph_node *dependencies,
                       size_t count, pc_plan *plan, const pc_options *options, pc_error *error);
/* Replaces the node's copies: in its graph if `exec` is NULL, else in `exec` alone. */
pc_status pc_graph_set(pc_graph_exec exec, pc_graph_node node, pc_plan *plan,
                       const pc_options *options, pc_error *error);

/* ---- Devices, memory and streams, for callers with no other GPU binding ---- */

typedef struct pc_device_info {
    uint32_t struct_size;
    int32_t driver_version;
    uint64_t memory_bytes;
    char backend[32];
    char name[208];
} pc_device_info;

/* Devices are numbered across back ends, CUDA's ordinals first. Work is done in the current
 * context if that is on the device, else in its primary context. On failure `count` is 0. */
pc_status pc_device_count(int32_t *count, pc_error *error);
pc_status pc_device_get_info(int32_t device, pc_device_info *info, pc_error *error);

/* `memory` is PC_MEMORY_DEVICE, or PC_MEMORY_HOST for pinned memory. With `pitch` NULL, rows are
 * not padded. */
pc_status pc_alloc(void **pointer, uint64_t *pitch, uint64_t row_bytes, uint64_t rows,
                   pc_memory memory, int32_t device, pc_error *error);
/* Waits for queued work first. NULL is accepted. */
pc_status pc_free(void *pointer, pc_error *error);

pc_status pc_stream_create(pc_stream *stream, int32_t device, pc_error *error);
/* For a copy on stream 0, name a device that holds one of its sides. */
pc_status pc_stream_synchronize(pc_stream stream, int32_t device, pc_error *error);
pc_status pc_stream_destroy(pc_stream stream, int32_t device, pc_error *error);

/* Optional. Loads the kernels and staging buffers now, so that no later copy waits for that. */
pc_status pc_prepare(int32_t device, pc_error *error);
/* Optional. Gives back staging buffers and worker threads; they return on demand. May wait. */
void pc_trim(void);

/* Adds the back end in the shared library at `path`; see pitchcopy/backend.h. `backend` may be
 * NULL. */
pc_status pc_backend_load(const char *path, uint32_t *backend, pc_error *error);

#ifdef __cplusplus
}
#endif

#endif
