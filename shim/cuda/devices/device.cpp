#include "calls/api.hpp"
#include "calls/settings.hpp"
#include "devices/context.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace mock {
namespace {

// An H100's. What is not listed is 0, which for a feature means that the mock lacks it.
constexpr struct {
    CUdevice_attribute attribute;
    int value;
} attributes[] = {
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1024},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 2147483647},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 65535},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 49152},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 232448},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 233472},
    {CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 65536},
    {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
    {CU_DEVICE_ATTRIBUTE_MAX_PITCH, 2147483647},
    {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 65536},
    {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536},
    {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1980000},
    {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 2619000},
    {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120},
    {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 52428800},
    {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32},
    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
    {CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, 512},
    {CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT, 32},
    {CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT, 512},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH, 131072},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH, 131072},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT, 65536},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH, 16384},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT, 16384},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH, 16384},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH, 32768},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS, 2048},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH, 32768},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT, 32768},
    {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS, 2048},
    {CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, 3},
    {CU_DEVICE_ATTRIBUTE_GPU_OVERLAP, 1},
    {CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS, 1},
    {CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 1},
    {CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 1},
    {CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED, 1},
    {CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 1},
    {CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 1},
    {CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, 1},
    {CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED, 1},
    {CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, 1},
    {CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 1},
    {CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, 1},
    {CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED, 1},
    {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 1},
    {CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS, 1},
    {CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR, 1},
};

// Features that older Toolkits have no name for: virtual memory and pools, on a NUMA node (141 and
// 142) and on the host at large (144 and 145).
constexpr int host_memory_features[] = {141, 142, 144, 145};

// One past the last of CUDA 13.0, whichever Toolkit the mock is built with.
constexpr int attribute_end = 148;

} // namespace

int checked_device(CUdevice device) {
    if (device < 0 || device >= settings().devices)
        refuse(CUDA_ERROR_INVALID_DEVICE, "there is no device %d among the %d", device,
               settings().devices);
    return device;
}

int device_attribute(CUdevice_attribute attribute) {
    for (const auto &entry : attributes)
        if (entry.attribute == attribute)
            return entry.value;
    return std::count(std::begin(host_memory_features), std::end(host_memory_features),
                      static_cast<int>(attribute)) != 0;
}

void api::cuDeviceGet(CUdevice *device, int ordinal) {
    required(device) = checked_device(ordinal);
}

void api::cuDeviceGetCount(int *count) {
    required(count) = settings().devices;
}

void api::cuDeviceGetName(char *name, int capacity, CUdevice device) {
    if (capacity <= 0)
        invalid("the name's buffer has %d bytes", capacity);
    std::snprintf(&required(name), capacity, "pitchcopy mock GPU %d", checked_device(device));
}

void api::cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
    required(uuid) = {"pitchcopy-mock"};
    uuid->bytes[15] = static_cast<char>(checked_device(device));
}

void api::cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
    api::cuDeviceGetUuid_v2(uuid, device);
}

void api::cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
    checked_device(device);
    required(bytes) = settings().memory;
}

void api::cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    checked_device(device);
    const int number = attribute;
    if (number <= 0 || number >= attribute_end)
        invalid("%d is not a device attribute", number);
    required(value) =
        attribute == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID ? device + 1 : device_attribute(attribute);
}

void api::cuDeviceComputeCapability(int *major, int *minor, CUdevice device) {
    api::cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    api::cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

void api::cuDeviceGetPCIBusId(char *text, int capacity, CUdevice device) {
    if (capacity <= 0)
        invalid("the buffer has %d bytes", capacity);
    std::snprintf(&required(text), capacity, "0000:%02X:00.0", checked_device(device) + 1);
}

void api::cuDeviceGetByPCIBusId(CUdevice *device, const char *text) {
    // The domain or the function may be left out.
    uint64_t fields[3] = {};
    size_t count = 0;
    for (const char *at = &required(text); count < std::size(fields);) {
        char *end = nullptr;
        fields[count++] = std::strtoul(at, &end, 16);
        if (end == at || (*end != ':' && count == 1))
            invalid("'%s' is not [domain:]bus:device[.function]", text);
        if (*end != ':')
            break;
        at = end + 1;
    }
    const uint64_t bus = fields[count - 2];
    if ((count == 3 && fields[0] != 0) || fields[count - 1] != 0 || bus > max_devices)
        refuse(CUDA_ERROR_INVALID_DEVICE, "there is no device at %s", text);
    required(device) = checked_device(static_cast<int>(bus) - 1);
}

void api::cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice source,
                                  CUdevice destination) {
    if (checked_device(source) == checked_device(destination))
        refuse(CUDA_ERROR_INVALID_DEVICE, "device %d is not its own peer", source);
    required(value) = attribute == CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED ||
                      attribute == CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED;
}

void api::cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
    required(can) = checked_device(device) != checked_device(peer);
}

} // namespace mock
