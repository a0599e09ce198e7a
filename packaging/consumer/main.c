/* Another project's program. Copies the middle of an image, by way of a GPU if there is one. */
#include <pitchcopy.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pc_error error;

static void check(pc_status status) {
    if (status != PC_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

int main(void) {
    static const char image[] = "...."
                                ".ab."
                                ".cd."
                                "....";
    const void *source = image;
    void *on_device = NULL;
    int32_t devices = 0;
    pc_memcpy2d_params params = {
        .struct_size = sizeof params,
        .element_size = 1,
        .width = 4,
        .height = 4,
        .src_pitch = 4,
        .dst_pitch = 4,
        .src_size = 16,
        .dst_size = 16,
    };
    if (pc_device_count(&devices, NULL) == PC_OK && devices > 0) {
        check(pc_alloc(&on_device, NULL, 4, 4, PC_MEMORY_DEVICE, 0, &error));
        check(pc_memcpy2d(on_device, image, &params, NULL, &error));
        source = on_device;
    }

    char middle[5] = "";
    params.width = params.height = params.dst_pitch = 2;
    params.src_x = params.src_y = 1;
    params.dst_size = 4;
    check(pc_memcpy2d(middle, source, &params, NULL, &error));
    printf("copied \"%s\" through %s memory\n", middle, on_device ? "device" : "host");
    check(pc_free(on_device, &error));
    return strcmp(middle, "abcd") != 0;
}
