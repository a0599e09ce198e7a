#include "vast.h"

#include <inttypes.h>
#include <sys/mman.h>

enum { THREADS = 16, BLANK = 0xa5 };

/* A source byte is the top of its offset times this, so no shift of a run of them looks the same,
 * not even one by a power of two. */
static const uint64_t golden = 0x9e3779b97f4a7c15;

static uint8_t *windows; /* pinned; through these, each thread sees a piece of device memory */

static size_t piece_bytes(void) {
    return on_mock() ? 16 * KIB : 8 * MIB;
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

shape rows_shape(rows r) {
    return shape_nd(1, 2, (uint64_t[]){r.width, r.height}, (int64_t[]){r.src_step, r.src_pitch},
                    (int64_t[]){1, (int64_t)r.dst_pitch});
}

vast vast_new(memory_kind kind, size_t size) {
    if (!windows)
        CU(cuMemAllocHost, (void **)&windows, THREADS * piece_bytes());
    void *data = NULL;
    CUdeviceptr address = 0;
    if (kind == PINNED && driver.cuMemAllocHost(&data, size) != CUDA_SUCCESS)
        data = NULL;
    if (kind == DEVICE && driver.cuMemAlloc(&address, size) == CUDA_SUCCESS)
        data = (void *)address;
    if (kind == PAGEABLE) {
        data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(data, size, MADV_HUGEPAGE);
    }
    if (!data || data == MAP_FAILED)
        skip_program("the machine cannot spare the memory");
    return (vast){data, size, kind};
}

typedef struct pass {
    const vast *over;
    bool writes;
    void (*visit)(uint8_t *bytes, uint64_t offset, size_t size, const rows *r);
    rows rows;
} pass;

static void visit_pieces(size_t number, void *pointer) {
    const pass *p = pointer;
    const size_t piece = piece_bytes();
    const bool far = p->over->kind == DEVICE;
    CU(cuCtxSetCurrent, primary_context(0));
    for (uint64_t offset = number * piece; offset < p->over->size; offset += THREADS * piece) {
        const size_t size = least(piece, p->over->size - offset);
        uint8_t *place = p->over->data + offset, *bytes = far ? windows + number * piece : place;
        if (far && !p->writes)
            device_read(bytes, place, size);
        p->visit(bytes, offset, size, &p->rows);
        if (far && p->writes)
            device_write(place, bytes, size);
    }
}

static void write_source(uint8_t *bytes, uint64_t offset, size_t size, const rows *unused) {
    (void)unused;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)((offset + i) * golden >> 56);
}

static void write_blank(uint8_t *bytes, uint64_t offset, size_t size, const rows *unused) {
    (void)offset, (void)unused;
    memset(bytes, BLANK, size);
}

void vast_make_source(const vast *v) {
    in_threads(THREADS, visit_pieces, &(pass){.over = v, .writes = true, .visit = write_source});
}

void vast_make_blank(const vast *v) {
    if (v->kind != DEVICE) {
        in_threads(THREADS, visit_pieces, &(pass){.over = v, .writes = true, .visit = write_blank});
        return;
    }
    CU(cuMemsetD8Async, (CUdeviceptr)v->data, BLANK, v->size, NULL);
    CU(cuStreamSynchronize, NULL);
}

static void check_piece(uint8_t *bytes, uint64_t offset, size_t size, const rows *pointer) {
    const rows r = *pointer;
    const uint64_t origin = rows_shape(r).nd.src_offset, step = (uint64_t)r.src_step * golden;
    uint64_t x = offset % r.dst_pitch, y = offset / r.dst_pitch;
    for (size_t done = 0; done < size; x = 0, y++) {
        const bool in_rows = y < r.height;
        const size_t run = in_rows ? least(r.dst_pitch - x, size - done) : size - done;
        const size_t copied = in_rows && x < r.width ? least(r.width - x, run) : 0;
        uint64_t product = (origin + y * (uint64_t)r.src_pitch) * golden + x * step;
        uint8_t wrong = 0;
        for (size_t i = 0; i < copied; i++, product += step)
            wrong |= bytes[done + i] ^ (uint8_t)(product >> 56);
        for (size_t i = copied; i < run; i++)
            wrong |= bytes[done + i] ^ BLANK;
        if (wrong)
            FAIL("row %" PRIu64 " is wrong within %zu bytes from byte %" PRIu64, y, run, x);
        done += run;
    }
}

void expect_vast_copied(const vast *dst, rows r) {
    in_threads(THREADS, visit_pieces, &(pass){.over = dst, .visit = check_piece, .rows = r});
}
