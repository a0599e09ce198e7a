#include "virtual_range.h"

#include <string.h>

static CUdeviceptr granule_address(const virtual_range *range, size_t granule) {
    return (CUdeviceptr)range->data + granule * range->granule;
}

virtual_range virtual_range_new(int device, const char *granules) {
    const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                            .location = {CU_MEM_LOCATION_TYPE_DEVICE, device}};
    virtual_range range = {.granules = strlen(granules), .device = device};
    CU(cuMemGetAllocationGranularity, &range.granule, &properties,
       CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    CUdeviceptr address = 0;
    CU(cuMemAddressReserve, &address, range.granules * range.granule, 0, 0, 0);
    range.data = (uint8_t *)address;
    for (size_t i = 0; i < range.granules; i++) {
        if (granules[i] == '-')
            continue;
        CUmemGenericAllocationHandle physical = 0;
        CU(cuMemCreate, &physical, range.granule, &properties, 0);
        CU(cuMemMap, granule_address(&range, i), range.granule, 0, physical, 0);
        CU(cuMemRelease, physical);
        range.mapped |= 1ull << i;
        if (granules[i] != 'n')
            virtual_range_allow(&range, i, device,
                                granules[i] == 'r' ? CU_MEM_ACCESS_FLAGS_PROT_READ
                                                   : CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    }
    return range;
}

void virtual_range_allow(const virtual_range *range, size_t granule, int device,
                         CUmemAccess_flags access) {
    const CUmemAccessDesc rule = {{CU_MEM_LOCATION_TYPE_DEVICE, device}, access};
    CU(cuMemSetAccess, granule_address(range, granule), range->granule, &rule, 1);
}

void virtual_range_unmap(virtual_range *range, size_t granule) {
    CU(cuMemUnmap, granule_address(range, granule), range->granule);
    range->mapped &= ~(1ull << granule);
}

void virtual_range_free(virtual_range *range) {
    for (size_t i = 0; i < range->granules; i++)
        if (range->mapped >> i & 1)
            virtual_range_unmap(range, i);
    CU(cuMemAddressFree, (CUdeviceptr)range->data, range->granules * range->granule);
}
