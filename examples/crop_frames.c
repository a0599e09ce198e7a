/* Crops and mirrors RGB frames on their way to the GPU, in one strided copy each.
 *
 *   ffmpeg -i in.mp4 -f rawvideo -pix_fmt rgb24 - |
 *       crop_frames 1920 1080 640 480 100 50 |
 *       ffplay -f rawvideo -pixel_format rgb24 -video_size 640x480 -
 */
#include <pitchcopy.h>

#include <stdio.h>
#include <stdlib.h>

enum { PIXEL_BYTES = 3, MOST_PIXELS = 65536 };

static pc_error error;

static _Noreturn void quit(const char *why) {
    fprintf(stderr, "crop_frames: %s\n", why);
    exit(EXIT_FAILURE);
}

static void check(pc_status status) {
    if (status != PC_OK)
        quit(error.message);
}

static uint64_t pixels(const char *text) {
    char *end = NULL;
    const unsigned long value = strtoul(text, &end, 10);
    if (end == text || *end != '\0' || value > MOST_PIXELS)
        quit("each argument is a number of pixels, from 0 to 65536");
    return value;
}

int main(int argc, char **argv) {
    if (argc != 7)
        quit("usage: crop_frames FRAME_WIDTH FRAME_HEIGHT WIDTH HEIGHT X Y <rgb24 >rgb24");
    const uint64_t frame_width = pixels(argv[1]), frame_height = pixels(argv[2]);
    const uint64_t width = pixels(argv[3]), height = pixels(argv[4]);
    const uint64_t x = pixels(argv[5]), y = pixels(argv[6]);
    if (width == 0 || height == 0 || x + width > frame_width || y + height > frame_height)
        quit("the crop is empty, or leaves the frame");

    const uint64_t frame_pitch = frame_width * PIXEL_BYTES, row_bytes = width * PIXEL_BYTES;
    void *frame = NULL, *picture = NULL, *result = NULL;
    uint64_t pitch = 0;
    check(pc_alloc(&frame, NULL, frame_pitch, frame_height, PC_MEMORY_HOST, 0, &error));
    check(pc_alloc(&picture, &pitch, row_bytes, height, PC_MEMORY_DEVICE, 0, &error));
    check(pc_alloc(&result, NULL, row_bytes, height, PC_MEMORY_HOST, 0, &error));

    /* Each row is read backwards, from the crop's right edge. */
    const pc_memcpynd_params upload = {
        .struct_size = sizeof upload,
        .element_size = PIXEL_BYTES,
        .rank = 2,
        .extent = {height, width},
        .src_stride = {(int64_t)frame_pitch, -PIXEL_BYTES},
        .dst_stride = {(int64_t)pitch, PIXEL_BYTES},
        .src_offset = y * frame_pitch + (x + width - 1) * PIXEL_BYTES,
        .src_size = frame_pitch * frame_height,
        .dst_size = pitch * height,
    };
    const pc_memcpy2d_params download = {
        .struct_size = sizeof download,
        .element_size = PIXEL_BYTES,
        .width = width,
        .height = height,
        .src_pitch = pitch,
        .dst_pitch = row_bytes,
        .src_size = pitch * height,
        .dst_size = row_bytes * height,
    };
    pc_options queued = {.struct_size = sizeof queued, .flags = PC_FLAG_ASYNC};
    check(pc_stream_create(&queued.stream, 0, &error));

    size_t got = 0;
    while ((got = fread(frame, 1, upload.src_size, stdin)) == upload.src_size) {
        check(pc_memcpynd(picture, frame, &upload, &queued, &error));
        /* Kernels that work on the picture would be queued here. */
        check(pc_memcpy2d(result, picture, &download, &queued, &error));
        check(pc_stream_synchronize(queued.stream, 0, &error));
        if (fwrite(result, row_bytes, height, stdout) != height || fflush(stdout) != 0)
            quit("the output cannot be written");
    }
    if (got != 0 || ferror(stdin))
        quit("the input ends inside a frame, or cannot be read");

    check(pc_stream_destroy(queued.stream, 0, &error));
    check(pc_free(frame, &error));
    check(pc_free(picture, &error));
    check(pc_free(result, &error));
    return EXIT_SUCCESS;
}
