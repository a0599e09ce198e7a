/* Every copy function, by every way of coming by it; and the copies that must be left alone. */
#include "client.h"

typedef CUresult Flat(CUdeviceptr, CUdeviceptr, size_t);
typedef CUresult FlatAsync(CUdeviceptr, CUdeviceptr, size_t, CUstream);
typedef CUresult Pitched(const void *);
typedef CUresult PitchedAsync(const void *, CUstream);
typedef CUresult ResolverV1(const char *, void **, int, cuuint64_t);
typedef CUresult ResolverV2(const char *, void **, int, cuuint64_t, void *);

/* X(name, version suffix, per-thread suffix, dimensions, whether it downloads) */
#define FORMS(X)                                                                                   \
    X(cuMemcpy, "", "_ptds", 1, false)                                                             \
    X(cuMemcpyAsync, "", "_ptsz", 1, true)                                                         \
    X(cuMemcpyHtoD, "_v2", "_ptds", 1, false)                                                      \
    X(cuMemcpyHtoDAsync, "_v2", "_ptsz", 1, false)                                                 \
    X(cuMemcpyDtoH, "_v2", "_ptds", 1, true)                                                       \
    X(cuMemcpyDtoHAsync, "_v2", "_ptsz", 1, true)                                                  \
    X(cuMemcpy2D, "_v2", "_ptds", 2, false)                                                        \
    X(cuMemcpy2DUnaligned, "_v2", "_ptds", 2, true)                                                \
    X(cuMemcpy2DAsync, "_v2", "_ptsz", 2, false)                                                   \
    X(cuMemcpy3D, "_v2", "_ptds", 3, true)                                                         \
    X(cuMemcpy3DAsync, "_v2", "_ptsz", 3, false)

#define DECLARE_LINKED(name, version, per_thread, ...)                                             \
    void legacy_##name(void) __asm__(#name version);                                               \
    void per_thread_##name(void) __asm__(#name version per_thread);
FORMS(DECLARE_LINKED)

static const struct form {
    const char *name, *symbol[2];
    void (*linked[2])(void);
    int dimensions;
    bool downloads;
} forms[] = {
#define FORM(name, version, per_thread, dimensions, downloads)                                     \
    {#name,                                                                                        \
     {#name version, #name version per_thread},                                                    \
     {legacy_##name, per_thread_##name},                                                           \
     dimensions,                                                                                   \
     downloads},
    FORMS(FORM)};

enum way { LINKED, GLOBAL_DLSYM, DLSYM, RESOLVER_V1, RESOLVER_V2, WAYS };

/* As NVIDIA's runtime does, the resolver is first asked for itself. */
static void *find_form(const struct form *form, enum way way, int per_thread) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    ResolverV2 *first = (ResolverV2 *)dlsym(driver, "cuGetProcAddress_v2");
    void *resolver = NULL, *found = NULL;
    switch (way) {
    case LINKED:
        return (void *)form->linked[per_thread];
    case GLOBAL_DLSYM:
        return dlsym(RTLD_DEFAULT, form->symbol[per_thread]);
    case DLSYM:
        return dlsym(driver, form->symbol[per_thread]);
    case RESOLVER_V1:
        CU(first("cuGetProcAddress", &resolver, 11030, 0, NULL));
        CU(((ResolverV1 *)resolver)(form->name, &found, 11030, per_thread ? 2 : 0));
        return found;
    default:
        CU(first("", &found, 12000, 0, NULL));
        CHECK(found == NULL);
        CU(first("cuGetProcAddress", &resolver, 12000, 0, NULL));
        CU(((ResolverV2 *)resolver)(form->name, &found, 12000, per_thread ? 2 : 0, NULL));
        return found;
    }
}

static CUresult call_form(const struct form *form, void *function, CUdeviceptr dst, CUdeviceptr src,
                          size_t size) {
    const bool async = strstr(form->name, "Async") != NULL;
    if (form->dimensions == 1) {
        return async ? ((FlatAsync *)function)(dst, src, size, NULL)
                     : ((Flat *)function)(dst, src, size);
    }
    CUDA_MEMCPY2D plane = narrow_rows(dst, src);
    plane.WidthInBytes = plane.dstPitch = plane.srcPitch = 1024;
    plane.Height = size / 1024;
    const CUDA_MEMCPY3D volume = {
        .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
        .dstDevice = dst,
        .dstPitch = 1024,
        .dstHeight = 64,
        .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
        .srcDevice = src,
        .srcPitch = 1024,
        .srcHeight = 64,
        .WidthInBytes = 1024,
        .Height = 64,
        .Depth = size / 1024 / 64,
    };
    const void *copy = form->dimensions == 2 ? (const void *)&plane : &volume;
    return async ? ((PitchedAsync *)function)(copy, NULL) : ((Pitched *)function)(copy);
}

/* Prints how many pageable copies it made. Each form's source is shifted, so no two write alike. */
void every_form(void) {
    enum { SLACK = 4096 };
    start_driver();
    uint8_t *pattern = pinned_new(LARGE + SLACK), *found = pinned_new(LARGE);
    uint8_t *pageable = pageable_new(LARGE + SLACK), *back = pageable_new(LARGE);
    const CUdeviceptr source = device_new(LARGE + SLACK), target = device_new(LARGE);
    memcpy(pageable, pattern, LARGE + SLACK);
    CU(cuMemcpyHtoD(source, pattern, LARGE + SLACK));
    size_t copies = 0;
    for (const struct form *form = forms; form < forms + COUNT(forms); form++) {
        for (int variant = 0; variant < 2 * WAYS; variant++) {
            void *function = find_form(form, (enum way)(variant / 2), variant % 2);
            const size_t shift = 16 * ++copies;
            if (form->downloads) {
                CU(call_form(form, function, (CUdeviceptr)back, source + shift, LARGE));
                CHECK(memcmp(back, pattern + shift, LARGE) == 0);
            } else {
                CU(call_form(form, function, target, (CUdeviceptr)pageable + shift, LARGE));
                CU(cuCtxSynchronize());
                CU(cuMemcpyDtoH(found, target, LARGE));
                CHECK(memcmp(found, pattern + shift, LARGE) == 0);
            }
        }
    }
    printf("%zu\n", copies);
    free(pageable);
    free(back);
}

void left_alone(void) {
    start_driver();
    uint8_t *pageable = pageable_new(2 * LARGE), *pinned = pinned_new(LARGE);
    const CUdeviceptr device = device_new(LARGE), other = device_new(LARGE);
    CUdeviceptr managed = 0;
    CU(cuMemAllocManaged(&managed, LARGE, CU_MEM_ATTACH_GLOBAL));
    for (int i = 0; i < 1000; i++)
        CU(cuMemcpyHtoD(device, pageable, 64));
    CU(cuMemcpyHtoD(device, pinned, LARGE));
    CU(cuMemcpyDtoD(other, device, LARGE));
    CU(cuMemcpyDtoH(pinned, other, LARGE));
    CU(cuMemcpyHtoD(managed, pageable, LARGE));
    CU(cuMemcpy((CUdeviceptr)pageable + LARGE, (CUdeviceptr)pageable, LARGE));
    CU(cuCtxSynchronize());
    printf("%d\n", cuMemcpyHtoD(device + 1, pageable, LARGE));
    free(pageable);
}

/* Two copies of narrow rows within the device: 30,000 rows are too few for the preload to gain on,
 * and 60,000 are enough. */
void halos_on_the_device(void) {
    start_driver();
    uint8_t *pinned = pinned_new(LARGE), *expected = narrow_rows_of(pinned);
    const CUdeviceptr sparse = device_new(LARGE), packed = device_new(LARGE);
    device_write(sparse, pinned, LARGE);
    CUDA_MEMCPY2D rows = narrow_rows(packed, sparse);
    rows.dstMemoryType = rows.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    for (rows.Height = 30000; rows.Height <= 60000; rows.Height *= 2) {
        CU(cuMemcpy2D(&rows));
        CHECK(device_holds(packed, expected, 4 * rows.Height));
    }
    free(expected);
}

/* More shapes than the report's table holds. */
void many_shapes(void) {
    start_driver();
    uint8_t *pageable = pageable_new(5000);
    const CUdeviceptr device = device_new(5000);
    for (size_t size = 1; size <= 5000; size++)
        CU(cuMemcpyHtoD(device, pageable, size));
    free(pageable);
}

/* On the mock alone. */
void small_copies_ask_nothing(void) {
    start_driver();
    char bytes[64] = "";
    const CUdeviceptr device = device_new(LARGE);
    CUDA_MEMCPY2D rows = narrow_rows(device, device + 1024);
    rows.Height = 16;
    MOCK(pc_mock_reset_calls)();
    CU(cuMemcpyHtoD(device, bytes, sizeof bytes));
    CU(cuMemcpyAsync((CUdeviceptr)bytes, device, sizeof bytes, NULL));
    CU(cuMemcpy2D(&rows));
    CU(cuMemcpyDtoD(device, device + LARGE / 2, LARGE / 2));
    CHECK(MOCK(pc_mock_calls)(NULL) == 4);
}
