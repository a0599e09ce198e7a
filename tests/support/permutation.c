#include "permutation.h"

#include "random.h"
#include "shape.h"

/* The greatest number, of at least 2, whose `degree`th power is at most `value`. */
static uint64_t whole_root(uint64_t value, uint64_t degree) {
    for (uint64_t root = 2;; root++) {
        uint64_t power = 1;
        for (uint64_t factor = 0; factor < degree; factor++)
            power *= root + 1;
        if (power > value)
            return root;
    }
}

static void pack_axes(int64_t *stride, const uint64_t *extent, const uint64_t *order, uint64_t rank,
                      uint64_t element_size) {
    uint64_t span = element_size;
    for (uint64_t place = 0; place < rank; place++) {
        if (place > 0 && one_in(8))
            span += one_in(2) ? element_size : random_between(1, 20);
        stride[order[place]] = (int64_t)span;
        span *= extent[order[place]];
    }
}

pc_memcpynd_params random_permutation(uint64_t element_size, uint64_t bytes) {
    const uint64_t rank = random_between(2, PC_MAX_RANK);
    uint64_t extent[PC_MAX_RANK], order[PC_MAX_RANK], left = bytes / element_size + 1;
    for (uint64_t axis = 0; axis < rank; axis++) {
        const uint64_t even = whole_root(left, rank - axis < 2 ? 2 : rank - axis);
        extent[axis] = axis + 1 == rank ? left + 1 : random_magnitude(2, 2 * even);
        if (one_in(4))
            extent[axis] += -extent[axis] % 4;
        left = (left + extent[axis] - 1) / extent[axis];
        order[axis] = axis;
    }
    random_shuffle(extent, rank);

    int64_t src[PC_MAX_RANK], dst[PC_MAX_RANK];
    pack_axes(dst, extent, order, rank, element_size);
    do
        random_shuffle(order, rank);
    while (order[0] == 0 && order[1] == 1);
    pack_axes(src, extent, order, rank, element_size);
    for (uint64_t axis = 0; axis < rank; axis++)
        src[axis] *= one_in(8) ? -1 : 1;
    return shape_nd(element_size, rank, extent, src, dst).nd;
}
