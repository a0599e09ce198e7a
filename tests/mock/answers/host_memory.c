/* Mappings and pools whose memory lies on the host, and managed memory. */
#include "answers.h"

static void ask_reach(const char *what, CUdeviceptr address) {
    unsigned type = 0;
    unsigned access = 0;
    void *host = NULL;
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                        CU_POINTER_ATTRIBUTE_ACCESS_FLAGS,
                                        CU_POINTER_ATTRIBUTE_HOST_POINTER};
    void *values[] = {&type, &access, &host};
    MUST(cuPointerGetAttributes, COUNT(attributes), attributes, values, address);
    unsigned long long flags[3] = {0};
    for (int type_of_location = 1; type_of_location <= 3; ++type_of_location) {
        const CUmemLocation location = {type_of_location, 0};
        MUST(cuMemGetAccess, &flags[type_of_location - 1], &location, address);
    }
    CUdeviceptr start = 0;
    size_t size = 0;
    const CUresult range = TRY(cuMemGetAddressRange, &start, &size, address);
    answer(about("reach", what),
           "type=%u access=%u host_pointer=%s; cuMemGetAccess device=%llu host=%llu node=%llu; "
           "cuMemGetAddressRange %s start=%s size=%zu",
           type, access, host ? "set" : "null", flags[0], flags[1], flags[2], name_of(range),
           start ? "set" : "0", size);
}

void probe_host_mappings(NO_STATE) {
    const CUmemLocation node = {HOST_NUMA, 0};
    const CUmemAccessDesc by_host = {node, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUdeviceptr range = 0;
    MUST(cuMemAddressReserve, &range, 6 * MIB, 0, 0, 0);
    map_granule_at(range, node);
    map_granule_at(range + 2 * MIB, node);
    map_granule(range + 4 * MIB, 0);
    set_access(range, 2 * MIB, 0, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    MUST(cuMemSetAccess, range + 2 * MIB, 2 * MIB, &by_host, 1);
    ask_reach("host mapping for the device", range);
    ask_reach("host mapping for the host", range + 2 * MIB);
    ask_reach("pinned", address_of(pinned_memory(VOLUME)));
    ask_reach("device", device_memory(VOLUME));
    ASK_CALL("host access to device memory", cuMemSetAccess, range + 4 * MIB, 2 * MIB, &by_host, 1);
    ASK_CALL("from a host mapping for the host", cuMemcpy, device_memory(8), range + 2 * MIB, 8);

    CUmemGenericAllocationHandle physical = 0;
    CUmemAllocationProp properties = {0};
    MUST(cuMemRetainAllocationHandle, &physical, (void *)(range + 8));
    MUST(cuMemGetAllocationPropertiesFromHandle, &properties, physical);
    answer("cuMemRetainAllocationHandle: released host memory", "location type %d",
           properties.location.type);
    MUST(cuMemRelease, physical);
    ASK_CALL("pinned memory", cuMemRetainAllocationHandle, &physical, pinned_memory(8));
}

void probe_host_pools(NO_STATE) {
    const CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                       .location = {HOST_NUMA, 0}};
    const CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, 0},
                                    CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemoryPool pool = NULL;
    CUdeviceptr address = 0;
    MUST(cuMemPoolCreate, &pool, &properties);
    MUST(cuMemAllocFromPoolAsync, &address, 64 * MIB, pool, NULL);
    MUST(cuStreamSynchronize, NULL);
    ask_reach("host pool", address);
    MUST(cuMemPoolSetAccess, pool, &access, 1);
    ask_reach("host pool with device access", address);
    answer_attributes("host pool of 64 MiB", address + 40 * MIB, address);
    uint64_t used = 0;
    uint64_t reserved = 0;
    MUST(cuMemPoolGetAttribute, pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used);
    MUST(cuMemPoolGetAttribute, pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &reserved);
    answer("cuMemPoolGetAttribute: 64 MiB allocated", "used %lu reserved %lu", used, reserved);
    ASK_CALL("used now", cuMemPoolSetAttribute, pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used);
    ASK_CALL("memory of a host pool", cuMemFree, address);
    MUST(cuMemPoolDestroy, pool);
}

void probe_advice(NO_STATE) {
    CUdeviceptr managed = 0;
    MUST(cuMemAllocManaged, &managed, 4 * MIB, CU_MEM_ATTACH_GLOBAL);
    /* The first form, which every Toolkit's driver exports. */
    CUresult (*advise)(CUdeviceptr, size_t, CUmem_advise, CUdevice) = needed_symbol("cuMemAdvise");
    answer_result("cuMemAdvise: device memory",
                  advise(device_memory(VOLUME), VOLUME, CU_MEM_ADVISE_SET_READ_MOSTLY, 0));
    assert_int_equal(advise(managed, 2 * MIB, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, 0), 0);
    int half = 9;
    int whole = 9;
    MUST(cuMemRangeGetAttribute, &half, 4, CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, managed, MIB);
    MUST(cuMemRangeGetAttribute, &whole, 4, CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, managed,
         4 * MIB);
    answer("cuMemRangeGetAttribute: half is advised", "that half %d, the whole %d", half, whole);
    ASK_CALL("part of an allocation", cuStreamAttachMemAsync, NULL, managed, MIB,
             CU_MEM_ATTACH_HOST);
}
