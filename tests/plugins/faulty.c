/* The example plugin with the one mistake that PLUGIN_FAULT names. */
#include <pitchcopy/backend.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define pc_backend_init example_init
static pc_status example_init(uint32_t abi, const pc_services *services, pc_backend *table,
                              pc_error *error);
#include "example.c" /* NOLINT(bugprone-suspicious-include) */
#undef pc_backend_init

static bool has(const char *fault) {
    const char *chosen = getenv("PLUGIN_FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

/* The extra bytes are real, so that the suite sees the mistake before a sanitizer does. */
static pc_status faulty_allocate(void **pointer, uint64_t *pitch, uint64_t row_bytes, uint64_t rows,
                                 pc_memory memory, int32_t device, pc_error *error) {
    if (has("rounds_bounds_up") && memory == PC_MEMORY_HOST && rows == 1)
        row_bytes += 7;
    return allocate(pointer, pitch, row_bytes, rows, memory, device, error);
}

static pc_status faulty_run(const pc_job *job, pc_error *error) {
    if (!getenv("PLUGIN_FAULT"))
        return run(job, error);
    for (uint64_t i = 0; i < job->count; ++i) {
        pc_transfer transfer =
            has("assumes_transfer_size") ? job->transfers[i] : *pc_job_transfer(job, i);
        if (transfer.count == 0 || (has("forgets_async") && (job->options->flags & PC_FLAG_ASYNC)))
            continue;
        if (has("ignores_offsets"))
            transfer.count = 1;
        if (has("writes_between_rows") && transfer.rank == 1 && transfer.dst.stride[0] > 0 &&
            (uint64_t)transfer.dst.stride[0] > transfer.row_bytes && !transfer.dst.offsets)
            ((unsigned char *)transfer.dst.address)[transfer.row_bytes] ^= 1;
        if (has("ignores_flips") && transfer.rank > 0 && transfer.src.stride[0] < 0)
            transfer.src.stride[0] = 0;
        library->host_copy(&transfer, 1);
    }
    return PC_OK;
}

static void overlong_description(char *text, size_t capacity) {
    memset(text, 'x', capacity);
    text[capacity] = '\0';
}

/* So that copies of this file are different back ends. */
static const char *file_name(void) {
    Dl_info info;
    return dladdr(&lock, &info) ? strrchr(info.dli_fname, '/') + 1 : NULL;
}

pc_status pc_backend_init(uint32_t abi, const pc_services *services, pc_backend *table,
                          pc_error *error) {
    if (has("fails_init")) {
        error->driver_code = 42;
        snprintf(error->message, sizeof error->message, "the firmware is too old");
        return PC_ERR_DRIVER;
    }
    if (has("wants_newer_abi"))
        return PC_ERR_NOT_SUPPORTED;
    const pc_status status =
        example_init(has("takes_any_abi") ? PC_BACKEND_ABI : abi, services, table, error);
    if (status != PC_OK)
        return status;

    table->name = has("lacks_name")          ? NULL
                  : has("is_called_cuda")    ? "cuda"
                  : has("is_called_example") ? "example"
                                             : file_name();
    table->locate = has("lacks_locate") ? NULL : locate;
    table->alloc = faulty_allocate;
    table->run = has("lacks_run") ? NULL : faulty_run;
    if (has("claims_newer_abi"))
        table->abi = PC_BACKEND_ABI + 1;
    if (has("short_table"))
        table->struct_size = PC_BACKEND_MIN_SIZE - 8;
    if (has("shortest_table"))
        table->struct_size = PC_BACKEND_MIN_SIZE;
    if (has("overruns_text"))
        table->describe = overlong_description;
    return PC_OK;
}
