#include "answers.h"

#include <stdio.h>
#include <sys/mman.h>

static const char *relation(uint64_t value, uint64_t expected, const char *word) {
    return value == 0 ? "0" : value == expected ? word : "other";
}

void answer_attributes(const char *what, CUdeviceptr address, CUdeviceptr base) {
    unsigned type = 0;
    unsigned managed = 0;
    int ordinal = 0;
    CUcontext context = NULL;
    CUdeviceptr start = 0;
    CUdeviceptr pointer = 0;
    size_t size = 0;
    size_t mapping = 0;
    CUpointer_attribute attributes[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE,     CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_IS_MANAGED,     CU_POINTER_ATTRIBUTE_CONTEXT,
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_MAPPING_SIZE};
    void *values[] = {&type, &start, &size, &ordinal, &managed, &context, &pointer, &mapping};
    const CUresult result =
        TRY(cuPointerGetAttributes, COUNT(attributes), attributes, values, address);
    answer(about("cuPointerGetAttributes", what),
           "%s type=%u range_start=%s range_size=%zu ordinal=%d managed=%u context=%s "
           "device_pointer=%s mapping_size=%zu",
           name_of(result), type, relation(start, base, "base"), size, ordinal, managed,
           context ? "set" : "null", relation(pointer, address, "same"), mapping);
}

static char *pageable_memory(void) {
    char *pages = mmap(NULL, VOLUME, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    assert_ptr_not_equal(pages, MAP_FAILED);
    return pages;
}

static void ask_plane(const char *what, CUDA_MEMCPY2D copy) {
    answer_result(about("cuMemcpy2D", what), TRY(cuMemcpy2D, &copy));
}

void probe_allocation(NO_STATE) {
    CUdeviceptr address = 0;
    size_t pitch = 0;
    const size_t widths[] = {1, 480, 513, 4099};
    for (size_t i = 0; i < COUNT(widths); ++i) {
        char question[64];
        snprintf(question, sizeof question, "cuMemAllocPitch width %zu", widths[i]);
        MUST(cuMemAllocPitch, &address, &pitch, widths[i], 4, 4);
        answer(question, "pitch %zu", pitch);
    }
    answer_result("cuMemAllocPitch element size 1",
                  TRY(cuMemAllocPitch, &address, &pitch, WIDTH, 4, 1));
    answer_result("cuMemAllocPitch width 0", TRY(cuMemAllocPitch, &address, &pitch, 0, 4, 4));
    answer_result("cuMemAlloc 0 bytes", TRY(cuMemAlloc, &address, 0));
    answer_result("cuMemAlloc 1 PiB", TRY(cuMemAlloc, &address, (size_t)1 << 50));
    answer_result("cuMemFree 0", TRY(cuMemFree, 0));
    address = device_memory(VOLUME);
    answer_result("cuMemFree interior pointer", TRY(cuMemFree, address + PITCH));
    MUST(cuMemFree, address);
    answer_result("cuMemFree twice", TRY(cuMemFree, address));
    answer_attributes("freed", address, address);
}

static void ask_half_registered(CUdeviceptr device) {
    char *first = pageable_memory();
    char *second = pageable_memory();
    answer_attributes("pageable", address_of(first), address_of(first));
    MUST(cuMemHostRegister, first, VOLUME / 2, 0);
    answer_result("cuMemHostRegister twice", TRY(cuMemHostRegister, first, VOLUME / 2, 0));
    answer_attributes("registered, 16384 bytes", address_of(first), address_of(first));
    ask_plane("source starts registered, ends pageable", plane_copy(device, address_of(first)));
    MUST(cuMemHostUnregister, first);
    MUST(cuMemHostRegister, second + VOLUME / 2, VOLUME / 2, 0);
    ask_plane("source starts pageable, ends registered", plane_copy(device, address_of(second)));
}

void probe_kinds_of_memory(NO_STATE) {
    const CUdeviceptr device = device_memory(VOLUME);
    const CUdeviceptr small = device_memory(100);
    const CUdeviceptr pinned = address_of(pinned_memory(VOLUME));
    answer_attributes("device, 32768 bytes, interior", device + 1000, device);
    answer_attributes("device, 100 bytes", small, small);
    answer_attributes("pinned, 32768 bytes", pinned, pinned);
    ask_plane("one row past a pinned allocation", plane_copy(device, pinned + PITCH));
    ask_half_registered(device);

    CUdeviceptr managed = 0;
    MUST(cuMemAllocManaged, &managed, VOLUME, CU_MEM_ATTACH_GLOBAL);
    answer_attributes("managed", managed, managed);

    CUdeviceptr pooled = 0;
    MUST(cuMemAllocAsync, &pooled, VOLUME, NULL);
    MUST(cuStreamSynchronize, NULL);
    answer_attributes("pool, 32768 bytes", pooled, pooled);
    CUDA_MEMCPY3D copy = volume_copy(device, pooled);
    answer_result("cuMemcpy3D: pool memory", TRY(cuMemcpy3D, &copy));
    /* A real driver notices only what leaves the pool's block of 32 MiB. */
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcHeight = 64 * MIB / PITCH;
    answer_result("cuMemcpy3D: past a pool allocation", TRY(cuMemcpy3D, &copy));
}

void probe_virtual_ranges(NO_STATE) {
    const CUdeviceptr device = device_memory(VOLUME);
    CUdeviceptr range = 0;
    MUST(cuMemAddressReserve, &range, 8 * MIB, 0, 0, 0);
    map_granule(range, 0);
    map_granule(range + 2 * MIB, 0);
    set_access(range, 4 * MIB, 0, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    answer_attributes("virtual range of 8 MiB, two 2 MiB mappings, in the second", range + 3 * MIB,
                      range);
    answer_attributes("virtual range, unmapped part", range + 5 * MIB, range);

    CUdeviceptr start = 0;
    size_t size = 0;
    const CUresult result = TRY(cuMemGetAddressRange, &start, &size, range + 3 * MIB);
    answer("cuMemGetAddressRange: same address", "%s offset=%llu size=%zu", name_of(result),
           start - range, size);
    ask_plane("across two mappings", plane_copy(range + 2 * MIB - VOLUME / 2, device));
    ask_plane("into the unmapped part", plane_copy(range + 4 * MIB - VOLUME / 2, device));
}

static void ask_access(const char *question, CUdeviceptr address) {
    unsigned flags = 0;
    unsigned alone = 0;
    unsigned together = 0;
    CUdeviceptr pointer = 0;
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_ACCESS_FLAGS,
                                        CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
    void *values[] = {&together, &pointer};
    const CUresult first = TRY(cuMemHostGetFlags, &flags, (void *)address);
    const CUresult second = TRY(cuPointerGetAttribute, &alone, attributes[0], address);
    const CUresult third =
        TRY(cuPointerGetAttributes, COUNT(attributes), attributes, values, address);
    answer(question,
           "cuMemHostGetFlags %s flags=%u; ACCESS_FLAGS %s %u, through cuPointerGetAttributes %s "
           "%u; device_pointer=%s",
           name_of(first), flags, name_of(second), alone, name_of(third), together,
           relation(pointer, address, "same"));
}

void probe_access_flags(NO_STATE) {
    ask_access("access to cuMemAllocHost memory", address_of(pinned_memory(VOLUME)));
    void *host = NULL;
    MUST(cuMemHostAlloc, &host, VOLUME, CU_MEMHOSTALLOC_WRITECOMBINED);
    ask_access("access to write-combined memory", address_of(host));
    host = pageable_memory();
    MUST(cuMemHostRegister, host, VOLUME, 0);
    ask_access("access to registered memory", address_of(host));
    host = pageable_memory();
    answer_result("cuMemHostRegister read-only",
                  TRY(cuMemHostRegister, host, VOLUME, CU_MEMHOSTREGISTER_READ_ONLY));
    ask_access("access to memory registered read-only", address_of(host));
    ask_access("access to device memory", device_memory(VOLUME));

    CUdeviceptr range = 0;
    MUST(cuMemAddressReserve, &range, 2 * MIB, 0, 0, 0);
    map_granule(range, 0);
    ask_access("access to a virtual mapping before cuMemSetAccess", range);
    set_access(range, 2 * MIB, 0, CU_MEM_ACCESS_FLAGS_PROT_READ);
    ask_access("access to a read-only virtual mapping", range);
}

/* A driver that accepted one of these copies might fault, so each gets a context of its own. */
void probe_forbidden_memory(NO_STATE) {
    const char *cases[] = {"destination registered read-only", "freed source",
                           "mapping with no access", "rows on both sides of an unmapped part"};
    CUdeviceptr range = 0;
    MUST(cuMemAddressReserve, &range, 8 * MIB, 0, 0, 0);
    for (size_t granule = 0; granule < 4; ++granule)
        if (granule != 1)
            map_granule(range + granule * 2 * MIB, 0);
    set_access(range, 2 * MIB, 0, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    set_access(range + 4 * MIB, 2 * MIB, 0, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);

    for (size_t i = 0; i < COUNT(cases); ++i) {
        CUcontext context = NULL;
        MUST(cuCtxCreate_v2, &context, 0, 0);
        CUDA_MEMCPY2D copy = plane_copy(device_memory(VOLUME), device_memory(VOLUME));
        if (i == 0) {
            copy.dstDevice = address_of(pageable_memory());
            MUST(cuMemHostRegister, (void *)copy.dstDevice, VOLUME, CU_MEMHOSTREGISTER_READ_ONLY);
        } else if (i == 1) {
            copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
            MUST(cuMemFree, copy.srcDevice);
        } else if (i == 2) {
            copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
            copy.srcDevice = range + 6 * MIB;
        } else {
            copy.srcDevice = range;
            copy.srcPitch = 4 * MIB;
            copy.Height = 2;
        }
        ask_plane(cases[i], copy);
        MUST(cuCtxDestroy, context);
    }
}
