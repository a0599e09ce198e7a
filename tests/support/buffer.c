#include "buffer.h"

#include "expect.h"
#include "random.h"

#include <stdlib.h>
#include <string.h>

const char *kind_name(memory_kind kind) {
    static const char *const names[] = {"device", "pinned", "pageable", "managed", "pool"};
    return names[kind];
}

/* A stream for each use: contexts come and go, and the default streams may be held up. */
static void finish(CUstream stream) {
    CU(cuStreamSynchronize, stream);
    CU(cuStreamDestroy, stream);
}

void device_write(void *address, const void *bytes, size_t size) {
    CUstream stream = stream_new();
    CU(cuMemcpyHtoDAsync, (CUdeviceptr)address, bytes, size, stream);
    finish(stream);
}

void device_read(void *bytes, const void *address, size_t size) {
    CUstream stream = stream_new();
    CU(cuMemcpyDtoHAsync, bytes, (CUdeviceptr)address, size, stream);
    finish(stream);
}

static void *host_bytes(size_t size) {
    void *bytes = malloc(size);
    EXPECT(bytes);
    return bytes;
}

static void *allocate(memory_kind kind, size_t size) {
    CUdeviceptr address = 0;
    if (kind == PAGEABLE)
        return host_bytes(size);
    if (kind == PINNED) {
        void *pinned = NULL;
        CU(cuMemAllocHost, &pinned, size);
        return pinned;
    }
    if (kind == DEVICE) {
        CU(cuMemAlloc, &address, size);
    } else if (kind == MANAGED) {
        CU(cuMemAllocManaged, &address, size, CU_MEM_ATTACH_GLOBAL);
    } else {
        CUstream stream = stream_new();
        CU(cuMemAllocAsync, &address, size, stream);
        finish(stream);
    }
    return (void *)address;
}

buffer buffer_over(void *data, memory_kind kind, size_t size) {
    EXPECT(data);
    const buffer b = {data, host_bytes(size), size, kind,
                      kind == PAGEABLE ? NULL : current_context()};
    buffer_scramble(&b);
    return b;
}

buffer buffer_new(memory_kind kind, size_t size) {
    return buffer_over(allocate(kind, size), kind, size);
}

static void leave_context(void) {
    CUcontext popped = NULL;
    CU(cuCtxPopCurrent, &popped);
}

buffer buffer_in(CUcontext context, memory_kind kind, size_t size) {
    CU(cuCtxPushCurrent, context);
    const buffer b = buffer_new(kind, size);
    leave_context();
    return b;
}

void buffer_forget(buffer *b) {
    free(b->expected);
    *b = (buffer){0};
}

void buffer_free(buffer *b) {
    if (b->kind == PAGEABLE) {
        free(b->data);
    } else {
        CU(cuCtxPushCurrent, b->context);
        if (b->kind == PINNED) {
            CU(cuMemFreeHost, b->data);
        } else if (b->kind == POOL) {
            CUstream stream = stream_new();
            CU(cuMemFreeAsync, (CUdeviceptr)b->data, stream);
            finish(stream);
        } else {
            CU(cuMemFree, (CUdeviceptr)b->data);
        }
        leave_context();
    }
    buffer_forget(b);
}

static bool host_can_touch(const buffer *b) {
    return b->kind != DEVICE && b->kind != POOL;
}

void buffer_store(const buffer *b) {
    if (host_can_touch(b)) {
        memcpy(b->data, b->expected, b->size);
        return;
    }
    CU(cuCtxPushCurrent, b->context);
    device_write(b->data, b->expected, b->size);
    leave_context();
}

void buffer_scramble(const buffer *b) {
    random_fill(b->expected, b->size);
    buffer_store(b);
}

void buffer_read(const buffer *b, void *bytes) {
    if (host_can_touch(b)) {
        memcpy(bytes, b->data, b->size);
        return;
    }
    CU(cuCtxPushCurrent, b->context);
    device_read(bytes, b->data, b->size);
    leave_context();
}

void expect_buffer(const buffer *b, const char *file, int line) {
    if (host_can_touch(b)) {
        expect_bytes(b->data, b->expected, b->size, file, line);
        return;
    }
    void *actual = host_bytes(b->size);
    buffer_read(b, actual);
    expect_bytes(actual, b->expected, b->size, file, line);
    free(actual);
}

refill refill_new(const buffer *target) {
    if (target->kind == PAGEABLE)
        return (refill){0};
    return (refill){target, buffer_new(target->kind == PINNED ? DEVICE : PINNED, target->size)};
}

void refill_queue(const refill *r, CUstream stream) {
    const buffer *b = r->target;
    if (!b)
        return;
    if (b->kind == PINNED)
        CU(cuMemcpyDtoHAsync, b->data, (CUdeviceptr)r->fresh.data, b->size, stream);
    else
        CU(cuMemcpyHtoDAsync, (CUdeviceptr)b->data, r->fresh.data, b->size, stream);
    memcpy(b->expected, r->fresh.expected, b->size);
}

void refill_free(refill *r) {
    if (r->target)
        buffer_free(&r->fresh);
}
