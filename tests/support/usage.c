#include "usage.h"

#include "driver.h"
#include "expect.h"

#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* 0 if the system does not give the field. */
static int64_t status_bytes(const char *field) {
    FILE *status = fopen("/proc/self/status", "r");
    EXPECT(status);
    char line[256];
    int64_t kibibytes = 0;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, field, strlen(field)) == 0)
            kibibytes = strtoll(line + strlen(field), NULL, 10);
    fclose(status);
    return kibibytes * 1024;
}

typedef size_t (*byte_counter)(void);

static byte_counter sanitizer_heap(void) {
    return (byte_counter)dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes");
}

bool under_sanitizer(void) {
    return sanitizer_heap() != NULL;
}

static int64_t heap_bytes(void) {
    if (under_sanitizer())
        return (int64_t)sanitizer_heap()();
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

memory_usage memory_now(void) {
    memory_usage usage = {.heap = heap_bytes(), .resident = status_bytes("VmRSS:")};
    if (!on_mock()) {
        size_t available = 0, total = 0;
        CU(cuMemGetInfo, &available, &total);
        usage.device = (int64_t)(total - available);
        return usage;
    }
    static const pc_mock_resource handles[] = {PC_MOCK_STREAMS, PC_MOCK_EVENTS, PC_MOCK_GRAPHS,
                                               PC_MOCK_GRAPH_EXECS, PC_MOCK_USER_OBJECTS};
    usage.device = (int64_t)MOCK(pc_mock_live_bytes)(PC_MOCK_DEVICE_MEMORY);
    usage.pinned = (int64_t)MOCK(pc_mock_live_bytes)(PC_MOCK_PINNED_MEMORY);
    for (size_t i = 0; i < COUNT(handles); i++)
        usage.handles += (int64_t)MOCK(pc_mock_live_count)(handles[i]);
    return usage;
}

void expect_memory_flat(memory_usage before) {
    const memory_usage after = memory_now();
    /* A real driver takes memory in blocks of 2 MiB and more, for itself too. */
    const int64_t slack = on_mock() ? 256 * KIB : 8 * MIB;
    EXPECT_AT_MOST(after.heap - before.heap, slack);
    EXPECT_AT_MOST(after.device - before.device, slack);
    EXPECT_AT_MOST(after.pinned - before.pinned, slack);
    EXPECT_AT_MOST(after.handles - before.handles, 64);
    if (!under_sanitizer())
        EXPECT_AT_MOST(after.resident - before.resident, 16 * MIB);
}

int64_t thread_count(void) {
    DIR *tasks = opendir("/proc/self/task");
    EXPECT(tasks);
    int64_t count = 0;
    for (const struct dirent *entry = readdir(tasks); entry; entry = readdir(tasks))
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

int64_t cpu_microseconds(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}
