// The CUDA driver as the benchmarks call it: opened at run time, with failures thrown.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <stdexcept>

namespace pitchcopy::bench {

// A contender that cannot take part, which is no failure.
struct Unavailable : std::runtime_error {
    using std::runtime_error::runtime_error;
};

void *find_driver_symbol(const char *name);
[[noreturn]] void throw_missing_symbol(const char *name);
[[noreturn]] void throw_driver_error(const char *name, CUresult result);

template <class Signature>
struct DriverFunction;

template <class... Arguments>
struct DriverFunction<CUresult(Arguments...)> {
    using Pointer = CUresult (*)(Arguments...);
    const char *name;
    Pointer pointer = reinterpret_cast<Pointer>(find_driver_symbol(name));

    void operator()(Arguments... arguments) const {
        if (!pointer)
            throw_missing_symbol(name);
        if (const CUresult result = pointer(arguments...); result != CUDA_SUCCESS)
            throw_driver_error(name, result);
    }
    CUresult attempt(Arguments... arguments) const noexcept {
        return pointer ? pointer(arguments...) : CUDA_ERROR_NOT_FOUND;
    }
};

// The second step lets cuda.h turn each name into its versioned symbol.
#define PC_BENCH_TEXT(name) #name
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define PC_BENCH_FUNCTION(name) DriverFunction<decltype(::name)> name = {PC_BENCH_TEXT(name)}

struct Driver {
    PC_BENCH_FUNCTION(cuInit);
    PC_BENCH_FUNCTION(cuGetErrorName);
    PC_BENCH_FUNCTION(cuDeviceGet);
    PC_BENCH_FUNCTION(cuDevicePrimaryCtxRetain);
    PC_BENCH_FUNCTION(cuDevicePrimaryCtxRelease);
    PC_BENCH_FUNCTION(cuCtxSetCurrent);
    PC_BENCH_FUNCTION(cuStreamCreate);
    PC_BENCH_FUNCTION(cuStreamDestroy);
    PC_BENCH_FUNCTION(cuStreamSynchronize);
    PC_BENCH_FUNCTION(cuMemAlloc);
    PC_BENCH_FUNCTION(cuMemFree);
    PC_BENCH_FUNCTION(cuMemHostAlloc);
    PC_BENCH_FUNCTION(cuMemFreeHost);
    PC_BENCH_FUNCTION(cuMemGetInfo);
    PC_BENCH_FUNCTION(cuMemsetD8Async);
    PC_BENCH_FUNCTION(cuMemcpyDtoDAsync);
    PC_BENCH_FUNCTION(cuMemcpyDtoHAsync);
    PC_BENCH_FUNCTION(cuMemcpyHtoDAsync);
    PC_BENCH_FUNCTION(cuMemcpy2DAsync);
    PC_BENCH_FUNCTION(cuMemcpy3DAsync);
#if CUDA_VERSION >= 13000
    PC_BENCH_FUNCTION(cuMemcpy3DBatchAsync);
#endif
    PC_BENCH_FUNCTION(cuGraphCreate);
    PC_BENCH_FUNCTION(cuGraphDestroy);
    PC_BENCH_FUNCTION(cuGraphAddMemcpyNode);
    PC_BENCH_FUNCTION(cuGraphInstantiateWithFlags);
    PC_BENCH_FUNCTION(cuGraphExecDestroy);
    PC_BENCH_FUNCTION(cuGraphLaunch);
    PC_BENCH_FUNCTION(cuModuleLoadData);
    PC_BENCH_FUNCTION(cuModuleUnload);
    PC_BENCH_FUNCTION(cuModuleGetFunction);
    PC_BENCH_FUNCTION(cuLaunchKernel);
};

#undef PC_BENCH_FUNCTION
#undef PC_BENCH_TEXT

// Throws if there is no driver.
const Driver &driver();

inline CUdeviceptr device_pointer(const void *pointer) {
    return reinterpret_cast<uintptr_t>(pointer);
}

} // namespace pitchcopy::bench
