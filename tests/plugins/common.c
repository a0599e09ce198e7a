#include "common.h"

const char *path_of(const char *variable) {
    const char *path = getenv(variable);
    if (!path)
        FAIL("%s is not set", variable);
    return path;
}

uint32_t load(const char *path) {
    uint32_t backend = 0;
    EXPECT_OK(pc_backend_load(path, &backend, &last_error));
    EXPECT(backend != 0);
    return backend;
}

int32_t device_of(const char *backend, int32_t ordinal) {
    pc_device_info info = {.struct_size = sizeof info};
    for (int32_t device = 0; pc_device_get_info(device, &info, NULL) == PC_OK; ++device)
        if (strcmp(info.backend, backend) == 0 && ordinal-- == 0)
            return device;
    return -1;
}

uint8_t *allocate(pc_memory memory, int32_t device, size_t size) {
    void *pointer = NULL;
    EXPECT_OK(pc_alloc(&pointer, NULL, size, 1, memory, device, &last_error));
    return pointer;
}

pc_memcpy2d_params rows_of(uint64_t width, uint64_t height, uint64_t dst_pitch,
                           uint64_t src_pitch) {
    return (pc_memcpy2d_params){.struct_size = sizeof(pc_memcpy2d_params),
                                .element_size = 1,
                                .width = width,
                                .height = height,
                                .dst_pitch = dst_pitch,
                                .src_pitch = src_pitch,
                                .dst_size = PC_SIZE_UNKNOWN,
                                .src_size = PC_SIZE_UNKNOWN};
}

void copy_flat(void *dst, const void *src, size_t size, const pc_options *options) {
    const pc_memcpy2d_params params = rows_of(size, 1, size, size);
    EXPECT_OK(pc_memcpy2d(dst, src, &params, options, &last_error));
}

void fill(uint8_t *bytes, size_t size, unsigned seed) {
    for (size_t i = 0; i < size; ++i)
        bytes[i] = (uint8_t)((i + seed) % 251 + 1);
}

static void expect_copy_through(uint8_t *middle) {
    uint8_t sent[256], back[256] = {0};
    fill(sent, sizeof sent, 1);
    copy_flat(middle, sent, sizeof sent, NULL);
    copy_flat(back, middle, sizeof sent, NULL);
    EXPECT_BYTES(back, sent, sizeof sent);
}

void expect_host_copy_works(void) {
    uint8_t middle[256] = {0};
    expect_copy_through(middle);
}

void expect_round_trip(int32_t device) {
    uint8_t *middle = allocate(PC_MEMORY_DEVICE, device, 256);
    expect_copy_through(middle);
    EXPECT_OK(pc_free(middle, &last_error));
}

const char *description(void) {
    static char text[8192];
    EXPECT_OK(pc_backend_describe(text, sizeof text, &last_error));
    return text;
}
