/* Host memory from cuMemCreate and from pools. The driver calls all of it host memory, whichever of
 * the CPU and the GPU may touch it. */
#include "support/support.h"

#define LOOK_UP(name) ((__typeof__(name) *)driver_symbol(#name))

/* CU_MEM_LOCATION_TYPE_HOST_NUMA, which headers before 12.2 lack. */
static const CUmemLocation host_node = {(CUmemLocationType)3, 0};
static const CUmemAccessDesc for_device = {{CU_MEM_LOCATION_TYPE_DEVICE, 0},
                                           CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
static CUstream stream;

/* Sparse rows go into the memory from each kind, and from there to each kind. The test itself never
 * touches it. */
static void check_through(void *memory, size_t size, pc_memory declared) {
    const uint64_t rows = size / 64;
    shape in = shape_2d(8, rows, 8, 64), out = shape_reversed(&in);
    shape_set_memory(&in, PC_MEMORY_AUTO, declared);
    shape_set_memory(&out, declared, PC_MEMORY_AUTO);
    static const uint32_t ways[] = {0, PC_FLAG_ASYNC, PC_FLAG_ASYNC | PC_FLAG_DEFERRED};
    for (size_t i = 0; i < DIRECTIONS; i++) {
        pc_options options = blocking_on(stream);
        options.flags = ways[(i + i / 3) % COUNT(ways)];
        trial t = trial_new(shape_2d(8, rows, 8, 8), directions[i].from, directions[i].to);
        trial_note(&t, &options);
        EXPECT_OK(shape_copy(memory, t.src.data, &in, &options));
        EXPECT_OK(shape_copy(t.dst.data, memory, &out, &options));
        wait_if_async(&options);
        EXPECT_COPIED(&t);
        trial_free(&t);
    }
}

static void check_mapping(bool device_access, bool host_access) {
    const size_t size = 2 * scaled(4, 32) * MIB;
    const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                            .location = host_node};
    CUmemGenericAllocationHandle handle = 0;
    skip_unless(driver.cuMemCreate(&handle, size, &properties, 0) == CUDA_SUCCESS,
                "the driver cannot create host memory");
    CUdeviceptr address = 0;
    CU(cuMemAddressReserve, &address, size, 0, 0, 0);
    CU(cuMemMap, address, size, 0, handle, 0);
    if (device_access)
        CU(cuMemSetAccess, address, size, &for_device, 1);
    if (host_access)
        CU(cuMemSetAccess, address, size, &(CUmemAccessDesc){host_node, for_device.flags}, 1);
    check_through((void *)address, size, PC_MEMORY_AUTO);
    check_through((void *)address, 64 * KIB, PC_MEMORY_HOST);
    CU(cuMemUnmap, address, size);
    CU(cuMemRelease, handle);
    CU(cuMemAddressFree, address, size);
}

TEST(a_mapping_for_the_device_alone) {
    check_mapping(true, false);
}

TEST(a_mapping_for_the_host_alone) {
    check_mapping(false, true);
}

TEST(a_mapping_for_both) {
    check_mapping(true, true);
}

static void check_pool(bool device_access) {
    const CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                       .location = host_node};
    CUmemoryPool pool = NULL;
    skip_unless(LOOK_UP(cuMemPoolCreate)(&pool, &properties) == CUDA_SUCCESS,
                "the driver has no pools in host memory");
    if (device_access)
        EXPECT(LOOK_UP(cuMemPoolSetAccess)(pool, &for_device, 1) == CUDA_SUCCESS);
    /* The large one spans two of the pool's mappings, and the small one does not start it. */
    const size_t sizes[] = {scaled(34, 64) * MIB, 64 * KIB};
    CUdeviceptr addresses[COUNT(sizes)];
    for (size_t i = 0; i < COUNT(sizes); i++)
        EXPECT(LOOK_UP(cuMemAllocFromPoolAsync)(&addresses[i], sizes[i], pool, stream) == 0);
    CU(cuStreamSynchronize, stream);
    for (size_t i = 0; i < COUNT(sizes); i++)
        check_through((void *)addresses[i], sizes[i], PC_MEMORY_AUTO);

    if (device_access) {
        buffer source = buffer_new(DEVICE, sizes[1] + 1);
        const shape too_long = shape_2d(sizes[1] + 1, 1, sizes[1] + 1, sizes[1] + 1);
        shape unsized = too_long;
        shape_set_sizes(&unsized, PC_SIZE_UNKNOWN, PC_SIZE_UNKNOWN);
        EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS,
                      shape_copy((void *)addresses[1], source.data, &unsized, NULL));
        EXPECT_MESSAGE("ends 1 bytes past");
        buffer_free(&source);
    }
    for (size_t i = 0; i < COUNT(sizes); i++)
        CU(cuMemFreeAsync, addresses[i], stream);
    CU(cuStreamSynchronize, stream);
    EXPECT(LOOK_UP(cuMemPoolDestroy)(pool) == CUDA_SUCCESS);
}

TEST(a_pool_that_the_device_may_touch) {
    check_pool(true);
}

TEST(a_pool_that_it_may_not) {
    check_pool(false);
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mapping_for_the_device_alone),
        cmocka_unit_test(a_mapping_for_the_host_alone),
        cmocka_unit_test(a_mapping_for_both),
        cmocka_unit_test(a_pool_that_the_device_may_touch),
        cmocka_unit_test(a_pool_that_it_may_not),
    };
    return RUN_TESTS(tests);
}
