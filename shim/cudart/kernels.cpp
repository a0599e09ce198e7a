#include "kernels.hpp"

#include "api.hpp"
#include "context.hpp"
#include "driver.hpp"

#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace mock::runtime {
namespace {

struct Kernel {
    const char *name;
    bool reported = false;
};

struct Variable {
    size_t size;
    void **managed_pointer = nullptr;     // through which the host reaches a __managed__ variable
    std::map<int, void *> addresses = {}; // by device
};

// What one object file holds, by host address. Its handle is the address of its GPU code.
struct Image {
    std::map<const void *, Kernel> kernels;
    std::map<const void *, Variable> variables;
};

struct Images {
    std::mutex lock;
    std::map<void **, Image> all;
};

// Never destroyed, since objects unregister at exit.
Images &images() {
    static Images &state = *new Images();
    return state;
}

template <class Entry>
Entry *find_entry(std::map<const void *, Entry> Image::*entries, const void *host_address) {
    for (auto &[handle, image] : images().all)
        if (const auto found = (image.*entries).find(host_address); found != (image.*entries).end())
            return &found->second;
    return nullptr;
}

Variable &variable_named(const void *symbol) {
    Variable *variable = find_entry(&Image::variables, symbol);
    if (!variable || variable->managed_pointer)
        fail(cudaErrorInvalidSymbol, "%p is not a __device__ or __constant__ variable", symbol);
    return *variable;
}

Kernel &kernel_named(const void *function) {
    Kernel *kernel = find_entry(&Image::kernels, function);
    if (!kernel)
        fail(cudaErrorInvalidDeviceFunction, "%p is not a kernel", function);
    return *kernel;
}

// What <<<...>>> was given. Nothing reads it but the launch that follows.
thread_local struct {
    uint3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
} configuration;

} // namespace

// Many programs never check a launch, so the first of each kernel is also reported.
void refuse_kernel(const void *function) {
    need_context();
    std::unique_lock lock(images().lock);
    Kernel &kernel = kernel_named(function);
    const std::unique_ptr<char, void (*)(void *)> readable(
        abi::__cxa_demangle(kernel.name, nullptr, nullptr, nullptr), std::free);
    const char *name = readable ? readable.get() : kernel.name;
    if (!std::exchange(kernel.reported, true))
        std::fprintf(stderr, "pitchcopy-mock: the mock runs no GPU code, so it cannot launch %s\n",
                     name);
    lock.unlock();
    fail(cudaErrorNoKernelImageForDevice, "the mock runs no GPU code, such as %s", name);
}

void free_variables_on(int device) {
    const std::lock_guard lock(images().lock);
    for (auto &[handle, image] : images().all)
        for (auto &[symbol, variable] : image.variables)
            if (const auto entry = variable.addresses.extract(device))
                TRY_CU(cuMemFree, 3020, entry.mapped());
}

// A variable's initial value is in the GPU code, so here it starts as fresh memory does.
void api::cudaGetSymbolAddress(void **address, const void *symbol) {
    const int device = need_context();
    const std::lock_guard lock(images().lock);
    Variable &variable = variable_named(symbol);
    void *&known = variable.addresses[device];
    if (!known)
        CU(cuMemAlloc, 3020, &known, variable.size);
    required(address) = known;
}

void api::cudaGetSymbolSize(size_t *size, const void *symbol) {
    const std::lock_guard lock(images().lock);
    required(size) = variable_named(symbol).size;
}

void api::cudaLaunchKernel(const void *function, dim3 /*grid*/, dim3 /*block*/,
                           void ** /*arguments*/, size_t /*shared_bytes*/,
                           cudaStream_t /*stream*/) {
    refuse_kernel(function);
}

void api::cudaLaunchCooperativeKernel(const void *function, dim3 /*grid*/, dim3 /*block*/,
                                      void ** /*arguments*/, size_t /*shared_bytes*/,
                                      cudaStream_t /*stream*/) {
    refuse_kernel(function);
}

void api::cudaLaunchKernelExC(const cudaLaunchConfig_t * /*launch*/, const void *function,
                              void ** /*arguments*/) {
    refuse_kernel(function);
}

void api::cudaGraphAddKernelNode(cudaGraphNode_t * /*node*/, cudaGraph_t /*graph*/,
                                 const cudaGraphNode_t * /*after*/, size_t /*count*/,
                                 const cudaKernelNodeParams *launch) {
    refuse_kernel(required(launch).func);
}

void api::cudaFuncGetAttributes(cudaFuncAttributes * /*attributes*/, const void *function) {
    need_context();
    const std::lock_guard lock(images().lock);
    fail(cudaErrorNoKernelImageForDevice, "the mock has no GPU code for %s",
         kernel_named(function).name);
}

// The calls that nvcc's own code makes, as crt/host_runtime.h and crt/device_functions.h declare
// them. A kernel's handle is its host address.
#pragma GCC visibility push(default)
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void **__cudaRegisterFatBinary(void *image) {
    const std::lock_guard lock(images().lock);
    return images().all.try_emplace(static_cast<void **>(image)).first->first;
}

void __cudaRegisterFatBinaryEnd(void ** /*image*/) {}

void __cudaUnregisterFatBinary(void **image) {
    run_call("__cudaUnregisterFatBinary", false, [&] {
        std::unique_lock lock(images().lock);
        const auto entry = images().all.extract(image);
        lock.unlock();
        if (!entry)
            return;
        for (const auto &[symbol, variable] : entry.mapped().variables) {
            for (const auto &[device, address] : variable.addresses)
                TRY_CU(cuMemFree, 3020, address);
        }
    });
}

void __cudaRegisterFunction(void **image, const char *function, char * /*device_function*/,
                            const char *name, int /*thread_limit*/, uint3 * /*thread*/,
                            uint3 * /*block*/, dim3 * /*block_size*/, dim3 * /*grid_size*/,
                            int * /*warp_size*/) {
    const std::lock_guard lock(images().lock);
    images().all[image].kernels.emplace(function, Kernel{name});
}

void __cudaRegisterVar(void **image, char *symbol, char * /*device_address*/, const char * /*name*/,
                       int /*external*/, size_t size, int /*constant*/, int /*global*/) {
    const std::lock_guard lock(images().lock);
    images().all[image].variables.emplace(symbol, Variable{size});
}

void __cudaRegisterManagedVar(void **image, void **pointer, char * /*device_address*/,
                              const char * /*name*/, int /*external*/, size_t size,
                              int /*constant*/, int /*global*/) {
    const std::lock_guard lock(images().lock);
    images().all[image].variables.emplace(pointer, Variable{size, pointer});
}

// Called before the host first touches a __managed__ variable.
char __cudaInitModule(void **image) {
    const auto allocate = [&] {
        const int device = need_context();
        const std::lock_guard lock(images().lock);
        for (auto &[symbol, variable] : images().all[image].variables)
            if (variable.managed_pointer && variable.addresses.empty()) {
                api::cudaMallocManaged(variable.managed_pointer, variable.size,
                                       cudaMemAttachGlobal);
                variable.addresses[device] = *variable.managed_pointer;
            }
    };
    return static_cast<char>(run_call("__cudaInitModule", false, allocate) == cudaSuccess);
}

// Only GPU code would use what these two register.
void __cudaRegisterHostVar() {}
void __cudaRegisterUnifiedTable() {}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
    configuration = {grid, block, shared_bytes, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       void *stream) {
    *grid = configuration.grid;
    *block = configuration.block;
    *shared_bytes = configuration.shared_bytes;
    *static_cast<cudaStream_t *>(stream) = configuration.stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void **kernel, const void *function) {
    *kernel = function;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *kernel) {
    return run_call("cudaLaunchKernel", false, [&] { refuse_kernel(kernel); });
}

cudaError_t __cudaLaunchKernel_ptsz(const void *kernel) {
    return __cudaLaunchKernel(kernel);
}

cudaError_t __cudaGetProcAddress() {
    return run_call("__cudaGetProcAddress", false,
                    [] { fail(cudaErrorNotSupported, "the mock does not model this function"); });
}
}
// NOLINTEND(bugprone-reserved-identifier)
#pragma GCC visibility pop

} // namespace mock::runtime
