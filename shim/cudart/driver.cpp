#include "driver.hpp"

#include "api.hpp"

#include <algorithm>
#include <dlfcn.h>

namespace mock::runtime {
namespace {

// The per-thread forms came with this version, whatever the age of the plain ones.
constexpr int first_per_thread_version = 7000;

CUresult look_up(const char *name, void **address, int version, bool per_thread,
                 CUdriverProcAddressQueryResult *status) {
    const auto get =
        reinterpret_cast<PFN_cuGetProcAddress_v12000>(driver_symbol("cuGetProcAddress_v2"));
    if (!get)
        fail(cudaErrorInsufficientDriver, "there is no libcuda.so.1 of CUDA 12 or later");
    return get(name, address, version,
               per_thread ? CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
                          : CU_GET_PROC_ADDRESS_LEGACY_STREAM,
               status);
}

void entry_point(const char *name, void **address, int version, unsigned long long flags,
                 cudaDriverEntryPointQueryResult *status) {
    if (flags > cudaEnablePerThreadDefaultStream)
        fail(cudaErrorInvalidValue, "flags is %llu, not 0, 1 or 2", flags);
    const bool per_thread = flags == cudaEnableDefault ? in_per_thread_call()
                                                       : flags == cudaEnablePerThreadDefaultStream;
    check(look_up(name, address, version, per_thread,
                  reinterpret_cast<CUdriverProcAddressQueryResult *>(status)));
}

} // namespace

void *driver_symbol(const char *name) {
    static std::atomic<void *> library;
    if (!library)
        library = dlopen("libcuda.so.1", RTLD_NOW);
    return library ? dlsym(library, name) : nullptr;
}

void *driver_function(std::atomic<void *> (&known)[2], const char *name, int version) {
    const bool per_thread = in_per_thread_call();
    void *address = known[per_thread];
    if (address)
        return address;
    const int wanted = per_thread ? std::max(version, first_per_thread_version) : version;
    const CUresult result = look_up(name, &address, wanted, per_thread, nullptr);
    if (result == CUDA_ERROR_INVALID_VALUE || (result == CUDA_SUCCESS && !address))
        fail(cudaErrorCallRequiresNewerDriver, "the driver has no %s of version %d", name, version);
    check(result);
    return known[per_thread] = address;
}

void api::cudaGetDriverEntryPoint(const char *name, void **address, unsigned long long flags,
                                  cudaDriverEntryPointQueryResult *status) {
    int driver = 0;
    CU(cuDriverGetVersion, 2020, &driver);
    entry_point(name, address, std::min(driver, CUDART_VERSION), flags, status);
}

#if CUDART_VERSION >= 12050
void api::cudaGetDriverEntryPointByVersion(const char *name, void **address, unsigned version,
                                           unsigned long long flags,
                                           cudaDriverEntryPointQueryResult *status) {
    entry_point(name, address, static_cast<int>(version), flags, status);
}
#endif

void api::cudaDriverGetVersion(int *version) {
    required(version) = 0;
    if (driver_symbol("cuDriverGetVersion"))
        CU(cuDriverGetVersion, 2020, version);
}

void api::cudaRuntimeGetVersion(int *version) {
    required(version) = CUDART_VERSION;
}

} // namespace mock::runtime
