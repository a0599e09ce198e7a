/* A program written against version 1, which calls every function. Never edited: see docs/abi.md.
 * It expects a CUDA driver, and takes the frozen plugin's path. */
#include <pitchcopy/backend.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define SUCCEEDS(call) require((call) == PC_OK, #call, __LINE__)

static pc_error error;

static void require(int holds, const char *what, int line) {
    if (!holds) {
        fprintf(stderr, "line %d failed: %s\nlast error: %s\n", line, what, error.message);
        exit(1);
    }
}

/* Four rows of four letters; in 3D, two slices of two rows. */
static const char letters[] = "abcdefghijklmnop";

static pc_memcpy2d_params rows_2d(uint64_t dst_pitch) {
    return (pc_memcpy2d_params){
        .struct_size = sizeof(pc_memcpy2d_params),
        .element_size = 2,
        .width = 2,
        .height = 4,
        .src_pitch = 4,
        .dst_pitch = dst_pitch,
        .src_size = 16,
        .dst_size = PC_SIZE_UNKNOWN,
    };
}

/* "jkno" */
static pc_memcpy3d_params box_3d(uint64_t src_pitch) {
    return (pc_memcpy3d_params){
        .struct_size = sizeof(pc_memcpy3d_params),
        .element_size = 1,
        .width = 2,
        .height = 2,
        .depth = 1,
        .src_pitch = src_pitch,
        .dst_pitch = 2,
        .src_height = 2,
        .dst_height = 3,
        .src_x = 1,
        .src_z = 1,
        .src_size = 4 * src_pitch,
        .dst_size = 4,
        .dst_memory = PC_MEMORY_HOST,
    };
}

/* "miea" */
static pc_memcpynd_params flipped_column(uint64_t src_pitch) {
    return (pc_memcpynd_params){
        .struct_size = sizeof(pc_memcpynd_params),
        .element_size = 1,
        .rank = 1,
        .extent = {4},
        .src_stride = {-(int64_t)src_pitch},
        .dst_stride = {1},
        .src_offset = 3 * src_pitch,
        .src_size = 4 * src_pitch,
        .dst_size = 8,
    };
}

static void check_without_buffers(void) {
    pc_layout layout = {.struct_size = sizeof layout};
    pc_memcpy2d_params rows = rows_2d(8);
    const pc_memcpy3d_params box = box_3d(4);
    const pc_memcpynd_params column = flipped_column(4);
    SUCCEEDS(pc_check2d(&rows, &layout, &error));
    REQUIRE(layout.bytes == 16 && layout.src_end == 16 && layout.dst_end == 28);
    REQUIRE(strcmp(layout.text, "2D[4x4, src_pitch=4, dst_pitch=8]") == 0);
    SUCCEEDS(pc_check3d(&box, &layout, &error));
    REQUIRE(layout.src_begin == 9 && layout.src_slice_stride == 8 && layout.dst_slice_stride == 6);
    SUCCEEDS(pc_checknd(&column, &layout, &error));
    REQUIRE(layout.bytes == 4 && layout.src_begin == 0 && layout.src_end == 13);

    rows.dst_size = 27;
    REQUIRE(pc_check2d(&rows, NULL, &error) == PC_ERR_OUT_OF_BOUNDS);
    REQUIRE(error.status == PC_ERR_OUT_OF_BOUNDS && error.index == PC_NO_INDEX);
    REQUIRE(strstr(error.message, "dst_size") && *pc_error_string(error.status));
    rows.height = 0;
    rows.flags = PC_ALLOW_EMPTY;
    SUCCEEDS(pc_check2d(&rows, NULL, &error));
}

static void run_plans(void *image, uint64_t pitch) {
    const pc_memcpy2d_params rows = rows_2d(pitch);
    const pc_memcpy3d_params box = box_3d(pitch);
    const pc_memcpynd_params column = flipped_column(pitch);
    const uint64_t dst_offsets[] = {0, 4}, src_offsets[] = {1, 3};
    char out[17] = "", text[256] = "";
    pc_plan *plan = NULL;
    SUCCEEDS(pc_plan_create(&plan, 0, &error));
    SUCCEEDS(pc_plan_add3d(plan, out, image, &box, &error));
    SUCCEEDS(pc_plan_addnd(plan, out + 4, image, &column, &error));
    SUCCEEDS(
        pc_plan_add_indexed(plan, out + 8, image, &column, dst_offsets, src_offsets, 2, &error));
    SUCCEEDS(pc_plan_run(plan, NULL, &error));
    REQUIRE(strcmp(out, "jknomieanjfbplhd") == 0);
    SUCCEEDS(pc_plan_explain(plan, NULL, text, sizeof text, &error));
    REQUIRE(text[0] != 0);

    pc_plan_clear(plan);
    SUCCEEDS(pc_plan_add2d(plan, image, letters, &rows, &error));
    SUCCEEDS(pc_plan_add2d(plan, image, out, &rows, &error));
    REQUIRE(pc_plan_run(plan, NULL, &error) == PC_ERR_OVERLAP);
    REQUIRE(error.index == 1 && error.other_index == 0);
    pc_plan_destroy(plan);
}

static void use_frozen_graph(void *image, uint64_t pitch, uint32_t backend) {
    const pc_options options = {.struct_size = sizeof options, .backend = backend};
    const pc_memcpynd_params column = flipped_column(pitch);
    char out[9] = "";
    pc_graph_node node = NULL;
    pc_plan *plan = NULL;
    SUCCEEDS(pc_plan_create(&plan, PC_PLAN_DISJOINT, &error));
    SUCCEEDS(pc_plan_addnd(plan, out, image, &column, &error));
    SUCCEEDS(pc_graph_add(&node, (pc_graph)image, NULL, 0, plan, &options, &error));
    REQUIRE(node == (pc_graph_node)image && strcmp(out, "miea") == 0);
    out[0] = '?';
    SUCCEEDS(pc_graph_set(NULL, node, plan, &options, &error));
    REQUIRE(strcmp(out, "miea") == 0);
    pc_plan_destroy(plan);
}

/* `frozen` is the plugin's number if the device is the plugin's, else 0. */
static void use_device(int32_t device, uint32_t frozen) {
    void *image = NULL;
    uint64_t pitch = 0;
    pc_options options = {.struct_size = sizeof options, .flags = PC_FLAG_ASYNC};
    SUCCEEDS(pc_prepare(device, &error));
    SUCCEEDS(pc_alloc(&image, &pitch, 4, 4, PC_MEMORY_DEVICE, device, &error));
    SUCCEEDS(pc_stream_create(&options.stream, device, &error));

    const pc_memcpy2d_params rows = rows_2d(pitch);
    const pc_memcpy3d_params box = box_3d(pitch);
    const pc_memcpynd_params column = flipped_column(pitch);
    char out[13] = "";
    SUCCEEDS(pc_memcpy2d(image, letters, &rows, &options, &error));
    SUCCEEDS(pc_memcpy3d(out, image, &box, &options, &error));
    options.flags |= PC_FLAG_NO_KERNELS;
    SUCCEEDS(pc_memcpynd(out + 4, image, &column, &options, &error));
    SUCCEEDS(pc_stream_synchronize(options.stream, device, &error));
    REQUIRE(strcmp(out, "jknomiea") == 0);
    REQUIRE(pc_memcpy2d((char *)image + pitch, letters, &rows, NULL, &error) ==
            PC_ERR_OUT_OF_BOUNDS);

    run_plans(image, pitch);
    if (frozen)
        use_frozen_graph(image, pitch, frozen);
    SUCCEEDS(pc_stream_destroy(options.stream, device, &error));
    SUCCEEDS(pc_free(image, &error));
}

static int is_described(const char *line) {
    static char text[16384];
    SUCCEEDS(pc_backend_describe(text, sizeof text, &error));
    return strstr(text, line) != NULL;
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    REQUIRE(pc_version() >= PC_VERSION && pc_version() / 10000 == 1);
    check_without_buffers();
    char on_host[16];
    memcpy(on_host, letters, sizeof on_host);
    run_plans(on_host, 4);

    uint32_t frozen = 0;
    int32_t devices = 0;
    pc_device_info info = {.struct_size = sizeof info};
    SUCCEEDS(pc_backend_load(argv[1], &frozen, &error));
    SUCCEEDS(pc_device_count(&devices, &error));
    REQUIRE(frozen != 0 && devices >= 2);
    SUCCEEDS(pc_device_get_info(devices - 1, &info, &error));
    REQUIRE(strcmp(info.backend, "frozen") == 0 && strcmp(info.name, "frozen device") == 0);
    REQUIRE(info.memory_bytes == 4096);
    use_device(0, 0);
    use_device(devices - 1, frozen);

    void *too_large = NULL;
    REQUIRE(pc_alloc(&too_large, NULL, 4097, 1, PC_MEMORY_DEVICE, devices - 1, &error) ==
            PC_ERR_INVALID_VALUE);
    REQUIRE(error.driver_code == 41 && strstr(error.message, "frozen: no room"));
    REQUIRE(is_described("frozen state: prepared"));
    pc_trim();
    REQUIRE(is_described("frozen state: trimmed"));
    return 0;
}
