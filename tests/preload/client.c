/* usage: client SCENARIO */
#include "client.h"

#include <unistd.h>

void check_failed(const char *what, int code, const char *file, int line) {
    fprintf(stderr, "%s:%d: %s failed (%d)\n", file, line, what, code);
    _exit(1);
}

void check_result(CUresult result, const char *what, const char *file, int line) {
    if (result != CUDA_SUCCESS)
        check_failed(what, (int)result, file, line);
}

void start_driver(void) {
    CUcontext context = NULL;
    CU(cuInit(0));
    CU(cuDevicePrimaryCtxRetain(&context, 0));
    CU(cuCtxSetCurrent(context));
}

static _Thread_local uint64_t random_state = 1;

static uint64_t random_word(void) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return random_state ^ random_state >> 32;
}

uint64_t random_below(uint64_t limit) {
    return (random_word() >> 16) % limit;
}

/* A random block, repeated. Its length is prime, so a misplaced row or chunk shows. */
void fill_randomly(void *bytes, size_t size) {
    enum { BLOCK = 8191 };
    uint8_t *next = bytes;
    for (size_t i = 0; i < size && i < BLOCK; i++)
        next[i] = (uint8_t)(random_word() >> 24);
    for (size_t done = BLOCK; done < size; done *= 2)
        memcpy(next + done, next, done < size - done ? done : size - done);
}

uint64_t checksum(const void *bytes, size_t size) {
    uint64_t sum = 0, word = 0;
    for (size_t at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, (const uint8_t *)bytes + at, sizeof word);
        sum = (sum << 7 | sum >> 57) * 0x9e3779b97f4a7c15 + word;
    }
    return sum;
}

uint8_t *pageable_new(size_t size) {
    uint8_t *bytes = malloc(size);
    CHECK(bytes != NULL);
    fill_randomly(bytes, size);
    return bytes;
}

uint8_t *pinned_new(size_t size) {
    void *bytes = NULL;
    CU(cuMemAllocHost(&bytes, size));
    fill_randomly(bytes, size);
    return bytes;
}

CUdeviceptr device_new(size_t size) {
    CUdeviceptr memory = 0;
    CU(cuMemAlloc(&memory, size));
    return memory;
}

CUstream stream_new(void) {
    CUstream stream = NULL;
    CU(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

void device_write(CUdeviceptr dst, const void *src, size_t size) {
    void *pinned = NULL;
    CU(cuMemAllocHost(&pinned, size));
    memcpy(pinned, src, size);
    CU(cuMemcpyHtoD(dst, pinned, size));
    CU(cuCtxSynchronize());
    CU(cuMemFreeHost(pinned));
}

void device_read(void *dst, CUdeviceptr src, size_t size) {
    void *pinned = NULL;
    CU(cuMemAllocHost(&pinned, size));
    CU(cuCtxSynchronize());
    CU(cuMemcpyDtoH(pinned, src, size));
    memcpy(dst, pinned, size);
    CU(cuMemFreeHost(pinned));
}

bool device_holds(CUdeviceptr memory, const void *expected, size_t size) {
    void *found = malloc(size);
    CHECK(found != NULL);
    device_read(found, memory, size);
    const bool same = memcmp(found, expected, size) == 0;
    free(found);
    return same;
}

CUDA_MEMCPY2D narrow_rows(CUdeviceptr dst, CUdeviceptr src) {
    return (CUDA_MEMCPY2D){
        .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
        .dstDevice = dst,
        .dstPitch = 4,
        .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
        .srcDevice = src,
        .srcPitch = 16,
        .WidthInBytes = 4,
        .Height = MANY_ROWS,
    };
}

uint8_t *narrow_rows_of(const uint8_t *src) {
    uint8_t *rows = pageable_new(4 * MANY_ROWS);
    for (size_t row = 0; row < MANY_ROWS; row++)
        memcpy(rows + 4 * row, src + 16 * row, 4);
    return rows;
}

int main(int argc, char **argv) {
    const char *seed = getenv("PITCHCOPY_TEST_SEED");
    random_state += seed != NULL ? strtoull(seed, NULL, 10) : 0;
#define RUN(name)                                                                                  \
    if (argc == 2 && strcmp(argv[1], #name) == 0) {                                                \
        name();                                                                                    \
        return 0;                                                                                  \
    }
    SCENARIOS(RUN)
    check_failed("naming a scenario", 0, __FILE__, __LINE__);
}
