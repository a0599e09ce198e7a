#include "shape.h"

#include "expect.h"

#include <inttypes.h>
#include <stdio.h>

shape shape_2d(uint64_t width, uint64_t height, uint64_t src_pitch, uint64_t dst_pitch) {
    shape s = {.form = FORM_2D,
               .p2 = {.struct_size = sizeof s.p2,
                      .element_size = 1,
                      .width = width,
                      .height = height,
                      .src_pitch = src_pitch,
                      .dst_pitch = dst_pitch}};
    shape_fit(&s);
    return s;
}

shape shape_3d(uint64_t width, uint64_t height, uint64_t depth, uint64_t src_pitch,
               uint64_t dst_pitch) {
    shape s = {.form = FORM_3D,
               .p3 = {.struct_size = sizeof s.p3,
                      .element_size = 1,
                      .width = width,
                      .height = height,
                      .depth = depth,
                      .src_pitch = src_pitch,
                      .dst_pitch = dst_pitch,
                      .src_height = height,
                      .dst_height = height}};
    shape_fit(&s);
    return s;
}

/* How far the axes lead from element (0, 0, ...), upward for `sign` 1 and downward for -1. */
static uint64_t reach(const pc_memcpynd_params *nd, const int64_t *stride, int sign) {
    uint64_t bytes = 0;
    for (uint64_t axis = 0; axis < nd->rank; axis++)
        if (stride[axis] * sign > 0)
            bytes += (nd->extent[axis] - 1) * (uint64_t)(stride[axis] * sign);
    return bytes;
}

shape shape_nd(uint64_t element_size, uint64_t rank, const uint64_t *extent,
               const int64_t *src_stride, const int64_t *dst_stride) {
    shape s = {.form = FORM_ND,
               .nd = {.struct_size = sizeof s.nd, .element_size = element_size, .rank = rank}};
    for (uint64_t axis = 0; axis < rank; axis++) {
        s.nd.extent[axis] = extent[axis];
        s.nd.src_stride[axis] = src_stride[axis];
        s.nd.dst_stride[axis] = dst_stride[axis];
    }
    s.nd.src_offset = reach(&s.nd, src_stride, -1);
    s.nd.dst_offset = reach(&s.nd, dst_stride, -1);
    shape_fit(&s);
    return s;
}

shape shape_transpose(uint64_t element_size, uint64_t columns, uint64_t rows) {
    const int64_t size = (int64_t)element_size;
    return shape_nd(element_size, 2, (uint64_t[]){columns, rows},
                    (int64_t[]){size, size * (int64_t)columns},
                    (int64_t[]){size * (int64_t)rows, size});
}

shape shape_mirror(uint64_t bytes) {
    return shape_nd(1, 1, &bytes, (int64_t[]){-1}, (int64_t[]){1});
}

shape shape_flip(uint64_t width, uint64_t height) {
    return shape_nd(1, 2, (uint64_t[]){width, height}, (int64_t[]){1, -(int64_t)width},
                    (int64_t[]){1, (int64_t)width});
}

static pc_memcpynd_params nd_from_2d(const pc_memcpy2d_params *p) {
    return (pc_memcpynd_params){.struct_size = sizeof(pc_memcpynd_params),
                                .flags = p->flags,
                                .element_size = p->element_size,
                                .rank = 2,
                                .extent = {p->width, p->height},
                                .src_stride = {(int64_t)p->element_size, (int64_t)p->src_pitch},
                                .dst_stride = {(int64_t)p->element_size, (int64_t)p->dst_pitch},
                                .src_offset = p->src_x * p->element_size + p->src_y * p->src_pitch,
                                .dst_offset = p->dst_x * p->element_size + p->dst_y * p->dst_pitch,
                                .src_size = p->src_size,
                                .dst_size = p->dst_size,
                                .src_memory = p->src_memory,
                                .dst_memory = p->dst_memory};
}

static pc_memcpynd_params nd_from_3d(const pc_memcpy3d_params *p) {
    pc_memcpynd_params nd = nd_from_2d(&(pc_memcpy2d_params){
        0, p->flags, p->element_size, p->width, p->height, p->src_pitch, p->dst_pitch, p->src_x,
        p->src_y, p->dst_x, p->dst_y, p->src_size, p->dst_size, p->src_memory, p->dst_memory});
    nd.rank = 3;
    nd.extent[2] = p->depth;
    nd.src_stride[2] = (int64_t)(p->src_pitch * p->src_height);
    nd.dst_stride[2] = (int64_t)(p->dst_pitch * p->dst_height);
    nd.src_offset += p->src_z * p->src_pitch * p->src_height;
    nd.dst_offset += p->dst_z * p->dst_pitch * p->dst_height;
    return nd;
}

pc_memcpynd_params shape_as_nd(const shape *s) {
    if (s->form == FORM_ND)
        return s->nd;
    return s->form == FORM_2D ? nd_from_2d(&s->p2) : nd_from_3d(&s->p3);
}

shape shape_reversed(const shape *s) {
    const pc_memcpynd_params nd = shape_as_nd(s);
    return shape_nd(nd.element_size, nd.rank, nd.extent, nd.dst_stride, nd.src_stride);
}

void shape_fit(shape *s) {
    const pc_memcpynd_params nd = shape_as_nd(s);
    shape_set_sizes(s, nd.src_offset + reach(&nd, nd.src_stride, 1) + nd.element_size,
                    nd.dst_offset + reach(&nd, nd.dst_stride, 1) + nd.element_size);
}

#define FIELD(s, name)                                                                             \
    (*((s)->form == FORM_2D ? &(s)->p2.name : (s)->form == FORM_3D ? &(s)->p3.name : &(s)->nd.name))

void shape_set_sizes(shape *s, uint64_t src_size, uint64_t dst_size) {
    FIELD(s, src_size) = src_size;
    FIELD(s, dst_size) = dst_size;
}

void shape_set_memory(shape *s, pc_memory src_memory, pc_memory dst_memory) {
    FIELD(s, src_memory) = src_memory;
    FIELD(s, dst_memory) = dst_memory;
}

uint64_t shape_src_size(const shape *s) {
    return FIELD(s, src_size);
}

uint64_t shape_dst_size(const shape *s) {
    return FIELD(s, dst_size);
}

const char *shape_text(const shape *s) {
    static const char *const forms[] = {"2D", "3D", "ND"};
    static __thread char text[768];
    const pc_memcpynd_params nd = shape_as_nd(s);
    int length = sprintf(text,
                         "%s, element %" PRIu64 ", offset %" PRIu64 " to %" PRIu64 ", size %" PRId64
                         " to %" PRId64 ", axes",
                         forms[s->form], nd.element_size, nd.src_offset, nd.dst_offset,
                         (int64_t)nd.src_size, (int64_t)nd.dst_size);
    for (uint64_t axis = 0; axis < nd.rank && axis < PC_MAX_RANK; axis++)
        length += sprintf(text + length, " %" PRIu64 "(%" PRId64 " to %" PRId64 ")",
                          nd.extent[axis], nd.src_stride[axis], nd.dst_stride[axis]);
    return text;
}

pc_status shape_copy(void *dst, const void *src, const shape *s, const pc_options *options) {
    if (s->form == FORM_ND)
        return pc_memcpynd(dst, src, &s->nd, options, &last_error);
    return s->form == FORM_2D ? pc_memcpy2d(dst, src, &s->p2, options, &last_error)
                              : pc_memcpy3d(dst, src, &s->p3, options, &last_error);
}

pc_status shape_add(pc_plan *plan, void *dst, const void *src, const shape *s) {
    if (s->form == FORM_ND)
        return pc_plan_addnd(plan, dst, src, &s->nd, &last_error);
    return s->form == FORM_2D ? pc_plan_add2d(plan, dst, src, &s->p2, &last_error)
                              : pc_plan_add3d(plan, dst, src, &s->p3, &last_error);
}

pc_status shape_check(const shape *s, pc_layout *layout) {
    if (s->form == FORM_ND)
        return pc_checknd(&s->nd, layout, &last_error);
    return s->form == FORM_2D ? pc_check2d(&s->p2, layout, &last_error)
                              : pc_check3d(&s->p3, layout, &last_error);
}
