// Initialisation, devices, errors and the control functions.
#include "state.hpp"

#include <hsa/hsa.h>

#include <atomic>
#include <mutex>
#include <string>
#include <utility>

#include "hip_mock.h"

namespace hip_mock {
namespace {

struct State {
    std::mutex mutex;
    std::vector<CUcontext> contexts;
    std::map<std::string, uint64_t> calls;
    std::string failing;
    uint64_t failing_call = 0;
    hipError_t failure = hipSuccess;
    int version = release_version();
};

State &state() {
    static auto *const instance = new State;
    return *instance;
}

std::atomic<bool> initialised;
thread_local int thread_device = 0;
thread_local hipError_t last_error = hipSuccess;

void initialise() {
    if (initialised)
        return;
    int count = 0;
    if (cuInit(0) != CUDA_SUCCESS || cuDeviceGetCount(&count) != CUDA_SUCCESS || count == 0)
        return;
    state().contexts.resize(count);
    for (int device = 0; device < count; ++device)
        check(cuDevicePrimaryCtxRetain(&state().contexts[device], device));
    initialised = true;
}

void require_device(int device) {
    require(static_cast<size_t>(device) < state().contexts.size(), hipErrorInvalidDevice);
}

} // namespace

hipError_t api(const char *name, const std::function<void()> &body) {
    const std::lock_guard lock(state().mutex);
    try {
        const uint64_t call = ++state().calls[name];
        require(state().failing != name || call != state().failing_call, state().failure);
        initialise();
        use_context_of(thread_device);
        body();
        return last_error = hipSuccess;
    } catch (const hipError_t &error) {
        return last_error = error;
    }
}

int current_device() {
    return thread_device;
}

int runtime_version() {
    return state().version;
}

void use_context_of(int device) {
    require_device(device);
    check(cuCtxSetCurrent(state().contexts[device]));
}

} // namespace hip_mock

using namespace hip_mock;

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value) {
    if (!initialised)
        return HSA_STATUS_ERROR_NOT_INITIALIZED;
    if (attribute != HSA_SYSTEM_INFO_VERSION_MAJOR)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    *static_cast<uint16_t *>(value) = 1;
    return HSA_STATUS_SUCCESS;
}

hipError_t hipGetLastError() {
    return std::exchange(last_error, hipSuccess);
}

const char *hipGetErrorName(hipError_t hip_error) {
    switch (hip_error) {
    case hipErrorInvalidValue:
        return "hipErrorInvalidValue";
    case hipErrorOutOfMemory:
        return "hipErrorOutOfMemory";
    case hipErrorInvalidDevice:
        return "hipErrorInvalidDevice";
    default:
        return "hipErrorUnknown";
    }
}

// With no GPU this one gives hipErrorNoDevice, and the others hipErrorInvalidDevice.
hipError_t hipGetDeviceCount(int *count) {
    *count = 0;
    const hipError_t result =
        api(__func__, [&] { *count = static_cast<int>(state().contexts.size()); });
    return last_error = result == hipErrorInvalidDevice ? hipErrorNoDevice : result;
}

hipError_t hipGetDevice(int *deviceId) {
    return api(__func__, [&] { *deviceId = thread_device; });
}

hipError_t hipSetDevice(int deviceId) {
    return api(__func__, [&] {
        require_device(deviceId);
        thread_device = deviceId;
    });
}

hipError_t hipDeviceGetName(char *name, int len, hipDevice_t device) {
    return api(__func__, [&] { check(cuDeviceGetName(name, len, device)); });
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
    return api(__func__, [&] { check(cuDeviceTotalMem(bytes, device)); });
}

hipError_t hipRuntimeGetVersion(int *runtimeVersion) {
    return api(__func__, [&] { *runtimeVersion = runtime_version(); });
}

hipError_t hipDriverGetVersion(int *driverVersion) {
    return api(__func__, [&] { *driverVersion = runtime_version(); });
}

void pc_hip_mock_fail(const char *function, uint64_t n, int code) {
    const std::lock_guard lock(state().mutex);
    state().failing = function;
    state().failing_call = state().calls[function] + n;
    state().failure = static_cast<hipError_t>(code);
}

uint64_t pc_hip_mock_calls(const char *function) {
    const std::lock_guard lock(state().mutex);
    return state().calls[function];
}

void pc_hip_mock_set_version(int version) {
    const std::lock_guard lock(state().mutex);
    state().version = version;
}

uint64_t pc_hip_mock_live_objects() {
    const std::lock_guard lock(state().mutex);
    return count_events() + count_graphs_and_nodes();
}
