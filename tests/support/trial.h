/* One copy between buffers of its own, checked against the model. */
#ifndef TESTS_SUPPORT_TRIAL_H
#define TESTS_SUPPORT_TRIAL_H

#include "buffer.h"
#include "shape.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct trial {
    shape shape;
    buffer src, dst;
} trial;

typedef struct direction {
    memory_kind from, to;
} direction;

/* Device, pinned and pageable memory, each to each. */
enum { DIRECTIONS = 9 };
extern const direction directions[DIRECTIONS];

/* The buffers have exactly the sizes that `s` states. */
trial trial_new(shape s, memory_kind from, memory_kind to);
trial trial_between(shape s, CUcontext src_context, memory_kind from, CUcontext dst_context,
                    memory_kind to);
void trial_free(trial *t);
/* Names the trial in any failure that follows. */
void trial_note(const trial *t, const pc_options *options);

pc_status trial_copy(const trial *t, const pc_options *options);
void trial_add(const trial *t, pc_plan *plan);
/* A new plan that holds this copy alone. */
pc_plan *trial_plan(const trial *t);

/* The whole destination holds the model's result, and the source is as it was. */
#define EXPECT_COPIED(t) expect_copied(t, __FILE__, __LINE__)
void expect_copied(const trial *t, const char *file, int line);

/* The destination has not changed since the last check. */
#define EXPECT_UNTOUCHED(t) EXPECT_BUFFER(&(t)->dst)

/* Gives the source new bytes, copies, waits if the copy is async, and checks the result. */
void trial_run(const trial *t, const pc_options *options);
/* The same, with new buffers. */
void check_copy(shape s, memory_kind from, memory_kind to, const pc_options *options);

/* Captures the async copy on `stream`. Nothing may be copied until it is replayed. */
CUgraph trial_capture(const trial *t, CUstream stream, uint32_t flags);
/* Gives the source new bytes, runs the graph once, and checks the result. */
void trial_replay(const trial *t, CUgraph graph, CUstream stream);
/* Captures the copy, and replays it twice. */
void trial_run_captured(const trial *t, CUstream stream, uint32_t flags);

/* Adds a node that copies the wrong way, sets it right, and runs the graph. The shape's two sides
 * must be alike. */
void trial_run_in_reversed_node(const trial *t, CUstream stream);

/* A copy for each route, in the current context: shows that it and the library are in order. */
void check_every_route(const pc_options *options);
/* To memory from pc_alloc and back, as a caller with no other GPU binding would. It makes no driver
 * call of its own. */
void check_with_the_library_alone(void);

/* Waits for the stream if `options` are async. */
void wait_if_async(const pc_options *options);
/* Blocking or async, on `stream` or a default one, with or without kernels and caps. */
pc_options random_options(CUstream stream);

#ifdef __cplusplus
}
#endif

#endif
