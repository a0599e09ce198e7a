#include "call.hpp"

#include "driver.hpp"

#include <cstdarg>
#include <cstdio>
#include <new>
#include <utility>

namespace mock::runtime {
namespace {

thread_local struct {
    const char *name;
    bool per_thread;
    cudaError_t last_error;
} this_call;

constexpr struct {
    int code;
    const char *name;
} error_names[] = {
#include "errors.inc"
};

// Programs match these texts. For the codes that the driver shares, it has the text.
constexpr struct {
    cudaError_t code;
    const char *text;
} own_texts[] = {
    {cudaErrorInvalidConfiguration, "invalid configuration argument"},
    {cudaErrorInvalidPitchValue, "invalid pitch argument"},
    {cudaErrorInvalidSymbol, "invalid device symbol"},
    {cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"},
    {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
    {cudaErrorInsufficientDriver, "CUDA driver version is insufficient for CUDA runtime version"},
    {cudaErrorInvalidDeviceFunction, "invalid device function"},
};

} // namespace

cudaError_t run_call(const char *name, bool per_thread, void (*body)(const void *),
                     const void *closure) {
    this_call.name = name;
    this_call.per_thread = per_thread;
    cudaError_t result = cudaSuccess;
    try {
        body(closure);
    } catch (const Failure &failure) {
        result = failure.code;
    } catch (const std::bad_alloc &) {
        result = cudaErrorMemoryAllocation;
    }
    if (result != cudaSuccess && result != cudaErrorNotReady)
        this_call.last_error = result;
    return result;
}

bool in_per_thread_call() {
    return this_call.per_thread;
}

void fail(cudaError_t code, const char *format, ...) {
    char why[400];
    va_list values;
    va_start(values, format);
    std::vsnprintf(why, sizeof why, format, values);
    va_end(values);
    using Report = void(const char *, const char *, const char *);
    if (auto *report = reinterpret_cast<Report *>(driver_symbol("pc_mock_runtime_refused")))
        report(this_call.name, cudaGetErrorName(code), why);
    throw Failure{code};
}

} // namespace mock::runtime

#pragma GCC visibility push(default)

cudaError_t cudaGetLastError() {
    return std::exchange(mock::runtime::this_call.last_error, cudaSuccess);
}

cudaError_t cudaPeekAtLastError() {
    return mock::runtime::this_call.last_error;
}

const char *cudaGetErrorName(cudaError_t error) {
    for (const auto &entry : mock::runtime::error_names)
        if (entry.code == error)
            return entry.name;
    return "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t error) {
    for (const auto &entry : mock::runtime::own_texts)
        if (entry.code == error)
            return entry.text;
    const auto ask = reinterpret_cast<PFN_cuGetErrorString_v6000>(
        mock::runtime::driver_symbol("cuGetErrorString"));
    const char *text = nullptr;
    return ask && ask(static_cast<CUresult>(error), &text) == CUDA_SUCCESS
               ? text
               : cudaGetErrorName(error);
}

#pragma GCC visibility pop
