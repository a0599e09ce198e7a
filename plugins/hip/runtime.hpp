// The HIP runtime, opened at first need and kept for good. Any thread may call it.
//
// One build serves HIP 5 and 6, from the headers of either. So the plugin must not use what they
// disagree on: hipMemoryType's values, hipGraphNodeType's values, and hipArray's fields.
#pragma once

#include <hip/hip_runtime_api.h>
#include <hsa/hsa.h>

#include <string>

#include "failure.hpp"

static_assert(HIP_VERSION_MAJOR == 5 || HIP_VERSION_MAJOR == 6, "needs the headers of HIP 5 or 6");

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
    std::string name;                  // of the library's file
    std::string unusable;              // why the library could not be opened; empty if it was
    std::string missing;               // the symbols that it lacks, each after a space
    const Runtime *replaced = nullptr; // an earlier failure, which a thread may still be reading
#define PC_HIP_MEMBER(name) decltype(&::name) name = nullptr; // NOLINT(bugprone-macro-parentheses)
    PC_HIP_SYMBOLS(PC_HIP_MEMBER)
#undef PC_HIP_MEMBER
    // Early versions of HIP 5 lack this one, and do not need it.
    hipError_t (*hipArrayGetInfo)(hipChannelFormatDesc *, hipExtent *, unsigned *,
                                  hipArray_t) = nullptr;
};

const Runtime &runtime();

// In the form of HIP_VERSION and hipRuntimeGetVersion.
constexpr int version(int major, int minor) {
    return major * 10'000'000 + minor * 100'000;
}
int runtime_version();
// Such as "6.2".
std::string version_text(int number);

// Whether something has initialised the runtime, which owns no memory until then.
bool is_live();
// True in the child of a process where the runtime was seen live.
bool is_lost();
// Whether it is HIP 5 or 6. Asking initialises it.
bool has_known_version();
// Fails with PC_ERR_NO_DRIVER unless the runtime can be called, and with PC_ERR_NOT_SUPPORTED
// unless its version is known.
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
