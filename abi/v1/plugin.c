/* A plugin written against version 1, which fills every entry. Never edited: see docs/abi.md.
 * Its one device has a single allocation, its graphs run when they are made, and it serves one
 * thread. */
#include <pitchcopy/backend.h>

#include <stdio.h>
#include <string.h>

enum { STREAM = 0x5000, PITCH_UNIT = 64, REFUSAL_CODE = 41 };

static const pc_services *lent;
static char arena[4096];
static uint64_t allocated, allocations;
static int prepared;

static pc_status refuse(pc_error *error, const char *why) {
    snprintf(error->message, sizeof error->message, "frozen: %s", why);
    error->driver_code = REFUSAL_CODE;
    return PC_ERR_INVALID_VALUE;
}

static pc_status locate(uint64_t address, pc_memory declared, pc_location *location,
                        pc_error *error) {
    (void)error;
    const uint64_t begin = (uintptr_t)arena;
    if (declared != PC_MEMORY_ARRAY && address - begin < allocated) {
        location->place = (pc_place){
            .kind = PC_KIND_DEVICE,
            .access = PC_ACCESS_READ | PC_ACCESS_WRITE,
            .begin = begin,
            .end = begin + allocated,
            .identity = allocations,
            .words = {begin, ~begin},
        };
    }
    return PC_OK;
}

static char *row_of(const pc_transfer *transfer, const pc_side *side, uint64_t copy, uint64_t row) {
    uint64_t address = side->address + (side->offsets ? side->offsets[copy] : 0);
    for (uint32_t axis = 0; axis < transfer->rank; ++axis) {
        address += row % transfer->extent[axis] * (uint64_t)side->stride[axis];
        row /= transfer->extent[axis];
    }
    return (char *)(uintptr_t)address;
}

static void copy_rows(const pc_transfer *transfer) {
    uint64_t rows = 1;
    for (uint32_t axis = 0; axis < transfer->rank; ++axis)
        rows *= transfer->extent[axis];
    for (uint64_t copy = 0; copy < transfer->count; ++copy)
        for (uint64_t row = 0; row < rows; ++row)
            memcpy(row_of(transfer, &transfer->dst, copy, row),
                   row_of(transfer, &transfer->src, copy, row), transfer->row_bytes);
}

static int is_intact(const pc_place *place) {
    return place->kind == PC_KIND_PAGEABLE ||
           (place->words[0] == place->begin && place->words[1] == ~place->begin);
}

static pc_status run(const pc_job *job, pc_error *error) {
    if (job->transfer_size < sizeof(pc_transfer) || (job->compiled && job->compiled != arena))
        return refuse(error, "the job is malformed");
    if (job->options->stream != 0 && job->options->stream != STREAM)
        return refuse(error, "no such stream");
    for (uint64_t i = 0; i < job->count; ++i) {
        const pc_transfer *transfer = pc_job_transfer(job, i);
        if (!is_intact(&transfer->dst.place) || !is_intact(&transfer->src.place))
            return refuse(error, "a place has changed since locate");
        if (transfer->form == PC_FORM_3D)
            lent->host_copy(transfer, job->options->max_host_threads);
        else
            copy_rows(transfer);
        if (lent->log)
            lent->log(transfer, "frozen", "the only route");
    }
    return PC_OK;
}

static pc_status compile(const pc_job *job, void **compiled, pc_error *error) {
    *compiled = arena;
    return job->count ? PC_OK : refuse(error, "nothing to compile");
}

static void release(void *compiled) {
    (void)compiled;
}

static pc_status explain(const pc_job *job, char *text, size_t capacity, pc_error *error) {
    (void)job, (void)error;
    snprintf(text, capacity, "frozen route");
    return PC_OK;
}

static pc_status graph_add(pc_graph_node *node, pc_graph graph, const pc_graph_node *dependencies,
                           size_t count, const pc_job *job, pc_error *error) {
    (void)dependencies, (void)count;
    *node = (pc_graph_node)graph;
    return run(job, error);
}

static pc_status graph_set(pc_graph_exec exec, pc_graph_node node, const pc_job *job,
                           pc_error *error) {
    return !exec && node ? run(job, error) : refuse(error, "no such node");
}

static pc_status device_count(int32_t *count, pc_error *error) {
    (void)error;
    *count = 1;
    return PC_OK;
}

static pc_status known(int32_t device, pc_error *error) {
    return device == 0 ? PC_OK : refuse(error, "no such device");
}

static pc_status device_info(int32_t device, pc_device_info *info, pc_error *error) {
    info->memory_bytes = sizeof arena;
    snprintf(info->name, sizeof info->name, "frozen device");
    return known(device, error);
}

static pc_status allocate(void **pointer, uint64_t *pitch, uint64_t row_bytes, uint64_t rows,
                          pc_memory memory, int32_t device, pc_error *error) {
    if (pitch)
        row_bytes = *pitch = (row_bytes + PITCH_UNIT - 1) / PITCH_UNIT * PITCH_UNIT;
    if (allocated || memory != PC_MEMORY_DEVICE || rows > sizeof arena / row_bytes)
        return refuse(error, "no room");
    allocated = row_bytes * rows;
    ++allocations;
    *pointer = arena;
    return known(device, error);
}

static pc_status deallocate(void *pointer, const pc_place *place, pc_error *error) {
    if (pointer != arena || place->identity != allocations)
        return refuse(error, "no such allocation");
    allocated = 0;
    return PC_OK;
}

static pc_status stream_create(pc_stream *stream, int32_t device, pc_error *error) {
    *stream = STREAM;
    return known(device, error);
}

static pc_status use_stream(pc_stream stream, int32_t device, pc_error *error) {
    return stream == STREAM ? known(device, error) : refuse(error, "no such stream");
}

static pc_status prepare(int32_t device, pc_error *error) {
    prepared = 1;
    return known(device, error);
}

static void trim(void) {
    prepared = 0;
}

static void describe(char *text, size_t capacity) {
    snprintf(text, capacity, "frozen state: %s\n", prepared ? "prepared" : "trimmed");
}

pc_status pc_backend_init(uint32_t abi, const pc_services *services, pc_backend *table,
                          pc_error *error) {
    if (abi != PC_BACKEND_ABI)
        return PC_ERR_NOT_SUPPORTED;
    if (table->struct_size < sizeof *table || services->struct_size < sizeof *services ||
        services->library_version < PC_VERSION)
        return refuse(error, "the library is older than version 1");
    lent = services;
    *table = (pc_backend){
        .struct_size = sizeof *table,
        .abi = abi,
        .name = "frozen",
        .locate = locate,
        .run = run,
        .compile = compile,
        .release = release,
        .explain = explain,
        .graph_add = graph_add,
        .graph_set = graph_set,
        .device_count = device_count,
        .device_info = device_info,
        .alloc = allocate,
        .free = deallocate,
        .stream_create = stream_create,
        .stream_synchronize = use_stream,
        .stream_destroy = use_stream,
        .prepare = prepare,
        .trim = trim,
        .describe = describe,
    };
    return PC_OK;
}
