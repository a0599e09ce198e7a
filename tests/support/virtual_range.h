/* A reserved range of device addresses, mapped a granule at a time. */
#ifndef TESTS_SUPPORT_VIRTUAL_RANGE_H
#define TESTS_SUPPORT_VIRTUAL_RANGE_H

#include "driver.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct virtual_range {
    uint8_t *data;
    size_t granule, granules;
    int device;
    uint64_t mapped; /* a bit for each granule */
} virtual_range;

/* A letter for each granule: 'w' for read and write, 'r' for read-only, 'n' for a mapping with no
 * access, and '-' for a hole. */
virtual_range virtual_range_new(int device, const char *granules);
void virtual_range_allow(const virtual_range *range, size_t granule, int device,
                         CUmemAccess_flags access);
void virtual_range_unmap(virtual_range *range, size_t granule);
void virtual_range_free(virtual_range *range);

#ifdef __cplusplus
}
#endif

#endif
