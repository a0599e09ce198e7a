/* A plugin written against version 1.1, which has every feature. Never edited: see docs/abi.md.
 * Its one device has a single allocation, and it serves one thread. It copies flat blocks alone. */
#include <pitchcopy/backend.h>

#include <stdio.h>
#include <string.h>

enum { STREAM = 0x5000 };

static char arena[256] __attribute__((aligned(8)));
static pc_stream asking_stream;

static pc_status refuse(pc_error *error, const char *why) {
    snprintf(error->message, sizeof error->message, "frozen: %s", why);
    return PC_ERR_INVALID_VALUE;
}

static pc_status locate(uint64_t address, pc_memory declared, pc_location *location,
                        pc_error *error) {
    (void)declared, (void)error;
    const uint64_t begin = (uintptr_t)arena;
    asking_stream = location->stream;
    if (address - begin < sizeof arena) {
        location->place = (pc_place){.kind = PC_KIND_DEVICE,
                                     .access = PC_ACCESS_READ | PC_ACCESS_WRITE,
                                     .begin = begin,
                                     .end = begin + sizeof arena};
    }
    return PC_OK;
}

static int64_t integer_at(uint64_t address, uint32_t size, int64_t position) {
    return size == 4 ? ((const int32_t *)(uintptr_t)address)[position]
                     : ((const int64_t *)(uintptr_t)address)[position];
}

static int64_t block_at(const pc_index_list *list, uint32_t flags, int64_t position) {
    if (!list->address)
        return position;
    const int64_t block =
        integer_at(list->address, list->value_size, position) - (flags & PC_INDEX_FROM_ONE ? 1 : 0);
    return block < 0 && (flags & PC_INDEX_WRAP_NEGATIVE) ? block + (int64_t)list->limit : block;
}

/* `before` is a copy of the arena to read in its place, or NULL. */
static void copy_block(const pc_transfer *transfer, int64_t to, int64_t from, const char *before) {
    const char *source = (const char *)(uintptr_t)transfer->src.address + from;
    if (before && transfer->src.place.kind == PC_KIND_DEVICE)
        source = before + (source - arena);
    char *destination = (char *)(uintptr_t)transfer->dst.address + to;
    for (uint64_t byte = 0; byte < transfer->row_bytes; ++byte)
        destination[byte] = source[byte];
}

/* Returns how many pairs were out of range. */
static uint64_t copy_indexed(const pc_transfer *transfer, const char *before) {
    const pc_indexing *indexing = transfer->indexing;
    const int64_t most = (int64_t)indexing->count;
    const int64_t count = indexing->count_place.kind == PC_KIND_DEVICE
                              ? integer_at(indexing->count_address, indexing->count_size, 0)
                              : most;
    uint64_t rejected = 0;
    for (int64_t i = 0; i < count && i < most; ++i) {
        const int64_t to = block_at(&indexing->dst, indexing->flags, i);
        const int64_t from = block_at(&indexing->src, indexing->flags, i);
        if ((to < 0 || from < 0) && (indexing->flags & PC_INDEX_SKIP_NEGATIVE))
            continue;
        if ((uint64_t)to < indexing->dst.limit && (uint64_t)from < indexing->src.limit)
            copy_block(transfer, to * indexing->dst.stride, from * indexing->src.stride, before);
        else
            ++rejected;
    }
    return rejected;
}

static pc_status run(const pc_job *job, pc_error *error) {
    if (job->struct_size < sizeof *job || job->transfer_size < sizeof(pc_transfer))
        return refuse(error, "the job is malformed");
    if (job->options->stream == STREAM &&
        (asking_stream != STREAM || !(job->options->flags & PC_FLAG_DEFERRED)))
        return refuse(error, "its stream takes deferred copies alone");
    char snapshot[sizeof arena];
    memcpy(snapshot, arena, sizeof arena);
    const char *before = job->flags & PC_JOB_OVERLAPS ? snapshot : NULL;
    for (uint64_t i = 0; i < job->count; ++i) {
        const pc_transfer *transfer = pc_job_transfer(job, i);
        const pc_indexing *indexing = transfer->indexing;
        if (transfer->rank != 0 || transfer->count != 1)
            return refuse(error, "the copy is not flat");
        if (!indexing) {
            copy_block(transfer, 0, 0, before);
            continue;
        }
        const uint64_t rejected = copy_indexed(transfer, before);
        const int first_buffer = i == 0 || pc_job_transfer(job, i - 1)->indexing != indexing;
        if (first_buffer && indexing->rejected_place.kind == PC_KIND_DEVICE)
            *(uint64_t *)(uintptr_t)indexing->rejected_address += rejected;
    }
    return PC_OK;
}

static pc_status device_count(int32_t *count, pc_error *error) {
    (void)error;
    *count = 1;
    return PC_OK;
}

static pc_status allocate(void **pointer, uint64_t *pitch, uint64_t row_bytes, uint64_t rows,
                          pc_memory memory, int32_t device, pc_error *error) {
    (void)device;
    *pointer = arena;
    const int fits = !pitch && row_bytes * rows == sizeof arena && memory == PC_MEMORY_DEVICE;
    return fits ? PC_OK : refuse(error, "it has one allocation, of 256 bytes");
}

pc_status pc_backend_init(uint32_t abi, const pc_services *services, pc_backend *table,
                          pc_error *error) {
    (void)services, (void)error;
    if (abi != PC_BACKEND_ABI || table->struct_size < sizeof *table)
        return PC_ERR_NOT_SUPPORTED;
    table->struct_size = sizeof *table;
    table->abi = abi;
    table->name = "frozen";
    table->locate = locate;
    table->run = run;
    table->device_count = device_count;
    table->alloc = allocate;
    table->features = PC_FEATURE_INDEXING | PC_FEATURE_OVERLAP | PC_FEATURE_DEFERRED;
    return PC_OK;
}
