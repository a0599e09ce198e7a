// The HIP runtime, opened at first need. Every function's type comes from HIP's own headers.
#pragma once

#include <hip/hip_runtime_api.h>
#include <hsa/hsa.h>

#include <string>

#include "failure.hpp"

static_assert(HIP_VERSION_MAJOR == 5, "HIP 6 changed the pointer and array structs");

// clang-format off
#define PC_HIP_SYMBOLS(X)                                                                          \
    X(hipDeviceGetName) X(hipDeviceTotalMem) X(hipDriverGetVersion) X(hipGetDevice)                \
    X(hipGetDeviceCount) X(hipGetErrorName) X(hipGetLastError) X(hipRuntimeGetVersion)             \
    X(hipSetDevice) X(hsa_system_get_info)                                                         \
    X(hipFree) X(hipHostFree) X(hipHostMalloc) X(hipMalloc) X(hipMallocPitch)                      \
    X(hipMemcpy3DAsync) X(hipMemGetAddressRange) X(hipPointerGetAttribute)                         \
    X(hipPointerGetAttributes)                                                                     \
    X(hipEventCreateWithFlags) X(hipEventDestroy) X(hipEventRecord) X(hipStreamCreateWithFlags)    \
    X(hipStreamDestroy) X(hipStreamIsCapturing) X(hipStreamSynchronize) X(hipStreamWaitEvent)      \
    X(hipThreadExchangeStreamCaptureMode)                                                          \
    X(hipGraphAddChildGraphNode) X(hipGraphAddEmptyNode) X(hipGraphAddMemcpyNode)                  \
    X(hipGraphChildGraphNodeGetGraph) X(hipGraphCreate) X(hipGraphDestroy) X(hipGraphDestroyNode)  \
    X(hipGraphExecChildGraphNodeSetParams) X(hipGraphGetNodes) X(hipGraphNodeGetType)
// clang-format on

namespace pitchcopy::hip {

struct Runtime {
    std::string unusable; // why the library could not be opened; empty if it was
    std::string missing;  // the symbols that it lacks, each after a space
#define PC_HIP_MEMBER(name) decltype(&::name) name = nullptr; // NOLINT(bugprone-macro-parentheses)
    PC_HIP_SYMBOLS(PC_HIP_MEMBER)
#undef PC_HIP_MEMBER
};

const Runtime &runtime();

// Whether something has initialised the runtime, which owns no memory until then.
bool is_live();
// True in the child of a process where the runtime was seen live.
bool is_lost();
// Fails with PC_ERR_NO_DRIVER unless the runtime can be called.
void require_runtime();

std::string describe_runtime();

// Takes a failure that was expected out of the caller's hipGetLastError.
void forget_last_error();
void check(hipError_t result, const char *function);

template <typename Function>
Function *present(Function *function, const char *name) {
    require_runtime();
    if (!function)
        fail(PC_ERR_NOT_SUPPORTED, 0, "the HIP runtime lacks %s", name);
    return function;
}

#define PC_HIP_RESULT(name, ...)                                                                   \
    ::pitchcopy::hip::present(::pitchcopy::hip::runtime().name, #name)(__VA_ARGS__)
#define PC_HIP_CALL(name, ...) ::pitchcopy::hip::check(PC_HIP_RESULT(name, __VA_ARGS__), #name)

// For destructors: releases `handle` if the runtime can, and ignores the result.
template <typename Handle>
void undo(hipError_t (*function)(Handle), Handle handle) {
    if (function && function(handle) != hipSuccess)
        forget_last_error();
}

} // namespace pitchcopy::hip
