/* What the plugin tests share. Meson passes the plugins' paths in the environment. */
#ifndef TESTS_PLUGINS_COMMON_H
#define TESTS_PLUGINS_COMMON_H

#include "support/support.h"

#include <pitchcopy/backend.h>

const char *path_of(const char *variable);
uint32_t load(const char *path);

/* The library's number for that back end's device, or -1. */
int32_t device_of(const char *backend, int32_t ordinal);
uint8_t *allocate(pc_memory memory, int32_t device, size_t size);

pc_memcpy2d_params rows_of(uint64_t width, uint64_t height, uint64_t dst_pitch, uint64_t src_pitch);
void copy_flat(void *dst, const void *src, size_t size, const pc_options *options);
/* No two of any 251 adjacent bytes are equal. */
void fill(uint8_t *bytes, size_t size, unsigned seed);

void expect_host_copy_works(void);
void expect_round_trip(int32_t device);
const char *description(void);

#endif
