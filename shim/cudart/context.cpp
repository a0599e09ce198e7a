#include "context.hpp"

#include "api.hpp"
#include "driver.hpp"
#include "kernels.hpp"

#include <array>
#include <bit>

namespace mock::runtime {
namespace {

// Null until the runtime has retained it.
std::array<std::atomic<CUcontext>, 64> primaries;
thread_local int chosen_device;

CUcontext context_on_top() {
    CUcontext context = nullptr;
    CU(cuCtxGetCurrent, 4000, &context);
    return context;
}

// Starts no context.
int current_device() {
    need_driver();
    int device = chosen_device;
    const CUresult result = TRY_CU(cuCtxGetDevice, 2000, &device);
    if (result != CUDA_ERROR_INVALID_CONTEXT && result != CUDA_ERROR_CONTEXT_IS_DESTROYED)
        check(result);
    return device;
}

void set_flags(int device, unsigned flags) {
    if ((flags & ~cudaDeviceMask) != 0 || std::popcount(flags & cudaDeviceScheduleMask) > 1)
        fail(cudaErrorInvalidValue, "%#x is not a set of device flags", flags);
    CU(cuDevicePrimaryCtxSetFlags, 11000, device, flags & ~cudaDeviceMapHost);
}

} // namespace

void need_driver() {
    static std::atomic<bool> started;
    if (!started)
        CU(cuInit, 2000, 0);
    started = true;
}

int checked_device(int device) {
    need_driver();
    int count = 0;
    CU(cuDeviceGetCount, 2000, &count);
    if (device < 0 || device >= count || static_cast<size_t>(device) >= primaries.size())
        fail(cudaErrorInvalidDevice, "there is no device %d among the %d", device, count);
    return device;
}

CUcontext primary_context(int device) {
    std::atomic<CUcontext> &kept = primaries[checked_device(device)];
    unsigned flags = 0;
    int active = 0;
    CU(cuDevicePrimaryCtxGetState, 7000, device, &flags, &active);
    CUcontext context = kept;
    if (context && active)
        return context;
    // Retaining also restarts a context that was reset. The runtime keeps just one reference.
    CU(cuDevicePrimaryCtxRetain, 7000, &context, device);
    if (kept.exchange(context))
        CU(cuDevicePrimaryCtxRelease, 11000, device);
    return context;
}

int need_context() {
    need_driver();
    int device = chosen_device;
    const CUresult result = TRY_CU(cuCtxGetDevice, 2000, &device);
    if (result == CUDA_ERROR_INVALID_CONTEXT) {
        CU(cuCtxSetCurrent, 4000, primary_context(device));
        return device;
    }
    if (result == CUDA_ERROR_CONTEXT_IS_DESTROYED) {
        CUcontext stale = context_on_top();
        for (device = 0; static_cast<size_t>(device) < primaries.size(); ++device)
            if (primaries[device] == stale && primary_context(device))
                return device;
    }
    check(result);
    return device;
}

CUcontext current_context() {
    need_context();
    return context_on_top();
}

void api::cudaGetDeviceCount(int *count) {
    required(count) = 0;
    need_driver();
    CU(cuDeviceGetCount, 2000, count);
}

void api::cudaGetDevice(int *device) {
    required(device) = current_device();
}

void api::cudaSetDevice(int device) {
    CU(cuCtxSetCurrent, 4000, primary_context(device));
    chosen_device = device;
}

void api::cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
    if (flags & cudaInitDeviceFlagsAreValid)
        set_flags(checked_device(device), device_flags);
    primary_context(device);
}

void api::cudaSetDeviceFlags(unsigned flags) {
    set_flags(current_device(), flags);
}

void api::cudaGetDeviceFlags(unsigned *flags) {
    int active = 0;
    const int device = current_device();
    if (TRY_CU(cuCtxGetFlags, 7000, &required(flags)) != CUDA_SUCCESS)
        CU(cuDevicePrimaryCtxGetState, 7000, device, flags, &active);
    *flags |= cudaDeviceMapHost;
}

void api::cudaDeviceReset() {
    const int device = current_device();
    free_variables_on(device);
    CU(cuDevicePrimaryCtxReset, 11000, device);
}

void api::cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    need_context();
    CU(cuCtxEnablePeerAccess, 4000, primary_context(peer), flags);
}

void api::cudaDeviceDisablePeerAccess(int peer) {
    need_context();
    CU(cuCtxDisablePeerAccess, 4000, primary_context(peer));
}

} // namespace mock::runtime
