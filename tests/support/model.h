/* What a copy means, as a plain loop over host memory. */
#ifndef TESTS_SUPPORT_MODEL_H
#define TESTS_SUPPORT_MODEL_H

#include "shape.h"

#ifdef __cplusplus
extern "C" {
#endif

void model_copy(uint8_t *dst, const uint8_t *src, const shape *s);

#ifdef __cplusplus
}
#endif

#endif
