/* Random copies that reorder the axes of an array. */
#ifndef TESTS_SUPPORT_PERMUTATION_H
#define TESTS_SUPPORT_PERMUTATION_H

#include <pitchcopy.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of rank 2 to 8, and at least `bytes`. Both arrays are dense, but that now and then a slower axis
 * is padded, or an axis of the source flipped. The stated sizes fit exactly. */
pc_memcpynd_params random_permutation(uint64_t element_size, uint64_t bytes);

#ifdef __cplusplus
}
#endif

#endif
