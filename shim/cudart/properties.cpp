// cudaDeviceProp, from the driver's attributes. A field that is left 0 stands for a feature that
// the mock lacks.
#include "api.hpp"
#include "context.hpp"
#include "driver.hpp"

namespace mock::runtime {
namespace {

struct AttributeReader {
    int device;

    template <class Number>
    void operator()(Number &field, int attribute) const {
        int value = 0;
        CU(cuDeviceGetAttribute, 2000, &value, attribute, device);
        field = static_cast<Number>(value);
    }

    // The attributes of an array's axes have consecutive numbers.
    template <size_t axes>
    void operator()(int (&field)[axes], int first) const {
        for (int &axis : field)
            (*this)(axis, first++);
    }
};

void describe(cudaDeviceProp &all, int device) {
    const AttributeReader read{checked_device(device)};
    all = {};
    CU(cuDeviceGetName, 2000, all.name, static_cast<int>(sizeof all.name), device);
    CU(cuDeviceGetUuid, 11040, &all.uuid, device);
    CU(cuDeviceTotalMem, 3020, &all.totalGlobalMem, device);
    read(all.sharedMemPerBlock, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
    read(all.regsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
    read(all.warpSize, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
    read(all.memPitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH);
    read(all.maxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    read(all.maxThreadsDim, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
    read(all.maxGridSize, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
    read(all.totalConstMem, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
    read(all.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    read(all.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    read(all.textureAlignment, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT);
    read(all.texturePitchAlignment, CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT);
    read(all.surfaceAlignment, CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT);
    read(all.multiProcessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    read(all.integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED);
    read(all.canMapHostMemory, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY);
    read(all.maxTexture1D, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH);
    read(all.maxTexture2D, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH);
    read(all.maxTexture3D, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH);
    read(all.maxTexture1DLayered, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH);
    read(all.maxTexture2DLayered, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH);
    read(all.concurrentKernels, CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS);
    read(all.pciBusID, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID);
    read(all.pciDeviceID, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID);
    read(all.pciDomainID, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID);
    read(all.asyncEngineCount, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT);
    read(all.unifiedAddressing, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING);
    read(all.memoryBusWidth, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
    read(all.l2CacheSize, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    read(all.maxThreadsPerMultiProcessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    read(all.streamPrioritiesSupported, CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED);
    read(all.sharedMemPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    read(all.regsPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
    read(all.managedMemory, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY);
    read(all.pageableMemoryAccess, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
    read(all.concurrentManagedAccess, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
    read(all.canUseHostPointerForRegisteredMem,
         CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM);
    read(all.sharedMemPerBlockOptin, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    read(all.maxBlocksPerMultiProcessor, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
    read(all.hostRegisterSupported, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED);
    read(all.hostRegisterReadOnlySupported, CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED);
    read(all.memoryPoolsSupported, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
    read(all.ipcEventSupported, CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED);
#if CUDART_VERSION < 13000
    read(all.clockRate, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
    read(all.memoryClockRate, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    read(all.deviceOverlap, CU_DEVICE_ATTRIBUTE_GPU_OVERLAP);
#endif
}

} // namespace

#if CUDART_VERSION >= 13000
void api::cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
#else
void api::cudaGetDeviceProperties_v2(cudaDeviceProp *properties, int device) {
#endif
    describe(required(properties), device);
}

} // namespace mock::runtime
