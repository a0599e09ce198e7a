/* pitchcopy itself on the installed mock. Usage: library [memory|stream], to leak one of those. */
#include <dlfcn.h>
#include <pitchcopy.h>
#include <pitchcopy/mock.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 1920, HEIGHT = 1080, ROW = 3 * WIDTH, PITCH = ROW + 64 };

static pc_error error;

static void check(pc_status status) {
    if (status == PC_OK)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    const char *leak = argc > 1 ? argv[1] : "";
    static unsigned char frame[HEIGHT][PITCH];
    static unsigned char back[HEIGHT][ROW];
    for (size_t i = 0; i < (size_t)HEIGHT * PITCH; ++i)
        frame[i / PITCH][i % PITCH] = (unsigned char)(i % 251);

    void *upright = NULL;
    void *turned = NULL;
    pc_stream stream = 0;
    check(pc_alloc(&upright, NULL, sizeof back, 1, PC_MEMORY_DEVICE, 0, &error));
    check(pc_alloc(&turned, NULL, sizeof back, 1, PC_MEMORY_DEVICE, 0, &error));
    check(pc_stream_create(&stream, 0, &error));
    pc_strided_params copy = {.struct_size = sizeof copy,
                              .rank = 3,
                              .element_size = 1,
                              .src_size = PC_SIZE_UNKNOWN,
                              .dst_size = PC_SIZE_UNKNOWN,
                              .extent = (const uint64_t[]){HEIGHT, WIDTH, 3},
                              .src_stride = (const int64_t[]){PITCH, 3, 1},
                              .dst_stride = (const int64_t[]){ROW, 3, 1}};
    check(pc_memcpy_strided(upright, frame, &copy, NULL, &error));
    copy.src_stride = (const int64_t[]){-ROW, -3, 1};
    copy.src_offset = sizeof back - 3;
    check(pc_memcpy_strided(turned, upright, &copy, NULL, &error));
    copy.src_stride = copy.dst_stride;
    copy.src_offset = 0;
    check(pc_memcpy_strided(back, turned, &copy, NULL, &error));
    for (size_t y = 0; y < HEIGHT; ++y)
        for (size_t x = 0; x < ROW; x += 3)
            if (memcmp(&back[y][x], &frame[HEIGHT - 1 - y][ROW - 3 - x], 3) != 0)
                return EXIT_FAILURE;

    __typeof__(pc_mock_calls) *calls = dlsym(RTLD_DEFAULT, "pc_mock_calls");
    printf("turned %s a kernel\n", calls("cuLaunchKernel") ? "with" : "without");
    check(pc_free(upright, &error));
    if (strcmp(leak, "memory") != 0)
        check(pc_free(turned, &error));
    if (strcmp(leak, "stream") != 0)
        check(pc_stream_destroy(stream, 0, &error));
    return 0;
}
