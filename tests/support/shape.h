/* A copy's parameters in any of the three forms, and the calls that take them. */
#ifndef TESTS_SUPPORT_SHAPE_H
#define TESTS_SUPPORT_SHAPE_H

#include <pitchcopy.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum shape_form { FORM_2D, FORM_3D, FORM_ND } shape_form;

typedef struct shape {
    shape_form form;
    union {
        pc_memcpy2d_params p2;
        pc_memcpy3d_params p3;
        pc_memcpynd_params nd;
    };
} shape;

/* Each states the least sizes that hold its regions. Widths are in bytes. */
shape shape_2d(uint64_t width, uint64_t height, uint64_t src_pitch, uint64_t dst_pitch);
shape shape_3d(uint64_t width, uint64_t height, uint64_t depth, uint64_t src_pitch,
               uint64_t dst_pitch);
/* The offsets put each side's lowest byte at its pointer. */
shape shape_nd(uint64_t element_size, uint64_t rank, const uint64_t *extent,
               const int64_t *src_stride, const int64_t *dst_stride);
/* A dense matrix of `rows` by `columns` into its transpose. */
shape shape_transpose(uint64_t element_size, uint64_t columns, uint64_t rows);
/* The last byte first. The engine has no negative pitch, so it needs a call for each. */
shape shape_mirror(uint64_t bytes);
/* The last row first. */
shape shape_flip(uint64_t width, uint64_t height);

/* From the destination's layout to the source's, without the offsets. */
shape shape_reversed(const shape *s);
/* The same copy in the ND form. */
pc_memcpynd_params shape_as_nd(const shape *s);
/* States the least sizes again, after a change. */
void shape_fit(shape *s);
void shape_set_sizes(shape *s, uint64_t src_size, uint64_t dst_size);
void shape_set_memory(shape *s, pc_memory src_memory, pc_memory dst_memory);
uint64_t shape_src_size(const shape *s);
uint64_t shape_dst_size(const shape *s);
/* Valid until this thread's next call. */
const char *shape_text(const shape *s);

/* These write to last_error. */
pc_status shape_copy(void *dst, const void *src, const shape *s, const pc_options *options);
pc_status shape_add(pc_plan *plan, void *dst, const void *src, const shape *s);
pc_status shape_check(const shape *s, pc_layout *layout);

#ifdef __cplusplus
}
#endif

#endif
