/* A program written against version 1.1, which uses every function and field that it added. Never
 * edited: see docs/abi.md. It takes the frozen plugin's path. */
#include <pitchcopy/backend.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define SUCCEEDS(call) require((call) == PC_OK, #call, __LINE__)

/* From pitchcopy/compat.h, whose inline code calls it. */
void *pc_compat_driver_symbol(const char *name);

static pc_error error;

static void require(int holds, const char *what, int line) {
    if (!holds) {
        fprintf(stderr, "line %d failed: %s\nlast error: %s\n", line, what, error.message);
        exit(1);
    }
}

static const char letters[] = "abcdefghijklmnop";

static pc_memcpynd_params flat(uint64_t bytes, uint32_t flags) {
    return (pc_memcpynd_params){.struct_size = sizeof(pc_memcpynd_params),
                                .flags = flags,
                                .element_size = bytes,
                                .src_size = PC_SIZE_UNKNOWN,
                                .dst_size = PC_SIZE_UNKNOWN};
}

static void copy_many_axes(void) {
    const uint64_t extent[] = {1, 1, 1, 2, 1, 1, 1, 1, 1, 3};
    const int64_t src_stride[] = {0, 0, 0, -2, 0, 0, 0, 0, 0, 4};
    const int64_t dst_stride[] = {0, 0, 0, 3, 0, 0, 0, 0, 0, 1};
    const pc_strided_params params = {.struct_size = sizeof params,
                                      .element_size = 1,
                                      .rank = 10,
                                      .extent = extent,
                                      .src_stride = src_stride,
                                      .dst_stride = dst_stride,
                                      .src_offset = 3,
                                      .dst_offset = 1,
                                      .src_size = 12,
                                      .dst_size = 7,
                                      .src_memory = PC_MEMORY_HOST};
    pc_layout layout = {.struct_size = sizeof layout};
    SUCCEEDS(pc_check_strided(&params, &layout, &error));
    REQUIRE(layout.bytes == 6 && layout.src_begin == 1 && layout.dst_end == 7);
    char at_once[8] = ".", planned[8] = ".";
    SUCCEEDS(pc_memcpy_strided(at_once, letters, &params, NULL, &error));
    REQUIRE(strcmp(at_once, ".dhlbfj") == 0);
    pc_plan *plan = NULL;
    SUCCEEDS(pc_plan_create(&plan, PC_ALLOW_OVERLAP, &error));
    SUCCEEDS(pc_plan_add_strided(plan, planned, letters, &params, &error));
    SUCCEEDS(pc_plan_run(plan, NULL, &error));
    pc_plan_destroy(plan);
    REQUIRE(strcmp(planned, at_once) == 0);
}

static void copy_lists(void) {
    char text[] = "abcde";
    void *const dsts[] = {text, text + 3};
    const void *const srcs[] = {text + 2, text};
    const size_t sizes[] = {3, 2};
    const pc_memcpynd_params params[] = {flat(3, 0), flat(2, 0)};
    SUCCEEDS(pc_memcpy_batch(dsts, srcs, sizes, 2, PC_ALLOW_OVERLAP, NULL, &error));
    REQUIRE(strcmp(text, "cdeab") == 0);
    SUCCEEDS(pc_memcpy_batchnd(dsts, srcs, params, 2, PC_ALLOW_OVERLAP, NULL, &error));
    REQUIRE(strcmp(text, "eabcd") == 0);
}

static void copy_by_host_indices(void) {
    char text[] = "......";
    void *const dst = text;
    const void *const src = letters;
    const int32_t to[] = {-1, 0};
    const int64_t from[] = {1, 3};
    const pc_memcpynd_params block = flat(2, 0);
    pc_indexed_params indices = {
        .struct_size = sizeof indices,
        .flags = PC_INDEX_WRAP_NEGATIVE | PC_INDEX_DISJOINT,
        .dst = {.values = to, .value_size = 4, .memory = PC_MEMORY_HOST, .stride = 2, .limit = 3},
        .src = {.values = from, .value_size = 8, .stride = 4, .limit = 4},
        .count = 2};
    SUCCEEDS(pc_memcpy_indexed(&dst, &src, 1, &block, &indices, NULL, &error));
    REQUIRE(strcmp(text, "mn..ef") == 0);
    indices.src.limit = 3;
    REQUIRE(pc_memcpy_indexed(&dst, &src, 1, &block, &indices, NULL, &error) ==
            PC_ERR_OUT_OF_BOUNDS);
    REQUIRE(error.index == 1);
}

/* The plugin's memory is ordinary memory, so this reads and writes it directly. */
static void copy_through_the_plugin(const char *path) {
    struct {
        uint64_t rejected;
        int32_t count, values[5];
        char caches[2][8];
    } * device;
    void *memory = NULL;
    int32_t devices = 0;
    uint32_t backend = 0;
    SUCCEEDS(pc_backend_load(path, &backend, &error));
    SUCCEEDS(pc_device_count(&devices, &error));
    SUCCEEDS(pc_alloc(&memory, NULL, 256, 1, PC_MEMORY_DEVICE, devices - 1, &error));
    device = memory;

    const pc_options deferred = {.struct_size = sizeof deferred,
                                 .flags = PC_FLAG_ASYNC | PC_FLAG_DEFERRED,
                                 .backend = backend,
                                 .stream = 0x5000};
    const pc_memcpynd_params whole = flat(16, 0), shift = flat(15, PC_ALLOW_OVERLAP);
    SUCCEEDS(pc_memcpynd(device->caches, letters, &whole, &deferred, &error));
    SUCCEEDS(pc_memcpynd(device->caches[0] + 1, device->caches, &shift, NULL, &error));
    REQUIRE(memcmp(device->caches, "aabcdefghijklmno", 16) == 0);

    /* Counting from 1: the last block, padding, one out of range, the first, and one too many. */
    memcpy(device->values, (int32_t[]){4, 0, 9, 1, 2}, sizeof device->values);
    device->count = 4;
    void *const dsts[] = {device->caches[0], device->caches[1]};
    const void *const srcs[] = {"AABBCCDDEE", "0011223344"};
    const pc_memcpynd_params block = flat(2, 0);
    const pc_indexed_params indices = {.struct_size = sizeof indices,
                                       .flags = PC_INDEX_FROM_ONE | PC_INDEX_SKIP_NEGATIVE,
                                       .dst = {device->values, 4, PC_MEMORY_DEVICE, 2, 4},
                                       .src = {.stride = 2, .limit = 5},
                                       .count = 5,
                                       .device_count = &device->count,
                                       .device_count_size = 4,
                                       .rejected = &device->rejected};
    pc_plan *plan = NULL;
    SUCCEEDS(pc_plan_create(&plan, 0, &error));
    SUCCEEDS(pc_plan_add_blocks(plan, dsts, srcs, 2, &block, &indices, &error));
    SUCCEEDS(pc_plan_run(plan, NULL, &error));
    pc_plan_destroy(plan);
    REQUIRE(memcmp(device->caches, "DDbcdeAA33jklm00", 16) == 0 && device->rejected == 1);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    REQUIRE(pc_version() >= 10100 && pc_version() < 20000);
    REQUIRE(pc_compat_driver_symbol("no such function") == NULL);
    copy_many_axes();
    copy_lists();
    copy_by_host_indices();
    copy_through_the_plugin(argv[1]);
    return 0;
}
