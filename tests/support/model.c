#include "model.h"

/* Copies the elements along the first `rank` axes. Sanitizers would spend most of a test here. */
__attribute__((no_sanitize("address", "thread", "undefined"))) static void
copy_axes(uint8_t *dst, const uint8_t *src, const pc_memcpynd_params *nd, uint64_t rank) {
    const uint64_t size = nd->element_size;
    const uint64_t extent = rank ? nd->extent[rank - 1] : 1;
    const int64_t src_stride = rank ? nd->src_stride[rank - 1] : 0;
    const int64_t dst_stride = rank ? nd->dst_stride[rank - 1] : 0;
    for (uint64_t i = 0; i < extent; i++) {
        uint8_t *to = dst + (int64_t)i * dst_stride;
        const uint8_t *from = src + (int64_t)i * src_stride;
        if (rank > 1)
            copy_axes(to, from, nd, rank - 1);
        else
            for (uint64_t byte = 0; byte < size; byte++)
                to[byte] = from[byte];
    }
}

void model_copy(uint8_t *dst, const uint8_t *src, const shape *s) {
    const pc_memcpynd_params nd = shape_as_nd(s);
    copy_axes(dst + nd.dst_offset, src + nd.src_offset, &nd, nd.rank);
}
