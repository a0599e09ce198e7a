#include "random_shape.h"

#include "random.h"

static const uint64_t words[] = {1, 2, 4, 8, 16};
static const uint64_t element_sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 16, 3, 5, 6, 7, 12, 24, 32, 40};

static uint64_t divide_up(uint64_t value, uint64_t by) {
    return (value + by - 1) / by;
}

static uint64_t sometimes(uint64_t most) {
    return one_in(2) ? random_between(0, most) : 0;
}

/* ---- Pitched forms ---- */

typedef struct pitched_side {
    uint64_t pitch, height, x, y, z;
} pitched_side;

/* The pitch's padding is a multiple of `unit`, and at most `most_padding` of them. */
static pitched_side pitch_side(uint64_t element_size, uint64_t width, uint64_t height,
                               uint64_t unit, uint64_t most_padding) {
    pitched_side side = {0, 0, sometimes(width < 4 ? 2 : 17), sometimes(height < 8 ? 1 : 3), 0};
    side.z = one_in(4);
    side.pitch = (side.x + width) * element_size + unit * sometimes(most_padding);
    side.height = side.y + height + sometimes(2);
    return side;
}

static shape pitched(shape_form form, uint64_t element_size, uint64_t width, uint64_t bytes,
                     uint64_t unit, uint64_t most_padding) {
    const uint64_t rows = divide_up(bytes, width * element_size);
    const uint64_t depth = form == FORM_3D ? random_magnitude(1, rows) : 1;
    const uint64_t height = divide_up(rows, depth);
    const pitched_side src = pitch_side(element_size, width, height, unit, most_padding);
    const pitched_side dst = pitch_side(element_size, width, height, unit, most_padding);
    shape s = {.form = form};
    if (form == FORM_2D)
        s.p2 = (pc_memcpy2d_params){
            sizeof s.p2, 0,     element_size, width, height, src.pitch, dst.pitch, src.x,
            src.y,       dst.x, dst.y,        0,     0,      0,         0};
    else
        s.p3 = (pc_memcpy3d_params){sizeof s.p3, 0,         element_size, width,      height, depth,
                                    src.pitch,   dst.pitch, src.height,   dst.height, src.x,  src.y,
                                    src.z,       dst.x,     dst.y,        dst.z,      0,      0,
                                    0,           0};
    return s;
}

static shape aligned_rows(shape_form form, uint64_t bytes) {
    const uint64_t word = RANDOM_PICK(words);
    return pitched(form, word, random_magnitude(1, divide_up(bytes, word)), bytes, word, 5);
}

static shape misaligned_rows(shape_form form, uint64_t bytes) {
    const uint64_t size = one_in(4) ? RANDOM_PICK(element_sizes) : 1;
    const uint64_t width = divide_up(random_magnitude(16, bytes), size);
    return pitched(form, size, width, bytes, one_in(3) ? 16 : 1, 19);
}

static shape narrow_rows(uint64_t bytes) {
    const uint64_t size = RANDOM_PICK(element_sizes);
    const uint64_t width = one_in(2) ? 1 : random_between(1, 3);
    const shape_form form = one_in(2) ? FORM_2D : FORM_3D;
    if (one_in(3))
        return pitched(form, size, width, divide_up(bytes, 4), size, 32);
    return pitched(form, size, width, bytes, one_in(2) ? size : 1, 3);
}

/* ---- Strided views ---- */

/* One side, before it has strides. Masks have a bit for each axis. */
typedef struct view {
    uint64_t order[PC_MAX_RANK]; /* the axes, fastest first */
    uint64_t step;               /* between the fastest axis's elements */
    uint64_t padded, flipped, repeated;
} view;

typedef struct strided {
    uint64_t element_size, rank;
    uint64_t extent[PC_MAX_RANK];
    view src, dst;
} strided;

static uint64_t random_mask(void) {
    return random_between(0, 255);
}

static strided dense(uint64_t element_size, uint64_t rank, uint64_t bytes) {
    const view plain = {{0, 1, 2, 3, 4, 5, 6, 7}, 1, 0, 0, 0};
    strided v = {element_size, rank, {0}, plain, plain};
    uint64_t left = divide_up(bytes, element_size);
    for (uint64_t axis = 0; axis < rank; axis++) {
        /* At most about twice this axis's even share of the bits. */
        const uint64_t bits = 2 * (uint64_t)(64 - __builtin_clzll(left)) / (rank - axis);
        const uint64_t most = bits < 40 && (1ull << bits) < left ? 1ull << bits : left;
        v.extent[axis] = axis + 1 == rank ? left : random_magnitude(one_in(8) ? 1 : 2, most);
        left = divide_up(left, v.extent[axis]);
    }
    random_shuffle(v.extent, rank);
    return v;
}

static void lay_out(const strided *v, const view *side, uint64_t unit, int64_t *stride) {
    uint64_t next = v->element_size * side->step;
    for (uint64_t i = 0; i < v->rank; i++) {
        const uint64_t axis = side->order[i];
        if (side->repeated >> axis & 1)
            continue;
        stride[axis] = side->flipped >> axis & 1 ? -(int64_t)next : (int64_t)next;
        next *= v->extent[axis];
        next += side->padded >> axis & 1 ? unit * random_between(1, 3) : 0;
    }
}

static shape as_shape(const strided *v) {
    const uint64_t unit = one_in(5) ? 1 : v->element_size;
    int64_t src_stride[PC_MAX_RANK] = {0}, dst_stride[PC_MAX_RANK] = {0};
    lay_out(v, &v->src, unit, src_stride);
    lay_out(v, &v->dst, unit, dst_stride);
    shape s = shape_nd(v->element_size, v->rank, v->extent, src_stride, dst_stride);
    s.nd.flags = v->src.repeated ? PC_ALLOW_BROADCAST : 0;
    s.nd.src_offset += unit * sometimes(17);
    s.nd.dst_offset += unit * sometimes(17);
    return s;
}

static void loosen(view *side, uint64_t step_one_in) {
    side->padded = one_in(2) ? random_mask() : 0;
    side->step = one_in(step_one_in) ? random_between(2, 3) : 1;
}

static void swap_first_axes(view *side) {
    side->order[0] = 1;
    side->order[1] = 0;
}

static strided channels(uint64_t bytes) {
    const uint64_t count = random_between(2, 5);
    strided v = dense(RANDOM_PICK(words), 2, divide_up(bytes, count));
    v.extent[v.rank++] = count;
    view *interleaved = one_in(2) ? &v.src : &v.dst;
    *interleaved = (view){{2, 0, 1}, 1, one_in(3) ? random_mask() : 0, one_in(4) ? 4 : 0, 0};
    return v;
}

static shape strided_shape(shape_family family, uint64_t bytes) {
    if (family == CHANNELS) {
        const strided v = channels(bytes);
        return as_shape(&v);
    }
    const uint64_t size = RANDOM_PICK(element_sizes);
    const uint64_t low_rank = family == TRANSPOSED ? 2 : family == ARBITRARY_ND ? 0 : 1;
    const uint64_t high_rank = family >= PADDED_ND ? PC_MAX_RANK : 3;
    strided v = dense(size, random_between(low_rank, high_rank), bytes);
    loosen(&v.src, 5);
    loosen(&v.dst, 5);
    if (family == TRANSPOSED)
        swap_first_axes(one_in(2) ? &v.src : &v.dst);
    if (family == BROADCAST)
        v.src.repeated = one_in(2) ? 255 : random_mask() | 1u << random_between(0, v.rank - 1);
    if (family == PADDED_ND)
        v.src.padded = ~(v.dst.padded = random_mask());
    if (family == FLIPPED || family == ARBITRARY_ND) {
        v.src.flipped = random_mask();
        v.dst.flipped = one_in(2) ? random_mask() : 0;
    }
    if (family == ARBITRARY_ND) {
        random_shuffle(v.src.order, v.rank);
        random_shuffle(v.dst.order, v.rank);
        v.src.repeated = one_in(8) ? random_mask() : 0;
    }
    return as_shape(&v);
}

shape random_shape(shape_family family, uint64_t bytes) {
    shape s;
    if (family == ALIGNED_2D || family == ALIGNED_3D)
        s = aligned_rows(family == ALIGNED_2D ? FORM_2D : FORM_3D, bytes);
    else if (family == MISALIGNED_2D || family == MISALIGNED_3D)
        s = misaligned_rows(family == MISALIGNED_2D ? FORM_2D : FORM_3D, bytes);
    else if (family == NARROW_ROWS)
        s = narrow_rows(bytes);
    else
        s = strided_shape(family, bytes);
    shape_fit(&s);
    shape_set_sizes(&s, shape_src_size(&s), shape_dst_size(&s) + sometimes(48));
    return s;
}

shape random_any_shape(uint64_t bytes) {
    return random_shape((shape_family)random_between(0, SHAPE_FAMILIES - 1), bytes);
}
