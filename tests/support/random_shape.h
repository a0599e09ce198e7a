/* Random valid copies, in families that between them reach each route and kernel. */
#ifndef TESTS_SUPPORT_RANDOM_SHAPE_H
#define TESTS_SUPPORT_RANDOM_SHAPE_H

#include "shape.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum shape_family {
    ALIGNED_2D,    /* everything a multiple of one word of 1 to 16 bytes */
    ALIGNED_3D,    /* the same, with slices */
    MISALIGNED_2D, /* wide rows at any byte */
    MISALIGNED_3D,
    NARROW_ROWS,  /* a few bytes a row, sometimes far apart */
    TRANSPOSED,   /* the sides' fastest axes differ */
    CHANNELS,     /* interleaved to planar, or back */
    FLIPPED,      /* negative strides */
    BROADCAST,    /* zero source strides, up to a fill */
    PADDED_ND,    /* any rank, with the axes in one order on both sides */
    ARBITRARY_ND, /* any rank, order, steps and flips */
    SHAPE_FAMILIES
} shape_family;

/* Copies about `bytes`. The stated sizes fit exactly, or now and then leave a few bytes after the
 * destination, where a stray write shows. */
shape random_shape(shape_family family, uint64_t bytes);
shape random_any_shape(uint64_t bytes);

#ifdef __cplusplus
}
#endif

#endif
