/* A complete back end for a pretend GPU, whose memory is ordinary RAM and whose work is done by
 * the time it has been queued. docs/plugins.md walks through it. */
#include <pitchcopy/backend.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define CAPACITY (UINT64_C(1) << 30)
#define PITCH_ALIGNMENT 64u

typedef struct allocation {
    pc_place place;
    struct allocation *next;
} allocation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static allocation *allocations;
static uint64_t last_identity;
static const pc_services *library;

static pc_status locate(uint64_t address, pc_memory declared, pc_location *location,
                        pc_error *error) {
    (void)error;
    if (declared == PC_MEMORY_ARRAY)
        return PC_OK;
    pthread_mutex_lock(&lock);
    for (const allocation *each = allocations; each; each = each->next)
        if (each->place.begin <= address && address < each->place.end)
            location->place = each->place;
    pthread_mutex_unlock(&lock);
    return PC_OK;
}

static pc_status run(const pc_job *job, pc_error *error) {
    (void)error;
    for (uint64_t i = 0; i < job->count; ++i) {
        const pc_transfer *transfer = pc_job_transfer(job, i);
        if (library->log)
            library->log(transfer, "example", "its memory is RAM");
        library->host_copy(transfer, job->options->max_host_threads);
    }
    return PC_OK;
}

static pc_status device_count(int32_t *count, pc_error *error) {
    (void)error;
    *count = 1;
    return PC_OK;
}

static pc_status device_info(int32_t device, pc_device_info *info, pc_error *error) {
    (void)error;
    info->memory_bytes = CAPACITY;
    snprintf(info->name, sizeof info->name, "Pretend GPU %" PRId32, device);
    return PC_OK;
}

static pc_status allocate(void **pointer, uint64_t *pitch, uint64_t row_bytes, uint64_t rows,
                          pc_memory memory, int32_t device, pc_error *error) {
    if (pitch)
        row_bytes = (row_bytes + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
    allocation *entry = malloc(sizeof *entry);
    void *bytes = rows <= CAPACITY / row_bytes ? malloc(rows * row_bytes) : NULL;
    if (!entry || !bytes) {
        free(entry);
        free(bytes);
        snprintf(error->message, sizeof error->message,
                 "no room for %" PRIu64 " rows of %" PRIu64 " bytes", rows, row_bytes);
        return PC_ERR_OUT_OF_MEMORY;
    }

    pthread_mutex_lock(&lock);
    entry->place = (pc_place){
        .kind = memory == PC_MEMORY_HOST ? PC_KIND_PINNED : PC_KIND_DEVICE,
        .access = PC_ACCESS_READ | PC_ACCESS_WRITE,
        .device = device,
        .begin = (uintptr_t)bytes,
        .end = (uintptr_t)bytes + rows * row_bytes,
        .identity = ++last_identity,
    };
    entry->next = allocations;
    allocations = entry;
    pthread_mutex_unlock(&lock);

    *pointer = bytes;
    if (pitch)
        *pitch = row_bytes;
    return PC_OK;
}

static pc_status deallocate(void *pointer, const pc_place *place, pc_error *error) {
    pthread_mutex_lock(&lock);
    allocation **link = &allocations;
    while (*link && (*link)->place.identity != place->identity)
        link = &(*link)->next;
    allocation *entry = *link;
    if (entry)
        *link = entry->next;
    pthread_mutex_unlock(&lock);

    if (!entry) {
        snprintf(error->message, sizeof error->message, "%p is already freed", pointer);
        return PC_ERR_INVALID_VALUE;
    }
    free(entry);
    free(pointer);
    return PC_OK;
}

/* Nothing is ever pending, so a stream needs no state and there is nothing to wait for. */
static pc_status stream_create(pc_stream *stream, int32_t device, pc_error *error) {
    (void)device, (void)error;
    *stream = (pc_stream)&lock;
    return PC_OK;
}

static pc_status stream_finish(pc_stream stream, int32_t device, pc_error *error) {
    (void)stream, (void)device, (void)error;
    return PC_OK;
}

pc_status pc_backend_init(uint32_t abi, const pc_services *services, pc_backend *table,
                          pc_error *error) {
    if (abi != PC_BACKEND_ABI) {
        snprintf(error->message, sizeof error->message, "the example speaks ABI %u, not %" PRIu32,
                 PC_BACKEND_ABI, abi);
        return PC_ERR_NOT_SUPPORTED;
    }
    library = services;
    *table = (pc_backend){
        .struct_size = sizeof *table,
        .abi = PC_BACKEND_ABI,
        .name = "example",
        .locate = locate,
        .run = run,
        .device_count = device_count,
        .device_info = device_info,
        .alloc = allocate,
        .free = deallocate,
        .stream_create = stream_create,
        .stream_synchronize = stream_finish,
        .stream_destroy = stream_finish,
    };
    return PC_OK;
}
