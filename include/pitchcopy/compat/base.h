/* The part of <pitchcopy/compat.h> that needs no CUDA header. Include that file, not this one.
 * In these headers, names that end in an underscore are private. */
#ifndef PITCHCOPY_COMPAT_BASE_H
#define PITCHCOPY_COMPAT_BASE_H

#include <pitchcopy.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A function of the CUDA driver by its exported name, or NULL if the process has not loaded the
 * driver or that lacks it. It lets these headers call the driver with no CUDA library to link. */
void *pc_compat_driver_symbol(const char *name);

#ifdef __cplusplus
}
#endif

/* Fills the function pointer at `function`, and says whether it may be called. */
static inline int pc_compat_find_(void *function, const char *name) {
    void *const symbol = pc_compat_driver_symbol(name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol != NULL;
}

/* The runtime and the driver agree on these numbers. */
static inline int pc_compat_result_(pc_status status, const pc_error *error) {
    switch (status) {
    case PC_OK:
        return 0;
    case PC_ERR_INVALID_VALUE:
    case PC_ERR_OUT_OF_BOUNDS:
    case PC_ERR_OVERLAP:
        return 1;
    case PC_ERR_OUT_OF_MEMORY:
        return 2;
    case PC_ERR_NO_DRIVER:
        return error->driver_code != 0 ? error->driver_code : 3;
    case PC_ERR_NO_DEVICE:
        return 100;
    case PC_ERR_NOT_SUPPORTED:
        return 801;
    default:
        return error->driver_code != 0 ? error->driver_code : 999;
    }
}

/* CUDA's handles for its two default streams. */
#define PC_COMPAT_LEGACY_STREAM_ 1u
#define PC_COMPAT_PER_THREAD_STREAM_ 2u

/* The null stream is passed as the handle that it stands for. On stream 0, the library would copy
 * between pageable buffers without waiting for the stream, and CUDA waits. */
static inline pc_options pc_compat_options_on_(const void *stream, pc_stream default_stream,
                                               uint32_t flags) {
    const pc_options options = {
        sizeof options, flags, stream != NULL ? (pc_stream)stream : default_stream, 0, 0, 0, 0};
    return options;
}

static inline pc_options pc_compat_options_(const void *stream, uint32_t flags) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    return pc_compat_options_on_(stream, PC_COMPAT_PER_THREAD_STREAM_, flags);
#else
    return pc_compat_options_on_(stream, PC_COMPAT_LEGACY_STREAM_, flags);
#endif
}

/* Saturates, so that an overflow is refused as too large. */
static inline size_t pc_compat_times_(size_t count, size_t size) {
    return size != 0 && count > SIZE_MAX / size ? SIZE_MAX : count * size;
}

#endif
